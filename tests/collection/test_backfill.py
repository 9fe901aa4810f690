from datetime import date

import pytest

from eventdetect.errors import EventDetectError
from eventdetect.operations.backfill import backfill
from eventdetect.operations.backfill_plan import plan
from tests.collection.helpers import DAY, HOUR, SLOT, dump, import_queries, rows
from tests.collection.server import reply

FIRST, LAST = date(2024, 3, 5), date(2024, 3, 7)


def test_history_is_fetched_resumably_and_gives_the_same_events(either_database, stream_of, server):
    stream = stream_of("google-trends", "wikipedia", server.source("gdelt", retries=0))
    server.next("/gdelt", None, None, *[reply(500)] * 5)
    with pytest.raises(EventDetectError, match=r"10 requests are unanswered \(gdelt: HTTP 500\)"):
        backfill(stream, FIRST, LAST)
    assert len(rows(stream, "slots", status="partial")) == 3
    server.requests.clear()
    done = backfill(stream, FIRST, LAST)
    assert (done.slots, done.partial, done.missing) == (24, 0, 0)
    assert [request.path for request in server.requests] == ["/gdelt"] * 10

    undisturbed = stream_of("wikipedia", "gdelt", name="undisturbed")
    backfill(undisturbed, FIRST, LAST)
    found = [
        sorted((row.label, row.first_slot, row.sightings) for row in rows(stream, "events", stream=name))
        for name in ("default", "undisturbed")
    ]
    assert found[0] and found[0] == found[1]


def test_a_dry_run_estimates_and_touches_nothing(stream_of, server):
    stream = stream_of(
        server.source("wikipedia", top=10, interval_seconds=1),
        server.source("gdelt", interval_seconds=6, history_days=2),
    )
    before = dump(stream)
    planned = plan(stream, FIRST, now=SLOT + 2 * DAY + HOUR)
    assert [(step.requests, step.seconds) for step in planned.steps] == [(3, 3), (20, 120)]
    assert planned.seconds == 123 and "reaches back only to 2024-03-05" in planned.steps[1].note
    assert not server.requests and dump(stream) == before


def test_searches_past_a_sources_history_are_recorded_and_not_sent(stream_of, server):
    stream = stream_of("wikipedia", server.source("gdelt", history_days=90))
    assert backfill(stream, FIRST, FIRST).partial == 1 and not server.asked("/gdelt")
    assert "its history starts on" in rows(stream, "slots", slot=SLOT)[0].reason


def test_the_range_is_that_of_the_stored_queries_up_to_the_last_ended_slot(stream_of):
    stream = stream_of()
    for day in range(3):
        import_queries(stream, "a", at=SLOT - HOUR + day * DAY)
    ends = [
        (planned.first_slot[5:13], planned.last_slot[5:13])
        for planned in (plan(stream), plan(stream, FIRST, FIRST), plan(stream, None, date.max, now=SLOT + 5 * HOUR))
    ]
    assert ends == [("03-05T06", "03-07T06"), ("03-05T03", "03-06T00"), ("03-05T06", "03-05T09")]


def test_imported_queries_are_sent_nowhere_by_default(stream_of, server, cli, home):
    import_queries(stream_of(), "orsk ferry")
    (home / "eventdetect.toml").write_text(server.settings("google-trends", "feed", "gdelt"))
    assert "nothing to fetch" in cli("backfill", "--dry-run").stdout
    assert "Detected 1 slot: 1 sighting" in cli("backfill").stdout
    assert not server.requests and rows(stream_of(), "slots")[0].status == "complete"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--from", "2024-03-09", "--to", "2024-03-08"], "is after --to"),
        (["--from", "0224-03-01"], "is not between 1990-01-01 and today"),
        (["--from", "2024-04-01"], "queries run from 2024-03-05 03:00 to 2024-03-05 06:00"),
        (["--from", "2021-01-01", "--to", "2021-12-31"], "queries run from 2024-03-05 03:00 to 2024-03-05 06:00"),
        (["--from", "2025-01-01", "--to", "2025-01-31"], "queries run from 2024-03-05 03:00 to 2024-03-05 06:00"),
        (["--preset", "paper-new"], "did you mean paper-news?"),
        (["--stream", "other"], "has no queries yet"),
    ],
)
def test_a_range_that_cannot_be_meant_is_refused(stream_of, cli, home, options, message):
    (home / "eventdetect.toml").write_text("[streams.default]\nsources = []")
    import_queries(stream_of(), "a")
    assert message in cli("backfill", *options, fails=True).stderr
    assert not rows(stream_of(), "slots")


def test_a_range_is_cut_to_the_days_that_can_have_input(stream_of, server, caplog):
    stream = stream_of("google-trends", {"type": "rising-clicks"})  # Never polled, and with no clicks.
    import_queries(stream, "a")
    assert backfill(stream, date(2014, 3, 5), date(2026, 3, 5)).slots == len(rows(stream, "slots")) == 8
    assert "only 5 Mar 2024 can have input" in caplog.text
    assert plan(stream_of("wikipedia", name="other"), date(2005, 1, 1)).first_slot.startswith("2015-07-02")
