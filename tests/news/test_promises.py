"""No future knowledge, one answer, all or nothing: as properties of seeded worlds."""

import copy
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import msgspec
import pytest

from eventdetect.news import detect, results
from eventdetect.slots import SLOT, between
from eventdetect.store import aliases
from eventdetect.store.tables import inputs, news
from eventdetect.workspace import Workspace
from tests.news.world import START, World, at, export, history, run, tangled

FIRST, LAST = START + SLOT, at(20 * 24)
seeds = pytest.mark.parametrize("seed", range(2))


@pytest.fixture
def in_one_go(tmp_path):
    """The history that a world gives in a SQLite file of its own."""

    def detected(world, last=LAST, **settings):
        home = tmp_path / f"reference-{random.getrandbits(40)}"
        reference = Workspace(home, f"sqlite:///{home}/db").stream(**settings)
        world.store(reference)
        run(reference, FIRST, last)
        return history(reference)

    return detected


def part(world, keep):
    some = copy.copy(world)
    some.queries = [row for row in world.queries if keep(row["observed_at"])]
    some.documents = [row for row in world.documents if keep(row["published_at"])]
    some.hits = [hit for hit in world.hits if keep(at(hit[0]))]
    return some


def test_the_worlds_hold_every_verdict_and_a_merge(in_one_go):
    rows = [dict(zip(news.profiles.c.keys(), row, strict=True)) for row in in_one_go(tangled(0))["profiles"]]
    assert {row["verdict"] for row in rows} == {"dropped", "new", "joined", "repeat"}
    assert any(row["event_id"] != row["assigned_id"] for row in rows)


@seeds
@pytest.mark.parametrize("preset", ["default", "paper-news"])
def test_a_slot_knows_nothing_of_the_future(in_one_go, seed, preset):
    world, now, settings = tangled(seed), at(3 * random.Random(seed).randrange(40, 150)), {"news": {"preset": preset}}
    past = in_one_go(part(world, lambda time: time < now), now, **settings)
    assert past == in_one_go(world, now, **settings)
    later, lasting = in_one_go(world, **settings), [name != "event_id" for name in news.profiles.c.keys()]  # noqa: SIM118
    verdicts = (
        {tuple(value for value, kept in zip(row, lasting, strict=True) if kept) for row in rows["profiles"]}
        for rows in (past, later)
    )
    assert next(verdicts) < next(verdicts)


@pytest.mark.parametrize("at_once", [200, 1])
def test_slot_by_slot_equals_in_bulk(stream, in_one_go, monkeypatch, at_once):
    monkeypatch.setattr("eventdetect.news.online.detector.COMPARED_AT_ONCE", at_once)
    world, last, topic = tangled(0, days=5), at(5 * 24), World(9).words(6)
    world.trend(1, "Zorb", 12)
    for hour, published in (1, 3.1), (7, 5):  # The first are dated after their slot.
        world.hits.append((hour, "Zorb", [world.report(published, "", topic) for _ in range(4)]))
    for slot in between(FIRST, last):
        part(world, lambda time, slot=slot: time < slot).store(stream)
        assert not run(stream, slot, slot).rebuilt
    assert history(stream) == in_one_go(world, last)


@seeds
def test_any_order_of_rows_and_of_work_gives_one_answer(stream, in_one_go, seed):
    world, chance = tangled(seed), random.Random(seed)
    expected = in_one_go(world)
    chance.shuffle(world.queries)
    chance.shuffle(world.documents)
    for _ in range(5):
        cut = chance.uniform(0, 20 * 24)
        part(world, lambda time, cut=cut: time < at(cut) or chance.random() < 0.5).store(stream)
        run(stream, *sorted(chance.sample(between(FIRST, LAST), 2)))
    world.store(stream)
    run(stream, FIRST, LAST)
    assert history(stream) == expected
    world.store(stream)
    assert run(stream, FIRST, LAST) == detect.Detection()


