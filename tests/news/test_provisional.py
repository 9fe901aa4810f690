"""The open slot is detected at each poll, and leaves no trace in what is settled."""

import random

from eventdetect.news import detect
from eventdetect.slots import SLOT, last_ended, slot_of
from eventdetect.store import aliases, versions
from eventdetect.workspace import Workspace
from tests.news.test_promises import FIRST, in_one_go, part  # noqa: F401
from tests.news.world import World, at, export, history, run, tangled


def poll(stream, world, now):
    part(world, lambda time: time <= now).store(stream)
    return detect.detect_open(stream, now=now)


def latest(stream):
    with stream.database.read() as connection:
        return versions.latest(connection)


def test_each_poll_shows_what_settling_would_and_leaves_settled_slots_alone(stream, in_one_go):  # noqa: F811
    world, chance, ever = tangled(0, days=4), random.Random(0), set()
    for query in world.queries:
        query["observed_at"] += SLOT * chance.random() / 2
    world.queries.append({"observed_at": at(0), "query": "first", "rank": 1})
    for hour in [*range(20, 34, 2), *range(40, 62, 3)]:
        now = at(hour + 0.5)
        poll(stream, world, now)
        ever |= {event["id"] for event in export(stream)}
        if hour == 20 or chance.random() < 0.7:  # Sometimes the three-hourly run is late.
            assert not run(stream, FIRST, last_ended(now), now=now).rebuilt
        if hour in (20, 32, 49, 61):
            assert history(stream) == in_one_go(part(world, lambda time, now=now: time <= now), slot_of(now))
    part(world, lambda time: time < at(66)).store(stream)
    assert not run(stream, FIRST, at(66)).rebuilt
    assert history(stream) == in_one_go(world, at(66))
    with stream.database.read() as connection:
        assert set(aliases.resolve_all(connection, ever).values()) <= {event["id"] for event in export(stream)}


def test_a_provisional_id_leads_to_the_event_that_was_settled(stream):
    world = World()
    topic = world.story(0, "Zorb Quill", ["Zorb"], articles=3, hours=2)
    poll(stream, world, at(1.1))
    (early,) = export(stream)
    world.queries = [{"observed_at": at(2), "query": query, "rank": 1} for query in ("Quill", "Quill Zorb")]
    world.documents += [world.report(1.5, "Zorb Quill", topic) for _ in range(5)]
    world.store(stream)
    run(stream, FIRST, FIRST)
    (settled,) = export(stream)
    assert settled["id"] != early["id"]
    with stream.database.read() as connection:
        assert aliases.resolve(connection, early["id"]) == settled["id"]


def test_a_poll_that_brings_nothing_writes_nothing(stream):
    world = World()
    world.story(0, "Zorb", hours=2)
    assert poll(stream, world, at(1.5)).new_events == 1
    before = latest(stream)
    assert poll(stream, world, at(1.7)) == detect.Detection()
    assert latest(stream) == before


def test_a_poll_does_not_build_on_history_made_under_other_settings(home):
    world, stream = World(), Workspace().stream()
    world.story(0, "Zorb", hours=6)
    part(world, lambda time: time < at(3)).store(stream)
    run(stream, FIRST, FIRST)
    before = history(stream)
    assert not poll(Workspace().stream(language="de"), world, at(5)).slots
    assert history(stream) == before
