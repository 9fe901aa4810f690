"""Ids that outlive their events."""

from collections.abc import Collection, Mapping

import sqlalchemy as sa

from eventdetect.store.tables.records import aliases
from eventdetect.store.upsert import upsert


def resolve(connection: sa.Connection, event_id: str) -> str:
    """The id that stands for this one today."""
    return connection.scalar(sa.select(aliases.c.event_id).where(aliases.c.id == event_id)) or event_id


def record(connection: sa.Connection, successors: Mapping[str, str], standing: Collection[str]) -> None:
    """Point superseded ids at their successors. Ids in `standing` name events, so they stop being aliases."""
    if standing:
        connection.execute(aliases.delete().where(aliases.c.id == sa.bindparam("old")), [{"old": i} for i in standing])
    if successors:
        forward = aliases.update().where(aliases.c.event_id == sa.bindparam("old")).values(event_id=sa.bindparam("new"))
        connection.execute(forward, [{"old": old, "new": new} for old, new in successors.items()])
        upsert(connection, aliases, [{"id": old, "event_id": new} for old, new in successors.items()])
