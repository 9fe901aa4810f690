"""The loop over months, as it is stored."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import pytest
import sqlalchemy as sa

from eventdetect.clicks import monthly
from eventdetect.clicks.import_clicks import import_clicks
from eventdetect.store import aliases
from eventdetect.store.tables import click_events as tables
from eventdetect.workspace import Workspace
from tests.clicks.logs import APRIL, MARCH, MAY, Log

PAGE = "https://news.example/story"


@pytest.fixture(scope="module")
def log():
    log = Log(count=92).burst("eclipse", date(2024, 3, 12), [20, 10], PAGE)
    log.burst("easter eggs", date(2024, 3, 28), [5, 9, 14, 20, 30, 12], PAGE + "/eggs")
    log.burst("easter my secret", date(2024, 3, 30), [1, 1], "https://private.example/")
    return log.burst("kettle recall", date(2024, 5, 7), [25])


@pytest.fixture
def lite(home):
    return Workspace().stream()


def stored(stream):
    with stream.database.read() as connection:
        found = (table for table in vars(tables).values() if isinstance(table, sa.Table))
        return {table.name: sorted(map(tuple, connection.execute(table.select())), key=repr) for table in found}


def events(stream):
    with stream.database.read() as connection:
        return {event.label: event for event in connection.execute(tables.click_events.select())}


def load(stream, log, path, *months):
    import_clicks(stream, [log.csv(path, lambda day: not months or day.replace(day=1) in months)])


def test_an_event_that_crosses_a_months_end_keeps_its_id(stream, log, tmp_path):
    load(stream, log, tmp_path / "march.csv", MARCH)
    assert monthly.run(stream) == monthly.Detected(months=1, changed=2, events=2)
    march = events(stream)
    assert (march["easter eggs"].provisional, march["easter eggs"].last_day) == (True, date(2024, 3, 31))

    load(stream, log, tmp_path / "rest.csv", APRIL, MAY)
    assert monthly.stale_months(stream) == [APRIL, MAY]
    assert monthly.run(stream) == monthly.Detected(months=2, changed=2, events=3)
    later = events(stream)
    assert later["eclipse"] == march["eclipse"]
    assert later["easter eggs"].id == march["easter eggs"].id
    assert (later["easter eggs"].provisional, later["easter eggs"].last_day) == (False, date(2024, 4, 2))
    assert stored(stream)["click_unmet_searches"] == [
        ("default", MAY, "kettle recall", *[date(2024, 5, 7)] * 2, 25, 0, 0)
    ]
    assert not any(word in repr(stored(stream)) for word in ("secret", "private"))
    assert monthly.run(stream) == monthly.Detected()


def test_months_in_any_order_or_at_once_equal_one_run(stream, log, tmp_path):
    reference = Workspace(tmp_path / "one run", f"sqlite:///{tmp_path}/one.sqlite").stream()
    for one in (stream, reference):
        load(one, log, tmp_path / "log.csv")
    monthly.run(reference)
    assert monthly.run(stream, MAY).months == 1
    early = [event.id for event in events(stream).values()]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda month: monthly.run(stream, month), [APRIL, MARCH, APRIL]))
    assert stored(stream) | {"click_months": None} == stored(reference) | {"click_months": None}
    with stream.database.read() as connection:
        assert {aliases.resolve(connection, name) for name in early} == {event.id for event in events(stream).values()}


def test_a_late_file_makes_stale_each_month_whose_window_holds_it(lite, log, tmp_path):
    load(lite, log, tmp_path / "log.csv")
    monthly.run(lite)
    old = events(lite)["eclipse"].id
    load(lite, Log(count=0).burst("eclipse", date(2024, 3, 11), [15]), tmp_path / "late.csv")
    assert monthly.stale_months(lite) == [MARCH, APRIL, MAY]
    assert monthly.run(lite, APRIL, catch_up=True).months == 2
    assert monthly.stale_months(lite) == [MAY]
    new = events(lite)["eclipse"]
    assert new.first_day == date(2024, 3, 11)
    with lite.database.read() as connection:
        assert aliases.resolve(connection, old) == new.id != old


def test_other_settings_redo_every_month_that_was_read(lite, log, tmp_path):
    load(lite, log, tmp_path / "log.csv", MARCH, APRIL)
    monthly.run(lite)
    assert monthly.stale_months(Workspace().stream(timezone="Asia/Tokyo")) == []
    changed = Workspace().stream(ignore_queries=["eclipse"])
    assert monthly.stale_months(changed) == [MARCH, APRIL]
    before = stored(lite)
    assert [event.label for event in monthly.preview(changed)] == ["easter eggs"]
    assert stored(lite) == before
    assert monthly.run(changed, APRIL).months == 2
    assert list(events(lite)) == ["easter eggs"]
    assert {row[0] for row in stored(lite)["click_event_days"]} == {events(lite)["easter eggs"].id}


def test_a_failure_stores_nothing(stream, log, tmp_path):
    load(stream, log, tmp_path / "log.csv", MARCH)
    with stream.database.write() as connection:
        connection.exec_driver_sql("ALTER TABLE aliases RENAME TO elsewhere")  # The last table that a run writes.
    with pytest.raises(Exception, match="aliases"):
        monthly.run(stream)
    assert not any(stored(stream).values())
    assert monthly.stale_months(stream) == [MARCH]


def test_the_command(cli, home, log, tmp_path):
    assert "No clicks yet" in cli("eco").stdout
    cli("import", "clicks", log.csv(tmp_path / "log.csv", lambda day: day < APRIL))
    assert "such as 2024-03" in cli("eco", "--month", "March", fails=True).stderr
    assert "no clicks in 2023-03" in cli("eco", "--month", "2023-03", fails=True).stderr
    assert "default, paper" in cli("eco", "--preset", "best", fails=True).stderr
    assert cli("eco", "--month", "2024-03").stdout == "Read 1 month: 2 events, 2 new or changed.\n"
    assert cli("eco").stdout == "Already up to date.\n"
    assert cli("eco", "--redo").stdout == "Read 1 month: 2 events, 0 new or changed.\n"
    assert "This was a trial: nothing was stored." in cli("eco", "--preset", "paper").stdout
    assert cli("eco").stdout == "Already up to date.\n"
    [parquet] = home.rglob("*.parquet")
    parquet.write_bytes(b"cut off")
    assert "import" in cli("eco", "--redo", fails=True).stderr
    parquet.unlink()
    assert "import" in cli("eco", "--redo", fails=True).stderr


def test_the_version_covers_the_code_that_the_method_imports():
    package = Path(monthly.__file__).parents[1]
    covered = {file for pattern in monthly.METHOD for file in package.glob(pattern)}
    imported = {
        name for file in covered for name in re.findall(r"^from eventdetect\.(\w+)", file.read_text("utf-8"), re.M)
    }
    assert {package / f"{name}.py" for name in imported - {"clicks", "settings", "errors", "progress"}} <= covered
