"""Corrections and the change feed."""

import json
import random
from datetime import date, timedelta

import pytest

from eventdetect.collection import inputs
from eventdetect.errors import EventDetectError
from eventdetect.news import detect, forgetting
from eventdetect.operations import edit
from eventdetect.reading import changes, exports, reports
from eventdetect.slots import last_ended
from eventdetect.store import corrections, event_rows, views
from eventdetect.store.tables import inputs as tables
from eventdetect.store.tables import metadata
from eventdetect.workspace import Workspace
from tests.clicks.logs import Log
from tests.news.test_promises import FIRST, in_one_go, part  # noqa: F401
from tests.news.world import World, at, export, history, run, tangled


@pytest.fixture
def workspace(stream):
    opened = Workspace()
    opened.database = stream.database
    return opened


class Copy:
    """A consumer of the feed, which may stop at any line."""

    def __init__(self, stream):
        self.stream, self.cursor, self.events, self.seen = stream, 0, {}, set()

    def read(self, most=None):
        for change in list(changes.since(self.stream, self.cursor))[:most]:
            self.cursor = change["cursor"]
            self.seen.add(change["change"])
            if change["event"]:
                self.events[change["id"]] = change["event"]
            else:
                self.events.pop(change["id"], None)

    def check(self):
        self.read()
        with self.stream.database.read() as connection:
            exported = [event for read in exports.READERS.values() for event in read(connection, self.stream.name)]
        assert self.events.keys() == {event["id"] for event in exported}
        for event in exported:
            assert self.events[event["id"]] == event


def forget(stream, since, *deletions):
    with stream.database.write(inputs.lock(stream.name)) as connection:
        for deletion in deletions:
            connection.execute(deletion)
        forgetting.rebuild(connection, stream, since)


def forget_query(stream, query):
    forget(stream, None, tables.queries.delete().filter_by(query=query))


def correct_at_random(workspace, events, chance):
    one, other = (event["id"] for event in chance.sample(events, 2))
    match chance.choice(["rename", "merge", "merge", "hide", "undo"]):
        case "rename":
            edit.rename(workspace, one, f"Name {chance.random()}")
        case "merge":
            edit.merge(workspace, one, other)
        case "hide":
            edit.hide(workspace, one)
        case "undo":
            edit.rename(workspace, one, "For a moment")
            edit.undo(workspace, None)


def undo_all(workspace):
    with workspace.database.read() as connection:
        made = corrections.made(connection, "default")
    for _ in made:
        edit.undo(workspace, None)


def all_text(stream):
    with stream.database.read() as connection:
        results = [table for name, table in metadata.tables.items() if name != "documents"]
        return repr([connection.execute(table.select()).all() for table in results]).lower()


@pytest.mark.parametrize("seed", [0])
def test_a_copy_fed_by_the_changes_equals_the_export(stream, workspace, in_one_go, seed):  # noqa: F811
    world, chance, copy, lagging = tangled(seed, days=16), random.Random(seed), Copy(stream), Copy(stream)
    settings = {"news": {"archive_days": 2}}
    stream = workspace.stream(**settings)
    for hour in [30, 43, 44, 49, 53, 58, 110, 111.5, 200, 202, 330]:
        now = at(hour)
        # What is held back comes later, and makes history stale.
        part(world, lambda time, now=now: time <= now and chance.random() < 0.97).store(stream)
        run(stream, FIRST, last_ended(now), now=now)
        copy.check()
        detect.detect_open(stream, now=now)
        copy.check()
        if len(copy.events) > 3:
            correct_at_random(workspace, list(copy.events.values()), chance)
            copy.check()
        if hour == 110:
            forget_query(stream, chance.choice(list(copy.events.values()))["sightings"][0]["query"])
            copy.check()
        lagging.read(most=chance.randrange(4))
    world.store(stream)
    run(stream, FIRST, at(16 * 24))
    copy.check()
    undo_all(workspace)
    detect.archive(stream)
    copy.check()
    assert history(stream) == in_one_go(world, at(16 * 24), **settings)

    forget(stream, None, *(table.delete().where(table.c.slot > at(100)) for table in (tables.queries, tables.slots)))
    copy.check()
    lagging.check()
    forget(stream, None, tables.queries.delete(), tables.slots.delete())
    copy.check()
    assert copy.events == {} and copy.seen == {"added", "changed", "merged", "removed"}


def test_a_copy_of_click_events_equals_the_export(stream, workspace, cli, tmp_path):
    log, copy, chance = Log(count=61), Copy(stream), random.Random(1)
    for day, query in enumerate(["eclipse", "kettle recall", "flood map", "marathon"]):
        log.burst(query, date(2024, 3, 10 + 4 * day), [20, 10], f"https://news.example/{day}")
    log.burst("easter eggs", date(2024, 3, 28), [5, 9, 14, 20, 30, 12]).burst("tax day", date(2024, 4, 15), [25])
    for month in 3, 4:
        cli("import", "clicks", log.csv(tmp_path / f"{month}.csv", lambda day, month=month: day.month == month))
        cli("eco")
        copy.check()
        ids = {event["label"]: id for id, event in copy.events.items()}
        if month == 3:
            users = sum(copy.events[ids[label]]["users"] for label in ("eclipse", "marathon"))
            edit.merge(workspace, ids["marathon"], ids["eclipse"])
            edit.rename(workspace, ids["easter eggs"], "Easter")
            edit.hide(workspace, ids["flood map"])
            copy.check()
    assert ids.keys() == {"eclipse", "kettle recall", "Easter", "tax day"}
    merged = copy.events[ids["eclipse"]]
    assert (merged["users"], merged["end"].day, len(merged["pages"])) == (users, 23, 2)
    correct_at_random(workspace, list(copy.events.values()), chance)
    copy.check()
    cli("forget", "--file", tmp_path / "4.csv", "--yes")
    copy.check()
    cli("forget", "--everything", "--yes")
    copy.check()
    assert copy.events == {} and "easter" not in all_text(stream)


