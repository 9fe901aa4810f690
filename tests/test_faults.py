"""Nothing is lost, doubled or half done, whatever happens to a command. benchmarks/soak.py does many more kills."""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import sqlalchemy as sa

from benchmarks.soak import Site, Undisturbed, steps
from eventdetect.collection import inputs
from eventdetect.errors import EventDetectError
from eventdetect.slots import EPOCH
from eventdetect.store.database import Database
from eventdetect.store.migrations import VERSION_TABLE
from eventdetect.store.tables.inputs import queries
from eventdetect.workspace import Workspace


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    result = Undisturbed.at(Site(folder / "home"), steps(folder))
    assert all(result.exports)
    return result


@pytest.fixture
def site(either_database, home):
    return Site(home, os.environ.get("EVENTDETECT_DB", ""))


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def assert_fails_in_one_line(command):
    code, output = command.finish()
    assert (code, output.count("\n")) == (1, 1), output
    assert output.startswith("eventdetect: ")
    return output


def test_kill_9(site, undisturbed):
    assert undisturbed.disturb(site, signal.SIGKILL, random.Random(1))


def test_ctrl_c(home, undisturbed):
    assert undisturbed.disturb(Site(home), signal.SIGINT, random.Random(2))


@pytest.mark.parametrize(
    ("command", "code"),
    [("weakref.finalize(set(), interrupt); time.sleep(20)", 130), ("atexit.register(interrupt)", 0)],
    ids=["in a finalizer", "at exit"],
)
def test_ctrl_c_while_tidying_up(command, code):
    script = f"""
import atexit, signal, time, weakref
from eventdetect import cli
def interrupt(): signal.raise_signal(signal.SIGINT)
@cli.app.command()
def work(): {command}
cli.main()
"""
    ended = subprocess.run([sys.executable, "-c", script, "work"], capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr.strip()) == (code, "")


def test_ctrl_c_while_waiting_for_another_process(site, stream, undisturbed):
    with stream.database.write(inputs.lock(stream.name)):
        command = site.start(undisturbed.steps["queries"])
        wait_until(lambda: "Waiting for another process" in command.output.read_text())
        command.send(signal.SIGINT)
        code, output = command.finish()
    assert (code, output.count("\n")) == (130, 1), output
    assert site.sizes()["queries"] == 0


def test_two_processes_on_one_stream(site, undisturbed):
    for step, arguments in undisturbed.steps.items():
        for code, output in [command.finish() for command in (site.start(arguments), site.start(arguments))]:
            assert code == 0, output
        assert site.sizes() == undisturbed.sizes[step]
    assert site.exports() == undisturbed.exports


def test_a_full_disk(home, undisturbed):
    site = Site(home)
    for step, arguments in undisturbed.steps.items():
        before = site.sizes()
        assert_fails_in_one_line(site.start(arguments, most_bytes=40_000))
        undisturbed.recover(site, step, before)
    assert site.exports() == undisturbed.exports


def test_postgres_restarting_or_out_of_space(own_postgres, home, undisturbed):
    site = Site(home, own_postgres.url)
    database = Database(own_postgres.url)

    def is_blocked():
        with database.read() as connection:
            return connection.scalar(sa.text("SELECT count(*) FROM pg_locks WHERE NOT granted"))

    # The table that each step writes last. Holding it stops the step with the rest of its work uncommitted.
    last_tables = {"documents": "imported_files", "clicks": "click_files", "rebuild": "streams", "eco": "click_events"}
    for step, arguments in undisturbed.steps.items():
        before = site.sizes()
        if step == "queries":
            with database.write() as connection:
                connection.exec_driver_sql(
                    "CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';"
                    "CREATE TRIGGER fill AFTER INSERT ON changes EXECUTE FUNCTION fill()"
                )
            assert "disk_full" in assert_fails_in_one_line(site.start(arguments))
            with database.write() as connection:
                connection.exec_driver_sql("DROP FUNCTION fill CASCADE")
        if step in last_tables:
            holder = database.engine.connect()
            holder.exec_driver_sql(f"LOCK {last_tables[step]} IN SHARE MODE")
            command = site.start(arguments)
            wait_until(is_blocked)
            own_postgres.restart("immediate")
            holder.invalidate()
            assert "the database postgres on 127.0.0.1 failed" in assert_fails_in_one_line(command)
        assert site.sizes() == before
        undisturbed.recover(site, step, before)
    assert site.exports() == undisturbed.exports
    database.engine.dispose()


