"""A stream's history of news events: its cursor, whether it is stale, and winding it back."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa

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


def lock(stream: str) -> str:
    """The lock that keeps a stream's slots in order."""
    return f"history {stream}"


def cursor(connection: sa.Connection, stream: str) -> sa.Row[Any] | None:
    """The stream's row of `streams`, if any slot has been detected."""
    return connection.execute(streams.select().where(streams.c.stream == stream)).one_or_none()


def stale_from(connection: sa.Connection, stream: str) -> datetime | None:
    """The first slot behind the cursor that has input which the history does not reflect."""
    behind = changes.join(streams, (streams.c.stream == changes.c.stream) & (changes.c.slot <= streams.c.last_slot))
    earliest = sa.select(sa.func.min(changes.c.slot)).select_from(behind).where(changes.c.stream == stream)
    slot: datetime | None = connection.scalar(earliest)
    return slot


def take_changes(connection: sa.Connection, stream: str) -> datetime | None:
    """The earliest slot with new input. Marks that commit after this stay for the next call."""
    taken = connection.scalars(changes.delete().where(changes.c.stream == stream).returning(changes.c.slot))
    return min(taken, default=None)


def checkpoint_before(connection: sa.Connection, stream: str, slot: datetime) -> sa.Row[Any] | None:
    earlier = checkpoints.select().where(checkpoints.c.stream == stream, checkpoints.c.slot < slot)
    return connection.execute(earlier.order_by(checkpoints.c.slot.desc()).limit(1)).one_or_none()


def placements(connection: sa.Connection, stream: str, after: datetime) -> dict[tuple[datetime, str], str]:
    """The event of each sighting after a slot."""
    placed = sa.select(profiles.c.slot, profiles.c.query_key, profiles.c.event_id).where(
        profiles.c.stream == stream, profiles.c.slot > after, profiles.c.event_id.is_not(None)
    )
    return {(slot, key): event_id for slot, key, event_id in connection.execute(placed)}


def event_ids(connection: sa.Connection, stream: str) -> set[str]:
    return set(connection.scalars(sa.select(events.c.id).where(events.c.stream == stream)))


def rewind(connection: sa.Connection, stream: str, slot: datetime, live_ids: list[str]) -> None:
    """Forget all that came after a slot. The events that were live then must be written again."""
    delete_events(connection, (events.c.stream == stream) & (events.c.first_slot > slot))
    for table in (profiles, checkpoints):
        connection.execute(table.delete().where(table.c.stream == stream, table.c.slot > slot))
    connection.execute(
        profiles.update().where(among(profiles.c.event_id, live_ids)).values(event_id=profiles.c.assigned_id)
    )


def delete_events(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    for table in (event_queries, event_documents, event_keywords):
        connection.execute(table.delete().where(table.c.event_id.in_(sa.select(events.c.id).where(which))))
    connection.execute(events.delete().where(which))


def move_sightings(connection: sa.Connection, successors: dict[str, str]) -> None:
    if successors:
        move = profiles.update().where(profiles.c.event_id == sa.bindparam("old")).values(event_id=sa.bindparam("new"))
        connection.execute(move, [{"old": old, "new": new} for old, new in successors.items()])
