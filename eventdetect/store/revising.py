"""The frame around every write of events, which keeps corrections, the search index and the change feed in step."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

import sqlalchemy as sa

from eventdetect.slots import between
from eventdetect.store import corrections, search_index, versions
from eventdetect.store.event_rows import EVENTS, Kind
from eventdetect.store.tables.columns import among
from eventdetect.store.tables.inputs import slots
from eventdetect.store.tables.news import events, profiles


@dataclass
class Revision:
    """What the writer changed. Events that appear or disappear are noticed without being named."""

    written: set[str] = field(default_factory=set)
    archived: set[str] = field(default_factory=set)  # Only their status changed, so they need no new search terms.
    slots: set[datetime] = field(default_factory=set)  # Those whose sightings were written or changed hands.


@contextmanager
def revising(
    connection: sa.Connection, stream: str, language: str, kind: Kind, since: datetime | None = None
) -> Iterator[Revision]:
    """Inside, the tables hold the detector's own rows, free of corrections. Hold `event_rows.lock`.

    A writer of news that leaves alone all events which ended before some slot gives it as `since`.
    """
    before = _periods(connection, stream, kind, since)
    lifted = corrections.lift(connection, stream, kind, since)
    revision = Revision()
    yield revision
    applied = corrections.apply(connection, stream, kind)
    after = _periods(connection, stream, kind, since)

    regrouped = before.keys() ^ after.keys()
    for id, outcome in [*lifted.items(), *applied.items()]:
        if lifted.get(id) != applied.get(id):
            regrouped.update(outcome.members)
        elif not revision.written.isdisjoint(outcome.members):
            revision.written.add(id)
        elif not revision.archived.isdisjoint(outcome.members):
            revision.archived.add(id)
    changed = revision.written | regrouped
    if changed:
        search_index.write(connection, stream, language, kind, changed)
    if kind == "news":
        periods = [known[id] for known in (before, after) for id in regrouped if id in known]
        revision.slots.update(slot for period in set(periods) for slot in between(*period))
        changed |= _sharing_a_day(connection, stream, revision.slots)
    versions.record(connection, stream, kind, changed | revision.archived)


def _periods(
    connection: sa.Connection, stream: str, kind: Kind, since: datetime | None
) -> dict[str, tuple[datetime, datetime]]:
    c = EVENTS[kind].c
    ends = (c.first_slot, c.last_slot) if kind == "news" else (c.first_day, c.last_day)
    chosen = sa.select(c.id, *ends).where(c.stream == stream, events.c.last_slot >= since if since else sa.true())
    return {id: (first, last) for id, first, last in connection.execute(chosen)}


def _sharing_a_day(connection: sa.Connection, stream: str, touched: set[datetime]) -> set[str]:
    """An event's place on a day moves when another event of that day grows, comes or goes."""
    if not touched:
        return set()
    own = sa.select(slots.c.slot, slots.c.day).where(slots.c.stream == stream)
    days = dict(connection.execute(own.where(slots.c.slot.between(min(touched), max(touched)))).all())
    chosen = own.where(among(slots.c.day, {day for slot, day in days.items() if slot in touched}))
    seen = sa.select(profiles.c.event_id).where(
        profiles.c.stream == stream, profiles.c.slot.in_(chosen.with_only_columns(slots.c.slot))
    )
    return set(filter(None, connection.scalars(seen)))
