"""Collecting over months: busy databases, wrong clocks, pruning, default sources and upgrades."""

import re
import subprocess
import sys
import time
from datetime import UTC, datetime

import pyarrow as pa
import pytest
from alembic import command, config
from xxhash import xxh3_64_intdigest

from eventdetect import sources, urls
from eventdetect.collection import collect, inputs, polling, pruning, settling
from eventdetect.errors import EventDetectError
from eventdetect.operations.run import run
from eventdetect.operations.status import status
from eventdetect.settings import stream_settings
from eventdetect.store import database, migrations
from eventdetect.workspace import Workspace
from tests.collection.helpers import DAY, HOUR, MINUTE, SLOT, finish, import_queries, poll, rows
from tests.collection.server import WEB_PAGE, feed, reply


def test_a_poll_asks_while_the_database_is_held_and_survives_being_killed(either_database, stream_of, server, home):
    (home / "eventdetect.toml").write_text(server.settings("google-trends", "feed"))
    stream = stream_of("google-trends", "feed")
    with stream.database.write(inputs.lock(stream.name)):
        waiting = subprocess.Popen([sys.executable, "-m", "eventdetect", "run"], stderr=subprocess.DEVNULL)
        try:
            give_up = time.monotonic() + 60
            while len(list(polling.pending_folder(stream).glob("*.json"))) < 2:
                assert time.monotonic() < give_up and waiting.poll() is None
                time.sleep(0.02)
        finally:
            waiting.kill()
            waiting.wait()
    (polling.pending_folder(stream) / "cut-short.json").touch()
    passed, server.trending = server.trending, ["something later"]
    collect.poll(stream)
    assert {row.query for row in rows(stream, "queries")} == {*passed, "something later"}
    assert not list(polling.pending_folder(stream).iterdir())


def run_at(stream, server, moment):
    server.now = moment
    return run(stream, now=moment)


@pytest.mark.parametrize("jump", [4 * HOUR, 4 * DAY])
def test_a_run_under_a_fast_clock_is_taken_back(either_database, stream_of, server, jump):
    streams = [stream_of(server.source("google-trends", interval_seconds=0.01), name=name) for name in ("hit", "not")]
    for moment in (SLOT - HOUR, SLOT + HOUR, SLOT + 3 * HOUR + MINUTE):
        if moment > SLOT + HOUR:
            run_at(streams[0], server, SLOT + 5 * HOUR + jump)
        assert not [error for stream in streams for error in run_at(stream, server, moment).polled.errors]
    assert status(streams[0], now=moment).detected_until == SLOT + 3 * HOUR
    for table, columns in (("slots", ("slot", "status")), ("queries", ("slot", "query")), ("events", ("last_slot",))):
        hit, spared = (
            sorted([getattr(row, name) for name in columns] for row in rows(stream, table, stream=stream.name))
            for stream in streams
        )
        assert hit == spared


@pytest.mark.parametrize("slow", [datetime(2000, 1, 1, tzinfo=UTC), SLOT + HOUR])
def test_a_run_under_a_slow_clock_deletes_no_input(stream_of, server, slow):
    stream = stream_of("google-trends")
    for hours in range(-1, 12, 2):
        poll(stream, server, SLOT + hours * HOUR)
    run_at(stream, server, SLOT + 12 * HOUR)
    before = {table: set(rows(stream, table)) for table in ("queries", "hits")}
    run_at(stream, server, slow)
    assert all(stored <= set(rows(stream, table)) for table, stored in before.items())


def test_a_slow_clock_leaves_a_long_sparse_history_alone(stream_of):
    stream = stream_of()
    for day in range(30):
        import_queries(stream, "a", at=SLOT + day * DAY - HOUR)
    finish(stream)
    finish(stream, SLOT + 30 * DAY)
    before = rows(stream, "slots")
    finish(stream, SLOT + DAY)
    assert rows(stream, "slots") == before


@pytest.mark.parametrize(
    ("listing", "refusing", "optional", "expected"),
    [
        ("google-trends", ["a", "b"], True, "complete"),
        ("google-trends", ["a"], False, "partial"),
        ("wikipedia", ["a"], True, "complete"),
        ("wikipedia", ["a", "b"], True, "partial"),
    ],
)
def test_a_refusing_feed_spoils_a_slot_only_if_it_is_needed(stream_of, server, listing, refusing, optional, expected):
    server.always("/refuses", reply(403))
    addresses = {name: server.url + ("/refuses" if name in refusing else "/feed") for name in "ab"}
    feeds = [server.source("feed", name=name, url=url, optional=optional) for name, url in addresses.items()]
    stream = stream_of(listing, *feeds)
    poll(stream, server)
    done = finish(stream)
    assert (done.status, done.reason) == (expected, "; ".join(f"{name}: HTTP 403" for name in refusing))


