"""An editor's corrections: renaming, merging and hiding events, and undoing that."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime

import sqlalchemy as sa

from eventdetect.errors import EventDetectError
from eventdetect.formats import plain
from eventdetect.reading import reports
from eventdetect.reading.reports import Row
from eventdetect.store import aliases, corrections, event_rows, versions
from eventdetect.store.revising import revising
from eventdetect.store.tables import records
from eventdetect.workspace import Stream, Workspace

LONGEST_LABEL = 200


def rename(workspace: Workspace, event_id: str, label: str) -> Row:
    """Returns the event as it was, as do the others."""
    label = " ".join(plain(label).split())
    if not 0 < len(label) <= LONGEST_LABEL:
        raise EventDetectError(f"a label has from 1 to {LONGEST_LABEL} characters, not {len(label):,}")
    return _correct(workspace, _event(workspace, event_id), "rename", label)


def merge(workspace: Workspace, event_id: str, into_id: str) -> tuple[Row, Row]:
    """Fold an event into another, which keeps its id, label and headline."""
    event, into = _event(workspace, event_id), _event(workspace, into_id)
    if event == into:
        raise EventDetectError(f"{event_id} and {into_id} are one event already")
    if (event["stream"], event["kind"]) != (into["stream"], into["kind"]):
        where = (f"{one['event_id']} is in the {one['kind']} of stream {one['stream']}" for one in (event, into))
        raise EventDetectError(f"only events of one stream and kind can be merged: {', and '.join(where)}")
    return _correct(workspace, event, "merge", into["event_id"]), into


def hide(workspace: Workspace, event_id: str) -> Row:
    return _correct(workspace, _event(workspace, event_id), "hide")


def undo(workspace: Workspace, event_id: str | None, stream: str = "default") -> Row:
    """Take back the last correction of an event or, without one, of the stream. Returns that correction."""
    with workspace.database.read() as connection:
        made = _made_to(connection, event_id) if event_id else corrections.made(connection, stream)
    if not made:
        raise EventDetectError(f"{f'event {event_id}' if event_id else f'stream {stream}'} has no correction to undo")
    with _revising(workspace.stream(made[-1]["stream"]), made[-1]["kind"]) as connection:
        connection.execute(records.corrections.delete().filter_by(sequence=made[-1]["sequence"]))
    return made[-1]


def _made_to(connection: sa.Connection, event_id: str) -> list[Row]:
    """The corrections made under this very id or, if there are none, under any id that leads to the same event."""
    c, typed = records.corrections.c, plain(event_id).strip().lower()
    begun = sa.select(c.stream, c.event_id).where(c.event_id.startswith(typed, autoescape=True)).distinct()
    if len(typed) >= reports.SHORTEST_ID and len(named := connection.execute(begun).all()) == 1:
        return [row for row in corrections.made(connection, named[0].stream) if row["event_id"] == named[0].event_id]
    today = aliases.resolve(connection, typed)
    stream = connection.scalar(sa.select(records.uncorrected.c.stream).filter_by(event_id=today))
    if not stream:  # So it is not hidden, and can be looked up as any other.
        event = reports.event(connection, event_id)
        today, stream = event["event_id"], event["stream"]
    return [row for row in corrections.made(connection, stream) if row["event"] == today]


def _event(workspace: Workspace, event_id: str) -> Row:
    with workspace.database.read() as connection:
        return reports.event(connection, event_id)


def _correct(workspace: Workspace, event: Row, action: str, value: str | None = None) -> Row:
    with _revising(workspace.stream(event["stream"]), event["kind"]) as connection:
        reports.event(connection, event["event_id"])  # It may have been forgotten while we waited for the lock.
        correction = {name: event[name] for name in ("stream", "kind", "event_id")} | {"action": action, "value": value}
        (sequence,) = versions.reserve(connection, 1)
        connection.execute(
            records.corrections.insert().values(sequence=sequence, made_at=datetime.now(UTC), **correction)
        )
    return event


@contextmanager
def _revising(stream: Stream, kind: event_rows.Kind) -> Iterator[sa.Connection]:
    with (
        stream.database.write(event_rows.lock(stream.name, kind)) as connection,
        revising(connection, stream.name, stream.settings.language, kind),
    ):
        yield connection