@pytest.fixture
def stories(stream):
    """Three events, by label."""
    world = World()
    for hour, name in (0, "Zorb"), (6, "Quill"), (30, "Marn"):
        world.story(hour, name)
    return {event["label"]: event["id"] for event in world.events(stream)}


def test_corrections_show_in_every_view_and_outlast_a_rebuild(stream, workspace, stories):
    before = history(stream)
    edit.merge(workspace, stories["Quill"], stories["Zorb"])
    edit.rename(workspace, stories["Quill"], "The  Zorb\naffair")
    edit.hide(workspace, stories["Marn"])
    corrected = history(stream)
    detect.detect(stream, redo=True)
    assert history(stream) == corrected

    (event,) = export(stream)
    assert (event["id"], event["label"], len(event["sightings"])) == (stories["Zorb"], "The Zorb affair", 16)
    assert [query["query"] for query in event["queries"]] == ["Zorb", "Quill"]
    with stream.database.read() as connection:
        for name in views.catalogue().keys() - {"change_feed"}:
            for row in reports.read(connection, name, reports.Scope()):
                assert row.get("event_id") in (None, stories["Zorb"]), name
                assert row.get("label") in (None, "The Zorb affair"), name
        assert reports.event(connection, stories["Quill"])["event_id"] == stories["Zorb"]
        with pytest.raises(EventDetectError, match="hidden by an editor"):
            reports.event(connection, stories["Marn"])

    for name in "Marn", "Quill", "Zorb":
        edit.undo(workspace, stories[name][:8])
    assert history(stream) == before


def test_forgetting_leaves_no_text_of_corrected_events(stream, workspace, stories):
    edit.rename(workspace, stories["Marn"], "Secret")
    edit.hide(workspace, stories["Marn"])
    edit.merge(workspace, stories["Quill"], stories["Zorb"])
    forget(stream, None, tables.queries.delete().where(tables.queries.c.query.in_(["Marn", "Quill"])))
    assert not [word for word in ("marn", "quill", "secret") if word in all_text(stream)]
    with stream.database.read() as connection, pytest.raises(EventDetectError, match="was removed"):
        reports.event(connection, stories["Marn"])


def test_expired_documents_leave_events_readable_and_history_the_same(stream, workspace):
    world, copy = tangled(1, days=30), Copy(stream)
    stream = workspace.stream(news={"lookback_days": 3, "archive_days": 2})
    before = world.events(stream)
    copy.read()
    with stream.database.write(event_rows.lock(stream.name, "news")) as connection:
        assert forgetting.expire_documents(connection, stream, at(24 * 24)) > 50
        sealed = forgetting.sealed_until(connection, stream.name)
    copy.check()
    after = export(stream)
    assert [event | {"documents": []} for event in after] == [event | {"documents": []} for event in before] != after
    assert f"from {sealed + timedelta(hours=3):%Y-%m-%d %H:%M}" in detect.detect(stream, redo=True).rebuilt
    assert export(stream) == after

    with pytest.MonkeyPatch.context() as later:
        later.setattr("eventdetect.news.online.VERSION", "another")
        detect.detect(stream)
    copy.check()
    assert all(event["end"].isoformat() == event["sightings"][-1]["slot"] for event in copy.events.values())
    assert {event["id"] for event in before if event["end"] <= sealed} <= copy.events.keys()


def test_the_commands(cli):
    world, stream = World(), Workspace().stream()
    world.story(0, "Zorb")
    world.story(72, "Quill")
    zorb, quill = (event["id"] for event in world.events(stream))

    def lines(*arguments):
        return [json.loads(line) for line in cli(*arguments).stdout.splitlines()]

    added = lines("changes")
    assert sorted((line["event"] for line in added), key=lambda event: event["start"]) == lines("export", "news")
    assert [event["id"] for event in lines("export", "news", "--from", "2024-05-03")] == [quill]
    assert lines("export", "news", "--to", "2024-05-01") == lines("export", "news")[:1]
    assert "is after" in cli("export", "news", "--from", "2024-05-03", "--to", "2024-05-01", fails=True).stderr

    assert f'Merged "Quill" ({quill}) into "Zorb"' in cli("edit", "merge", quill, zorb).stdout
    later = lines("changes", "--since", added[-1]["cursor"])
    assert [(line["change"], line["id"], line["successor"]) for line in later] == [
        ("changed", zorb, None),
        ("merged", quill, zorb),
    ]
    assert lines("changes", "--since", later[-1]["cursor"]) == []
    assert "restored from a backup" in cli("changes", "--since", 999, fails=True).stderr
    assert "one event already" in cli("edit", "merge", quill, zorb, fails=True).stderr
    assert "from 1 to 200 characters" in cli("edit", "rename", zorb, " ", fails=True).stderr
    assert "there is no event" in cli("edit", "hide", "nothing", fails=True).stderr
    assert "merge" in cli("edit", "list").stdout
    cli("edit", "undo")
    assert "no correction to undo" in cli("edit", "undo", zorb, fails=True).stderr

    before = history(stream)
    assert "This was a trial" in cli("backfill", "--preset", "paper-news").stdout
    assert history(stream) == before and not detect.detect(stream).rebuilt