def test_pruning_bounds_the_record_and_changes_no_slot(either_database, stream_of, server, monkeypatch):
    monkeypatch.setattr(pruning, "REPLIES_KEPT", 2)
    server.always("/gdelt", WEB_PAGE)
    server.always("/refuses", reply(403))
    server.next("/trends", None, reply(404), None, None)
    refusing = server.source("feed", url=f"{server.url}/refuses")
    stream = stream_of(server.source("google-trends", max_gap_minutes=170), refusing, "wikipedia", "gdelt")
    for number, minutes in ((0, 90), (1, 90), (3, 1), (4, 90), (5, 90), (6, 90)):
        poll(stream, server, SLOT + number * 3 * HOUR - minutes * MINUTE)
    last = SLOT + 18 * HOUR
    finish(stream, last)
    before = rows(stream, "slots")
    monkeypatch.setattr(pruning, "POLLED_SLOTS_KEPT", 2)
    with stream.database.write() as connection:
        pruning.prune_polls(connection, stream.name)
        settling.settle(connection, stream, SLOT, last, last)
    assert rows(stream, "slots") == before and {row.status for row in before} == {"complete", "partial", "missing"}
    assert [len(rows(stream, "polls", source=name)) for name in ("google-trends", "feed", "wikipedia")] == [2, 2, 1]
    assert sum(bool(row.body) for row in rows(stream, "searches")) == 2


def names(*tables):
    return [source.name for source in sources.configured(stream_settings({"sources": tables} if tables else {}))]


def test_one_default_source_is_dropped_or_added_without_listing_the_rest():
    changed = names({"type": "defaults", "without": ["espn"]}, {"type": "feed", "url": "https://a.example/"})
    assert changed == [name for name in names() if name != "espn"] + ["a.example"]
    with pytest.raises(EventDetectError, match=r"sources\[0\].without: no default .* did you mean espn"):
        names({"type": "defaults", "without": ["espm"]})


@pytest.mark.parametrize("contact", [{}, {"contact": "me"}])
def test_wikipedia_needs_a_contact(contact):
    with pytest.raises(EventDetectError, match="contact: Wikimedia requires"):
        names({"type": "wikipedia"} | contact)


def test_init_gives_another_stream_no_sources_and_every_example_is_valid(cli, home):
    cli("init", "--stream", "mine")
    assert not sources.configured(Workspace().settings.stream("mine"))
    path = home / "eventdetect.toml"
    path.write_text(re.sub(r"(?m)^( *)# (\{ type|\[|\w+ = )", r"\1\2", path.read_text()))
    settings = Workspace().settings.stream("mine")
    assert len(sources.configured(settings)) == len(names()) + 6 and settings.webhooks[0].beat in settings.beats


def test_documents_stored_with_traffic_source_in_their_ids_do_not_double(either_database, server, home, tmp_path):
    def old_id(page):
        return xxh3_64_intdigest(f"a.example/{page.replace('?', '&')}".encode(), xxh3_64_intdigest(b"default")) >> 1

    pages = ["one?traffic_source=rss", "two?traffic_source=rss", "two"]
    engine = database._engine(Workspace()._database_url or home / "eventdetect.sqlite")
    with engine.begin() as connection:
        alembic = config.Config(attributes={"connection": connection})
        alembic.set_main_option("script_location", str(migrations.FOLDER))
        command.upgrade(alembic, "0001")
        for precedence, page in enumerate(pages):
            at = "'2024-03-05 06:00:00'"
            document = f"{at}, {precedence}, {at}, TRUE, 'https://a.example/{page}', 'a.example', 'T{precedence}', ''"
            connection.exec_driver_sql(f"INSERT INTO documents VALUES ({old_id(page)}, 'default', {document})")
            source = "gdelt" if page.startswith("one") else "trends"
            connection.exec_driver_sql(f"INSERT INTO hits VALUES ('default', {at}, 'q', '{source}', {old_id(page)})")
    engine.dispose()

    stream = Workspace().stream(sources=[server.source("feed")])
    server.always("/feed", reply(200, feed((f"https://a.example/{page}", "Again", SLOT) for page in pages)))
    assert not poll(stream, server, SLOT + DAY).errors
    one, two = urls.document_ids("default", pa.array(["https://a.example/one", "https://a.example/two"])).to_pylist()
    stored = {row.id: (row.title, row.mangled) for row in rows(stream, "documents")}
    assert stored == {one: ("T0", True), two: ("T1", False)}
    assert [row.document_id for row in rows(stream, "hits")] == [one, two]
    stream.database.engine.dispose()
