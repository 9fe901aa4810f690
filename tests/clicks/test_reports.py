"""Totals, Rising now, Demand and Why, from files to what is printed."""

import csv
from collections import Counter
from datetime import date, timedelta

import msgspec
import pytest

from eventdetect.clicks import click_events, monthly
from eventdetect.clicks.import_clicks import import_clicks
from eventdetect.reading import click_searches, reports
from eventdetect.reading.reports import Scope
from eventdetect.settings.files import ReadOptions
from eventdetect.store.tables.click_events import click_months
from eventdetect.workspace import Workspace
from tests.clicks.logs import APRIL, MARCH, Log

PAGE = "https://news.example/story"
TOTALS = ReadOptions(columns={"count": "count", "clicks": "clicks"})


@pytest.fixture(scope="module")
def log():
    log = Log(count=34).burst("gift card", MARCH, [5] * 34).burst("eclipse", date(2024, 3, 12), [20, 10], PAGE)
    log.burst("comet", date(2024, 3, 31), [4, 8, 8, 10], "/comet").burst("comet", APRIL, [10])
    log.burst("my secret", APRIL, [2]).burst("gift card", date(2025, 6, 1), [1])
    for n in range(3 * 210):
        log.search(f"pills {n // 3}", MARCH, user=f"robot{n % 3}")
    return log


def totals(log, path, times=1, keep=lambda day: True):
    """Each count is split over two rows, as Search Console splits them by device."""
    rows = [(time.date(), query, bool(page)) for user, query, time, page, _ in log.rows if "robot" not in user]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerow(["day", "query", "count", "clicks"])
        for (day, query, clicked), count in Counter(row for row in rows if keep(row[0])).items():
            csv.writer(file).writerow([day, query, count * times, count * times * clicked])
    return path


def view(stream, name, *columns):
    with stream.database.read() as connection:
        return [tuple(row[column] for column in columns) for row in reports.read(connection, name, Scope(stream.name))]


def test_rising_demand_and_why(stream, log, tmp_path):
    import_clicks(stream, [log.csv(tmp_path / "log.csv")])
    monthly.run(stream)
    rising = view(stream, "rising_searches", "query", "last_day", "users", "change", "click_rate", "rising_rank")
    assert rising[:2] == [
        ("comet", date(2024, 4, 3), 40, None, 0.75, 1),
        ("gift card", date(2024, 4, 3), 35, 0, 0, None),
    ]
    assert view(stream, "unanswered_searches", "query", "unanswered_users") == [
        ("gift card", 15),
        ("comet", 10),
        ("gift card", 155),
    ]
    assert [(month.state, month.left_out) for month in monthly.states(stream)] == [
        ("up to date", {"robots": 630}),
        ("up to date", {}),
        ("stray dates", {}),
    ]
    with stream.database.read() as connection:
        demand = click_searches.demand(connection, Scope(stream.name), limit=1)
        assert ([(row["query"], row["users"]) for row in demand.searches], demand.more) == ([("gift card", 170)], 1)
        for query, said in {
            "Gift Card": "170 users, never far enough above its usual level",
            "eclipse": "30 users, part of the event “eclipse”",
            "pills 7": "3 users, mostly left out, as sent by users with more",
            "my secret": "It is not among the searches kept",
        }.items():
            why = click_searches.explain(connection, Scope(stream.name, query=query), stream.settings)
            assert why.sentence.startswith(said)


def test_the_commands(cli, log, tmp_path):
    cli("import", "clicks", log.csv(tmp_path / "log.csv"))
    assert "eventdetect eco" in cli("rising").stderr
    assert "eventdetect eco" in cli("why", "comet").stdout
    cli("eco")
    assert "gift card 170 170 0%" in " ".join(cli("demand").stdout.split())
    assert "comet 40 0 new 75%" in " ".join(cli("rising").stdout.split())
    assert "part of the event “comet”" in cli("why", "comet").stdout


@pytest.mark.parametrize(("page", "note"), [(PAGE, "only searches that led to a click"), (None, "no clicks")])
def test_a_log_that_cannot_tell_of_demand_says_so(home, tmp_path, page, note):
    stream, log = Workspace().stream(), Log(count=14).burst("eclipse", date(2024, 3, 12), [30])
    log.rows = [(*row[:3], page, None) for row in log.rows]
    import_clicks(stream, [log.csv(tmp_path / "log.csv")])
    monthly.run(stream)
    with stream.database.read() as connection:
        assert click_searches.demand(connection, Scope(stream.name)).note == f"This log cannot tell: it records {note}."
    assert view(stream, "unclicked_searches") == view(stream, "unanswered_searches") == []
    assert set(view(stream, "rising_searches", "click_rate")) == {(None,)}


@pytest.mark.parametrize("times", [1, 100_000])
def test_totals_give_the_events_of_their_log_at_any_scale_and_overlaps_count_once(home, log, tmp_path, times):
    stream = Workspace().stream()
    march = totals(log, tmp_path / "march.csv", times, lambda day: day < APRIL)
    later = totals(log, tmp_path / "later.csv", times, lambda day: day > MARCH + timedelta(10))
    import_clicks(stream, [march, later], TOTALS)
    monthly.run(stream)
    events = view(stream, "click_events_by_month", "label", "users", "counted")
    assert events == [("eclipse", 30 * times, "searches"), ("comet", 40 * times, "searches")]
    assert ("gift card", 155 * times) in view(stream, "unanswered_searches", "query", "unanswered_users")


def test_totals_that_only_single_out_searches_with_no_result(home, tmp_path):
    stream, path = Workspace().stream(), tmp_path / "totals.csv"
    path.write_text("day,query,count,clicks\n2024-03-01,boots,90,\n2024-03-01,gift card,30,0\n", encoding="utf-8")
    import_clicks(stream, [path], TOTALS)
    monthly.run(stream)
    assert view(stream, "unanswered_searches", "query", "unanswered_users") == [("gift card", 30)]
    assert view(stream, "rising_searches", "query", "click_rate") == [("boots", None), ("gift card", None)]
    assert [month.state for month in monthly.states(stream)] == ["up to date"]


@pytest.mark.parametrize("stored", ["as schema 0001 did", "with unknown fields"])
def test_findings_of_another_version_are_redone_and_never_joined(home, log, tmp_path, monkeypatch, stored):
    stream = Workspace().stream()
    import_clicks(stream, [log.csv(tmp_path / "log.csv", lambda day: day.year == 2024)])
    with monkeypatch.context() as earlier:
        earlier.setattr(monthly, "version", lambda: "earlier")
        monthly.run(stream)
    expected = view(stream, "click_events_by_month", "event_id", "label")
    with stream.database.write() as connection:
        [finding, *_] = msgspec.to_builtins(click_events.readings(connection, stream.name)[MARCH].findings)
        finding["event"]["label"] = "old label"
        findings = [finding] if stored == "as schema 0001 did" else [{"other": 1}]
        connection.execute(click_months.update().values(findings=msgspec.msgpack.encode(findings), summary=None))
    assert monthly.stale_months(stream) == [MARCH, APRIL]
    assert monthly.run(stream, APRIL).months == 2
    assert view(stream, "click_events_by_month", "event_id", "label") == expected
