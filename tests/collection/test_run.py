"""`run`, `status` and `sources check`, from an empty home."""

import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from filelock import FileLock

from eventdetect.operations.run import run
from eventdetect.operations.status import status
from eventdetect.slots import last_ended
from tests.collection.helpers import DAY, HOUR, MINUTE, SLOT, import_queries, poll, rows
from tests.collection.server import WEB_PAGE, reply, stall


def test_from_nothing_to_events_through_every_kind_of_trouble(either_database, stream_of, server):
    stream = stream_of(*(server.source(kind, timeout_seconds=1) for kind in ("google-trends", "feed", "gdelt")))

    def run_at(moment):
        server.now = moment
        return run(stream, now=moment)

    assert run_at(SLOT - HOUR).detection is None
    assert [slot.status for slot in rows(stream, "slots")] == ["open"] and len(rows(stream, "events")) == 3
    server.next("/trends", reply(429), reply(429))
    server.next("/feed", WEB_PAGE)
    server.next("/gdelt", reply(429), stall)
    missed = run_at(SLOT + MINUTE).searched
    assert missed.status == "complete" and "gdelt: missed 1 of 4" in missed.reason
    assert run_at(SLOT + 11 * MINUTE).searched.reason is None
    queries = [{row.query for row in rows(stream, "event_queries", event_id=e.id)} for e in rows(stream, "events")]
    assert sorted(map(sorted, queries)) == [
        ["orsk ferry"],
        ["tilda marrow"],
        ["velmora earthquake", "velmora rescuers"],
    ]
    assert not status(stream, now=SLOT + HOUR).stale

    for path in ("/trends", "/feed", "/gdelt"):
        server.always(path, reply(503))
    assert all(run_at(SLOT + hours * HOUR).failed for hours in range(4, 29, 6))
    assert status(stream, now=SLOT + 28 * HOUR).stale == ("every source of queries is failing",)

    server.mend()
    run_at(SLOT + 32 * HOUR)
    done = run_at(SLOT + 33 * HOUR)
    state = status(stream, now=SLOT + 33 * HOUR)
    assert not done.failed and not state.stale and state.detected_until == SLOT + 33 * HOUR
    assert [(gap.status, gap.slots) for gap in state.gaps] == [("partial", 1), ("missing", 9), ("partial", 1)]
    assert rows(stream, "profiles", slot=SLOT + 33 * HOUR, query="orsk ferry")[0].event_id


def test_a_day_without_any_run_is_shown_and_then_caught_up(stream_of, server):
    stream = stream_of("google-trends", "wikipedia", "gdelt")
    server.now = SLOT
    run(stream, now=SLOT)
    stale = status(stream, now=SLOT + DAY + 4 * HOUR).stale
    assert "nothing has been polled since 2024-03-05 06:00" in stale[0] and stale[1] == "detection is 28 hours behind"
    assert run(stream, now=SLOT + DAY + 4 * HOUR).detection.slots == 9
    assert len(rows(stream, "profiles", slot=SLOT + DAY)) == 4


def test_a_run_that_overlaps_another_only_polls(stream_of, server, home):
    stream = stream_of("google-trends", "gdelt")
    poll(stream, server)
    with FileLock(home / "locks/run-default"):
        done = run(stream, now=SLOT)
    assert done.busy and done.polled.answered == 1 and not server.asked("/gdelt")


def test_the_commands_say_what_they_did(cli, home, server, stream_of):
    (home / "eventdetect.toml").write_text(server.settings("google-trends", "feed", "gdelt"))
    assert "No source has been asked yet" in cli("status").stdout
    first = cli("run").stdout
    assert "Polled: 2 of 2 requests answered, 4 queries" in first and "3 new events" in first and "orsk ferry" in first

    poll(stream_of("google-trends", "feed"), server, last_ended(datetime.now(UTC)) - MINUTE)
    server.now = None
    server.always("/feed", reply(410))
    second = cli("run").stdout
    assert "feed: HTTP 410" in second and "3 new events" in second
    assert [line.split()[2] for line in cli("status").stdout.splitlines() if "HTTP 410" in line] == ["unsteady"]

    server.always("/trends", reply(404))
    for _ in range(3):
        assert "no source of queries is answering" in cli("run", fails=True).stderr
    assert "is stale: every source of queries is failing" in cli("status", fails=True).stderr
    assert json.loads(cli("status", "--json", fails=True).stdout)["sources"][0]["failures"] == 3


