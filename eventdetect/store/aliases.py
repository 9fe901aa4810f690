"""Ids that outlive their events."""

from collections.abc import Collection, Mapping

import sqlalchemy as sa

from eventdetect.store.tables.columns import among
from eventdetect.store.tables.records import aliases
from eventdetect.store.upsert import upsert

LONGEST_CHAIN = 2  # The detector's merges are always one step, and an editor's merge may follow.


def resolve(connection: sa.Connection, event_id: str) -> str:
    """The id that stands for this one today."""
    return resolve_all(connection, [event_id])[event_id]


def resolve_all(connection: sa.Connection, ids: Collection[str]) -> dict[str, str]:
    today = {event_id: event_id for event_id in ids}
    for _ in range(LONGEST_CHAIN):
        found = connection.execute(aliases.select().where(among(aliases.c.id, set(today.values()))))
        successors = {alias.id: alias.event_id for alias in found}
        today = {old: successors.get(new, new) for old, new in today.items()}
    return today


def former(connection: sa.Connection, ids: Collection[str]) -> dict[str, str]:
    """These ids and all that lead to them, each with the one that it leads to."""
    today = {event_id: event_id for event_id in ids}
    for _ in range(LONGEST_CHAIN):
        found = connection.execute(aliases.select().where(among(aliases.c.event_id, today))).all()
        today |= {alias.id: today[alias.event_id] for alias in found}
    return today


def record(connection: sa.Connection, successors: Mapping[str, str], standing: Collection[str]) -> None:
    """Point superseded ids at their successors. Ids in `standing` name events, so they stop being aliases."""
    if standing:
        connection.execute(aliases.delete().where(among(aliases.c.id, standing)))
    if successors:
        forward = aliases.update().where(aliases.c.event_id == sa.bindparam("old")).values(event_id=sa.bindparam("new"))
        connection.execute(forward, [{"old": old, "new": new} for old, new in successors.items()])
        upsert(connection, aliases, [{"id": old, "event_id": new} for old, new in successors.items()])
