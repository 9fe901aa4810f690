"""GDELT as its users find it: overloaded, unreliable, and rough with titles."""

import json
from datetime import UTC, datetime

import pytest

from eventdetect.collection import recording
from eventdetect.collection.asking import Asker, clock_from
from eventdetect.operations.run import run
from eventdetect.sources import configured
from eventdetect.sources.credentials import from_environment
from tests.collection.helpers import DAY, HOUR, MINUTE, SLOT, finish, poll, rows, search
from tests.collection.server import articles, gdelt, reply, rss

MANGLED = "200 , 000 U . S . homes , and wont"


def asked(server):
    return [request.params["query"].partition(" sourcelang")[0] for request in server.asked("/gdelt")]


def list_trends(server, **volumes):
    item = "<item><title>{}</title><ht:approx_traffic>{}+</ht:approx_traffic></item>"
    server.next("/trends", reply(200, rss("".join(item.format(*trend) for trend in volumes.items()))))


@pytest.mark.parametrize("refusal", [reply(429), reply(200, "Your search could not be completed. Please try again.")])
def test_refusals_slow_every_later_run_and_leave_the_slot_complete(stream_of, server, refusal):
    server.always("/gdelt", refusal)
    stream = stream_of("google-trends", server.source("gdelt", retries=0))
    poll(stream, server)
    minutes = []
    for minute in (0, 2, 6, 13, 17, 34, 38):
        before = len(asked(server))
        done = finish(stream, now=SLOT + minute * MINUTE)
        assert not poll(stream, server, SLOT + minute * MINUTE).errors
        assert [row.query for row in rows(stream, "searches", status="failed")] == ["velmora earthquake"]
        minutes += [minute] * (len(asked(server)) - before)
    assert minutes == [0, 6, 17, 38]
    assert done.status == "complete" and done.reason.startswith("gdelt: missed 4 of 4")
    server.mend()
    assert finish(stream, now=SLOT + 80 * MINUTE).reason is None


def test_after_a_refusal_requests_are_further_apart(stream_of, server):
    server.next("/gdelt", reply(429))
    stream = stream_of("google-trends", server.source("gdelt", retries=0, interval_seconds=0.05))
    poll(stream, server)
    finish(stream)
    finish(stream, now=SLOT + 10 * MINUTE)
    times = [request.at for request in server.asked("/gdelt")[1:]]
    assert times[-1] - times[0] > 0.35  # At the first pace it would be 0.15.


def test_its_few_answers_go_to_the_biggest_trends(stream_of, server):
    stream = stream_of("google-trends", server.source("gdelt", retries=0))
    for minutes, volumes in ((30, {"small": 200}), (20, {"huge": 500_000, "big": 20_000, "fair": 1000})):
        list_trends(server, **volumes)
        poll(stream, server, SLOT - minutes * MINUTE)
    server.next("/gdelt", *[reply(429), None] * 4)
    for number in range(4):
        finish(stream, now=SLOT + number * 10 * MINUTE)
    assert asked(server) == ["huge", "huge", "big", "big", "fair", "fair", "small"]


def test_as_the_only_source_of_documents_it_is_no_extra(stream_of, server):
    server.always("/gdelt", reply(429))
    assert finish(stream_of("wikipedia", "gdelt")).status == "partial"


@pytest.mark.parametrize(
    "first",
    [
        [],
        articles("orsk ferry", SLOT + 9 * DAY),
        articles("orsk ferry", SLOT + 9 * DAY) + articles("orsk ferry", SLOT)[:1],
    ],
    ids=["empty", "another period", "mostly another period"],
)
def test_a_doubtful_answer_is_not_final(either_database, stream_of, server, first):
    server.next("/gdelt", reply(200, gdelt(first)))
    stream, _ = search(stream_of, server.source("gdelt"))
    for minutes in (10, 20):
        finish(stream, now=SLOT + minutes * MINUTE)
    assert (len(server.requests), len(rows(stream, "hits"))) == (2, 12)


def test_three_empty_answers_are_believed(stream_of, server):
    stream, _ = search(stream_of, server.source("gdelt"), "nothing happened")
    counts = []
    for slot, minutes in ((SLOT, 10), (SLOT, 20), (SLOT + 3 * HOUR, 20), (SLOT + 9 * HOUR, 0)):
        finish(stream, slot, slot + minutes * MINUTE)
        counts.append(len(server.requests))
    assert counts == [2, 2, 3, 3]


@pytest.mark.parametrize(("year", "requests"), [(2016, 0), (2017, 1)])
def test_its_history_starts_in_2017(stream_of, server, year, requests):
    search(stream_of, server.source("gdelt"), slot=datetime(year, 1, 2, tzinfo=UTC))
    assert [request.params["startdatetime"] for request in server.requests] == ["20170101000000"] * requests


@pytest.mark.parametrize("clean_at", [SLOT - 4 * HOUR, SLOT - HOUR, SLOT + HOUR])
@pytest.mark.parametrize("clean_first", [True, False])
def test_a_mangled_title_never_replaces_a_clean_one_or_keeps_it_out(stream_of, server, clean_at, clean_first):
    url, title, _ = articles("orsk ferry", clean_at)[0]
    server.always("/gdelt", reply(200, gdelt([(url, MANGLED, SLOT - 5 * HOUR)])))
    stream = stream_of("gdelt")
    (engine,) = configured(stream.settings)
    steps = [
        lambda: poll(stream_of("google-trends"), server, clean_at),
        lambda: recording.search(Asker(stream, engine, from_environment, clock_from(SLOT)), SLOT, "orsk ferry"),
    ]
    for step in steps if clean_first else reversed(steps):
        step()
    versions = {row.id: (row.title, row.mangled) for row in rows(stream, "documents") if row.url.startswith(url)}
    (hit,) = rows(stream, "hits", source="gdelt")
    is_known = clean_first and clean_at < SLOT
    assert versions[hit.document_id] == ((title, False) if is_known else ("200,000 U.S. homes, and wont", True))
    assert (title, False) in versions.values()


def test_a_mangled_title_is_not_the_headline_while_there_is_a_clean_one(stream_of, server, cli):
    # The mangled ones are more, earlier, and say the same.
    found = articles("orsk ferry", SLOT - 6 * HOUR)
    server.always("/gdelt", reply(200, gdelt((url, f"{title} , and wont", at) for url, title, at in found)))
    server.trending = ["orsk ferry"]
    stream = stream_of("google-trends", "gdelt")
    poll(stream, server)
    run(stream, now=SLOT)
    (exported,) = map(json.loads, cli("export", "news").stdout.splitlines())
    assert len(rows(stream, "documents", mangled=True)) == 12
    for headline in (exported["headline"], exported["days"][0]["headline"]):
        assert headline.startswith("Orsk ferry") and "wont" not in headline


def test_copies_of_one_story_do_not_crowd_out_the_others(stream_of, server):
    copies = [(f"https://paper{n}.example/", "Wire story", SLOT - MINUTE) for n in range(80)]
    server.always("/gdelt", reply(200, gdelt(copies + articles("orsk ferry", SLOT - HOUR))))
    stream, _ = search(stream_of, server.source("gdelt"))
    assert len({row.title for row in rows(stream, "documents")}) == 13
