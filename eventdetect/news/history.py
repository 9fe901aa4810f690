"""A stream's history of news events: its cursor, whether it is stale, and winding it back."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from eventdetect.store import aliases, event_rows
from eventdetect.store.tables.columns import among
from eventdetect.store.tables.inputs import changes
from eventdetect.store.tables.news import (
    checkpoints,
    event_documents,
    event_keywords,
    event_queries,
    events,
    profiles,
    streams,
)

Placements = dict[tuple[datetime, str], str]  # The event of each sighting, by slot and query.


def lock(stream: str) -> str:
    """The lock that keeps a stream's slots in order."""
    return event_rows.lock(stream, "news")


def cursor(connection: sa.Connection, stream: str) -> sa.Row[Any] | None:
    """The stream's row of `streams`, if any slot has been detected."""
    return connection.execute(streams.select().where(streams.c.stream == stream)).one_or_none()


def stale_from(connection: sa.Connection, stream: str) -> datetime | None:
    """The first slot behind the cursor that has input which the history does not reflect."""
    behind = changes.join(streams, (streams.c.stream == changes.c.stream) & (changes.c.slot <= streams.c.last_slot))
    earliest = sa.select(sa.func.min(changes.c.slot)).select_from(behind).where(changes.c.stream == stream)
    slot: datetime | None = connection.scalar(earliest)
    return slot


def take_changes(
    connection: sa.Connection, stream: str, after: datetime | None = None, until: datetime | None = None
) -> datetime | None:
    """The earliest slot with new input, within these bounds. Marks that commit after this stay for the next call."""
    bounds = [changes.c.slot > after if after else sa.true(), changes.c.slot <= until if until else sa.true()]
    marks = connection.execute(changes.select().where(changes.c.stream == stream, *bounds)).all()
    connection.execute(changes.delete().where(among(changes.c.id, [mark.id for mark in marks])))
    return min((mark.slot for mark in marks), default=None)


def seal(connection: sa.Connection, stream: str, slot: datetime | None) -> None:
    connection.execute(streams.update().filter_by(stream=stream).values(sealed_slot=slot))


def placements(connection: sa.Connection, stream: str, after: datetime) -> Placements:
    later = sa.select(profiles.c.slot, profiles.c.query_key, profiles.c.event_id).where(
        profiles.c.stream == stream, profiles.c.slot > after
    )
    return {(slot, key): event_id for slot, key, event_id in connection.execute(later) if event_id}


def merged_away(connection: sa.Connection, live_ids: Collection[str]) -> set[str]:
    """Of the events that were live at a checkpoint, those that have been merged since, and what they went into."""
    gone = set(live_ids) - event_rows.standing(connection, "news", live_ids)
    return gone | set(aliases.resolve_all(connection, gone).values())


def rewind(connection: sa.Connection, stream: str, slot: datetime, live_ids: Collection[str]) -> None:
    """Forget all that came after a slot. The events that were live then and changed since must be written again."""
    delete_events(connection, (events.c.stream == stream) & (events.c.first_slot > slot))
    for table in (profiles, checkpoints):
        connection.execute(table.delete().where(table.c.stream == stream, table.c.slot > slot))
    connection.execute(
        profiles.update().where(among(profiles.c.event_id, live_ids)).values(event_id=profiles.c.assigned_id)
    )
    # What a detector of another version began before a seal is not carried on, so it ends there.
    cut_short = (events.c.stream == stream) & (events.c.last_slot > slot) & ~among(events.c.id, live_ids)
    peak = sa.case((events.c.peak_slot > slot, events.c.first_slot), else_=events.c.peak_slot)
    connection.execute(events.update().where(cut_short).values(last_slot=slot, peak_slot=peak, status="archived"))


def delete_events(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    for table in (event_queries, event_documents, event_keywords):
        connection.execute(table.delete().where(table.c.event_id.in_(sa.select(events.c.id).where(which))))
    connection.execute(events.delete().where(which))


def move_sightings(connection: sa.Connection, successors: dict[str, str]) -> None:
    if successors:
        move = profiles.update().where(profiles.c.event_id == sa.bindparam("old")).values(event_id=sa.bindparam("new"))
        connection.execute(move, [{"old": old, "new": new} for old, new in successors.items()])