def test_a_newer_schema_is_refused(stream, cli):
    with stream.database.write() as connection:
        connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    assert "has schema 9999" in cli("events", fails=True).stderr


def test_a_file_that_is_no_database_is_named(home, cli):
    (home / "eventdetect.sqlite").write_text("notes\n" * 100)
    assert "eventdetect.sqlite failed: file is not a database" in cli("events", fails=True).stderr


def test_results_do_not_depend_on_the_machine(site, undisturbed):
    script = "from eventdetect.cli import app\n" + "".join(
        f"app({arguments!r}, standalone_mode=False)\n"
        for arguments in [*undisturbed.steps.values(), ["export", "news"], ["export", "clicks"]]
    )
    odd = {"TZ": "Pacific/Chatham", "PGTZ": "Asia/Kathmandu", "PGDATESTYLE": "German", "PGCLIENTENCODING": "LATIN1"}
    odd |= {"LC_ALL": "th_TH.UTF-8" if site.url else "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    environment = os.environ | odd | {"PYTHONHASHSEED": str(len(site.url))}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, encoding="utf-8")
    assert done.stdout.endswith("".join(undisturbed.exports)), done.stderr


def test_a_failed_command_leaves_no_write_ahead_log(home, undisturbed):
    arguments = [*undisturbed.steps["queries"], "--column", "volume=absent"]
    done = subprocess.run([sys.executable, "-m", "eventdetect", *arguments], capture_output=True, text=True)
    assert "no column named 'absent'" in done.stderr
    assert [path.name for path in home.iterdir()] == ["eventdetect.sqlite"]


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://nobody:hunter2@{address}/absent",
        "postgresql://nobody@{address}/absent?password=hunter2",
        "postgresql://nobody:x@hunter2@{address}/absent",
        "postgresql://nobody:hunter2/absent",
        "postgresql:/nobody:hunter2@{address}/absent",
        "mysql://nobody:hunter2@{address}/absent",
    ],
)
def test_no_error_shows_the_password(postgres_url, home, form):
    server = sa.make_url(postgres_url)
    with pytest.raises(EventDetectError) as failure:
        Workspace(database_url=form.format(address=f"{server.host}:{server.port}")).stream()
    assert "hunter2" not in str(failure.value)
    assert failure.value.__cause__ is None


def test_no_database_error_shows_a_row(stream):
    with pytest.raises(EventDetectError) as failure, stream.database.write() as connection:
        connection.execute(queries.insert().values(stream="s", slot=EPOCH, source="file", query="my illness"))
    assert "illness" not in str(failure.value)


def test_nothing_that_is_printed_or_stored_shows_a_user_or_a_rare_query(home, undisturbed, tmp_path):
    site, log = Site(home), tmp_path / "log.csv"
    *command, sample = undisturbed.steps["clicks"]
    # Two people, on the days of the sample's biggest event and with its words.
    rare = "".join(
        f"zebedee{user},mount orla zebedee,2024-03-{day} 10:00:00,https://zebedee.example/,1\n"
        for user in (1, 2)
        for day in (12, 13, 14)
    )
    log.write_bytes(Path(sample).read_bytes() + f"{rare}zebedee3,zebedee,zebedee,,\n".encode())
    commands = [[*command, str(log)], ["eco"], ["events"], ["export", "clicks"], ["brief", "--date", "2024-03-13"]]
    printed = "".join(map(site.run, commands))
    assert "mount orla" in printed
    assert "zebedee" not in printed
    showing = [path for path in home.rglob("*") if path.is_file() and b"zebedee" in path.read_bytes()]
    assert {path.suffix for path in showing} <= {".parquet"}
