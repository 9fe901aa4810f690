"""Slots: their status, their budget, and catching up."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from eventdetect.clicks.import_clicks import import_clicks
from eventdetect.collection import collect, slots
from eventdetect.errors import EventDetectError
from eventdetect.workspace import Workspace
from tests.collection.helpers import DAY, HOUR, MINUTE, SLOT, finish, import_queries, poll, rows
from tests.collection.server import reply


def ready_until(stream, now):
    with stream.database.read() as connection:
        return slots.ready_until(connection, stream.name, now)


def test_the_cursor_waits_until_every_search_source_is_done(either_database, stream_of, server):
    stream = stream_of("google-trends", "gdelt", "google-news")
    poll(stream, server)
    assert collect.pull_queries(stream, SLOT, now=SLOT).status == "collecting"
    assert ready_until(stream, SLOT) == SLOT - 3 * HOUR
    assert collect.fetch_results(stream, SLOT, now=SLOT).status == "complete"
    assert ready_until(stream, SLOT) is None


def test_a_stream_of_clicks_alone_has_no_missing_slots(home, tmp_path):
    stream = Workspace().stream(sources=[])
    (tmp_path / "log.csv").write_text("user,query,time,page\n1,kettle,2024-05-01 10:00,p1\n")
    import_clicks(stream, [tmp_path / "log.csv"])
    collect.pull_queries(stream, SLOT, now=SLOT)
    collect.fetch_results(stream, SLOT, now=SLOT)
    assert rows(stream, "slots") == []


def test_repeating_a_slot_asks_nothing_and_changes_nothing(either_database, stream_of, server):
    stream = stream_of("google-trends", "wikipedia", "gdelt")
    poll(stream, server)
    finish(stream)
    before = len(server.requests), [rows(stream, table) for table in ("slots", "hits", "changes", "searches")]
    assert collect.pull_queries(stream, SLOT, now=SLOT + HOUR).status == "complete"
    finish(stream)
    assert (len(server.requests), [rows(stream, table) for table in ("slots", "hits", "changes", "searches")]) == before
    assert len(server.asked("/gdelt")) == 4  # Two sources spell each query in two ways.


def test_parallel_runs_of_old_slots_each_keep_to_their_own(either_database, stream_of, server):
    stream = stream_of("wikipedia", "gdelt")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: finish(stream, SLOT + n * 3 * HOUR, now=SLOT + 30 * DAY), [8, 3, 0, 5, 1, 2, 7, 4, 6]))
    assert [row.status for row in rows(stream, "slots")] == ["complete"] * 9
    assert (len(server.asked("/wikipedia")), len(server.asked("/gdelt"))) == (2, 8)


def test_a_slot_abandoned_while_collecting_is_settled_by_a_later_run(stream_of, server):
    stream = stream_of("google-trends", "gdelt")
    poll(stream, server)
    collect.pull_queries(stream, SLOT, now=SLOT)
    assert ready_until(stream, SLOT + 2 * HOUR) is None
    finish(stream, SLOT + 5 * DAY)
    assert rows(stream, "slots")[0][3:5] == ("complete", "gdelt: missed 4 of 4 queries (not fetched)")


def test_one_failed_poll_is_no_gap_but_a_long_silence_is(stream_of, server):
    stream = stream_of("google-trends")
    server.next("/trends", None, reply(403), None, None, None, None, reply(403), None)
    for minutes in (-170, -150, -120, -70, -20, 10, 60, 150):
        poll(stream, server, SLOT + minutes * MINUTE)
    assert finish(stream).status == "complete"
    late = finish(stream, SLOT + 3 * HOUR)
    assert (late.status, late.reason) == ("partial", "google-trends: no answer for 140 minutes (HTTP 403)")


def test_a_reply_that_comes_after_the_slots_end_goes_to_the_next(stream_of, server):
    server.next("/trends", reply(429, Retry_After="1"))
    stream = stream_of("google-trends")
    poll(stream, server, SLOT - MINUTE / 120)
    assert {row.slot for row in rows(stream, "queries")} == {SLOT + 3 * HOUR}


def test_catching_up_goes_back_three_days_and_marks_the_rest_missing(stream_of, server):
    stream = stream_of("wikipedia", "gdelt")
    finish(stream)
    finish(stream, SLOT + 6 * DAY)
    mornings = [(row.status, row.reason) for row in rows(stream, "slots") if row.slot.hour == 6]
    assert mornings == [("complete", None), *[("missing", "wikipedia: not fetched")] * 3, *[("complete", None)] * 3]
    assert len(server.asked("/gdelt")) == 16


def test_downtime_is_missing_and_fails_no_task(stream_of, server):
    stream = stream_of("google-trends")
    poll(stream, server)
    assert finish(stream, SLOT + 6 * HOUR).reason == "google-trends: not polled"
    assert [row.status for row in rows(stream, "slots")] == ["complete", "missing", "missing"]


def test_over_budget_new_queries_go_first_and_the_rest_take_turns(stream_of, server):
    stream = stream_of("google-trends", server.source("gdelt", max_searches=2))
    server.always("/gdelt", reply(200, "The specified phrase is too short."))
    searched = []
    for n, trending in enumerate([["aaa", "bbb", "ccc"], ["aaa", "bbb", "ccc", "ddd"], ["aaa", "bbb", "ccc", "ddd"]]):
        server.trending, slot = trending, SLOT + n * 3 * HOUR
        poll(stream, server, slot - MINUTE)
        done = finish(stream, slot)
        searched.append([row.query for row in rows(stream, "searches", slot=slot, status="rejected")])
    assert searched == [["aaa", "bbb"], ["ccc", "ddd"], ["aaa", "bbb"]] and len(server.asked("/gdelt")) == 6
    assert "gdelt: missed 2 of 4 queries (over the budget of 2 a slot: max_searches)" in done.reason
    assert len(rows(stream, "searches", status="skipped")) == 5


def test_a_dead_engine_is_left_alone_and_old_slots_are_retried_once_a_slot(stream_of, server):
    server.trending = [f"query{n}" for n in range(12)]
    server.always("/gdelt", reply(403))
    stream = stream_of("google-trends", "gdelt")
    poll(stream, server)
    assert (finish(stream).reason, len(server.asked("/gdelt"))) == ("gdelt: missed 12 of 12 queries (HTTP 403)", 5)
    for _ in range(3):
        finish(stream, SLOT + 3 * HOUR)
    assert len(server.asked("/gdelt")) == 10
    server.mend()
    finish(stream, SLOT + 6 * HOUR)
    assert rows(stream, "slots")[0].status == "complete"


def test_searching_stops_before_the_slots_deadline(stream_of, server, monkeypatch):
    monkeypatch.setattr(collect, "TIME_LIMIT", 0 * MINUTE)
    stream = stream_of("google-trends", "gdelt")
    poll(stream, server)
    assert finish(stream).reason == "gdelt: missed 4 of 4 queries (ran out of time)"


def test_an_engine_that_never_finds_anything_is_not_taken_for_a_quiet_day(stream_of, server):
    server.trending = [f"query{n}" for n in range(20)]
    stream = stream_of("google-trends", "gdelt")
    poll(stream, server)
    assert "found nothing for any of 20 queries" in finish(stream).reason


def test_imported_and_ignored_queries_are_not_searched(stream_of, server):
    stream = stream_of("google-trends", "gdelt", ignore_queries=["Velmora*"])
    import_queries(stream, "our secret project")
    poll(stream, server)
    assert finish(stream).status == "complete"
    assert [row.query for row in rows(stream, "searches")] == ["orsk ferry", "tilda marrow"]


def test_a_stream_without_sources_works_from_imports(either_database, stream_of):
    stream = stream_of()
    import_queries(stream, "a")
    assert [finish(stream, slot).status for slot in (SLOT, SLOT + 3 * HOUR)] == ["complete", "missing"]
    import_queries(stream, "late", at=SLOT + HOUR)
    finish(stream, SLOT + 6 * HOUR)
    assert [row.status for row in rows(stream, "slots")] == ["complete", "complete", "missing"]


@pytest.mark.parametrize("slot", [SLOT + 3 * HOUR, SLOT - HOUR])
def test_only_a_slot_that_has_ended_is_collected(stream_of, slot):
    with pytest.raises(EventDetectError, match="not the end of a slot that is over"):
        collect.pull_queries(stream_of(), slot, now=SLOT + HOUR)


def test_a_new_timezone_moves_the_days_of_earlier_slots(either_database, stream_of):
    finish(stream_of())
    stream = stream_of(timezone="America/Los_Angeles")
    finish(stream, SLOT + 10 * DAY)
    assert rows(stream, "slots")[0].day == date(2024, 3, 4)