@seeds
def test_late_input_is_rebuilt_from_a_checkpoint_and_old_ids_still_resolve(stream, in_one_go, seed):
    world, chance = tangled(seed), random.Random(seed)
    part(world, lambda time: time < at(16 * 24) or chance.random() < 0.6).store(stream)
    run(stream, FIRST, LAST)
    before = export(stream)
    world.store(stream)
    assert detect.detect(stream, rebuild=False) == detect.Detection()
    assert export(stream) == before
    rebuilt = detect.detect(stream)
    assert "input arrived late" in rebuilt.rebuilt
    assert rebuilt.slots < len(between(FIRST, LAST))
    assert history(stream) == in_one_go(world)
    after = {event["id"]: event for event in export(stream)}
    placed = {(s["query"].lower(), s["slot"]) for event in after.values() for s in event["sightings"]}
    with stream.database.read() as connection:
        for event in before:
            if any((s["query"].lower(), s["slot"]) in placed for s in event["sightings"]):
                assert aliases.resolve(connection, event["id"]) in after


def test_parallel_runs_take_turns(stream, in_one_go):
    world = tangled(1)
    world.store(stream)
    ends = [at(day * 24) for day in (12, 3, 20, 7)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda end: run(stream, end, end), [*ends, FIRST]))
    assert history(stream) == in_one_go(world)


@pytest.mark.parametrize("crash_at", [1, 2])
def test_a_crash_in_a_rebuild_leaves_the_old_history_whole(stream, in_one_go, monkeypatch, crash_at):
    world, write, calls = tangled(0), results.write_events, []
    part(world, lambda time: time > at(48)).store(stream)
    run(stream, FIRST, LAST)
    before = history(stream)
    world.store(stream)

    def crash(*arguments):
        written = write(*arguments)
        calls.append(history(stream))  # What a reader sees meanwhile.
        if len(calls) == crash_at:
            raise KeyboardInterrupt
        return written

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(results, "write_events", crash)
        detect.detect(stream)
    assert [*calls, history(stream)] == [before] * (crash_at + 1)
    detect.detect(stream)
    assert history(stream) == in_one_go(world)


def test_new_settings_never_mix_with_old_history(stream, in_one_go):
    world = tangled(0)
    world.store(stream)
    run(stream, FIRST, at(10 * 24))
    changed = Workspace().stream(news={"s_min": 0.7})
    assert "settings changed (s_min)" in run(changed, FIRST, LAST).rebuilt
    assert history(changed) == in_one_go(world, news={"s_min": 0.7})
    changed.database.engine.dispose()


def test_history_made_by_an_earlier_detector_is_rebuilt(stream, in_one_go, monkeypatch):
    world = tangled(0)
    world.store(stream)
    with monkeypatch.context() as earlier:
        earlier.setattr("eventdetect.news.online.VERSION", 1)
        earlier.setattr("eventdetect.news.results.DECIMALS", 2)
        run(stream, FIRST, at(10 * 24))
    assert "settings changed (detector)" in run(stream, FIRST, LAST).rebuilt
    assert history(stream) == in_one_go(world)


def test_the_cursor_waits_for_a_slot_being_collected_until_its_deadline(stream):
    World().store(stream)
    detect.request(stream, FIRST, at(12))
    with stream.database.write() as connection:
        collecting = inputs.slots.update().where(inputs.slots.c.slot == at(9))
        connection.execute(collecting.values(status="collecting", deadline=at(13)))
    assert detect.detect(stream, now=at(12)).slots == 2
    assert detect.detect(stream, now=at(13)).slots == 2


def test_other_own_domains_need_no_rebuild(stream, in_one_go):
    world = tangled(0, days=4)
    world.store(stream)
    run(stream, FIRST, at(96))
    for domains in ["outlet1.example", "www.outlet2.example"], []:
        changed = replace(stream, settings=msgspec.structs.replace(stream.settings, own_domains=domains))
        assert detect.detect(changed) == detect.Detection()
        assert history(stream) == in_one_go(world, at(96), own_domains=domains)


def test_judging_in_another_process_changes_nothing(stream, in_one_go, monkeypatch):
    expected, world = in_one_go(tangled(0)), tangled(0)
    world.store(stream)
    monkeypatch.setattr("eventdetect.news.batches.WORTH_A_PROCESS", 1)
    run(stream, FIRST, LAST)
    assert history(stream) == expected