def test_a_misspelt_stream_asks_nobody(cli, home, server):
    (home / "eventdetect.toml").write_text(server.settings("google-trends", stream="news"))
    assert "stream nwes has no source of queries" in cli("run", "--stream", "nwes", fails=True).stderr


def test_imported_history_is_stale_only_when_its_input_changes(cli, home, stream_of):
    (home / "eventdetect.toml").write_text("[streams.default]\nsources = []")
    import_queries(stream_of(), "a")
    assert "`eventdetect backfill` takes them in" in cli("status").stdout
    cli("backfill")
    assert "detected until 2024-03-05 06:00" in cli("status").stdout
    import_queries(stream_of(), "late")
    assert "input changed from 2024-03-05 03:00" in cli("status", fails=True).stderr


def test_history_made_under_other_settings_is_stale(cli, home, stream_of):
    (home / "eventdetect.toml").write_text("[streams.default]\nsources = []")
    import_queries(stream_of(), "a")
    cli("backfill")
    (home / "eventdetect.toml").write_text("[streams.default]\nsources = []\nlanguage = 'de'\nnews.archive_days = 2")
    assert "made under other settings (archive_days, language)" in cli("status", fails=True).stderr
    cli("backfill")
    assert "stale" not in cli("status").stderr


def test_months_of_clicks_that_eco_has_not_seen_are_stale(cli, tmp_path):
    (tmp_path / "clicks.csv").write_text("user,query,time,page\n1,a,2024-03-05T01:00:00Z,/a\n")
    cli("import", "clicks", tmp_path / "clicks.csv")
    assert "click events are out of date for 2024-03" in cli("status", fails=True).stderr


def test_status_imports_nothing_heavy(stream_of):
    stream_of()
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules)); from eventdetect.cli import main; main()"
    )
    loaded = subprocess.run([sys.executable, "-c", script, "status"], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "pyarrow", "pandas", "duckdb", "requests", "lxml", "alembic"} & set(loaded.split())


@pytest.mark.parametrize("broken", [False, True])
def test_sources_check_tries_each_and_stores_nothing(cli, home, server, stream_of, broken):
    (home / "eventdetect.toml").write_text(server.settings("google-trends", "feed", "wikipedia", "gdelt"))
    if broken:
        server.always("/wikipedia", reply(404))
    lines = cli("sources", "check", "--query", "orsk ferry", fails=broken).stdout.splitlines()[1:]
    assert [line.split()[1] for line in lines] == ["ok", "ok", "FAILED" if broken else "ok", "ok"]
    assert "4 queries and 12 documents" in lines[0] and '12 documents, such as "Orsk ferry' in lines[3]
    assert not [row for table in ("queries", "documents", "polls", "sources") for row in rows(stream_of(), table)]


@pytest.mark.parametrize(("days_later", "slots"), [(2, 17), (500, 1)])
def test_a_first_run_takes_in_what_was_imported(stream_of, days_later, slots):
    stream = stream_of()
    import_queries(stream, "a")
    done = run(stream, now=SLOT + days_later * DAY)
    assert (done.detection.slots, done.detection.sightings, done.failed) == (slots, 1, False)


def test_a_run_announces_once_and_a_dead_webhook_loses_nothing(stream_of, server):
    stream = stream_of("wikipedia", "gdelt", webhook=f"{server.url}/hook", webhook_strength=0)
    server.next("/hook", reply(500), reply(200))
    first = run(stream, now=SLOT)
    assert first.detection.new_events == 3 and "HTTP 500" in first.unsent
    assert [run(stream, now=SLOT + n * MINUTE).unsent for n in (10, 20)] == [None, None]
    assert [len(request.json["events"]) for request in server.asked("/hook")] == [3, 3]
