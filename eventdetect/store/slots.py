"""Which slots a stream is to detect, and how their collection went."""

from datetime import datetime

import sqlalchemy as sa

from eventdetect.slots import SLOT, between, day_of
from eventdetect.store.tables.inputs import queries, slots
from eventdetect.store.upsert import insert

NOT_COLLECTED = "no queries were collected or imported"


def extent(connection: sa.Connection, table: sa.Table, stream: str) -> tuple[datetime, datetime] | None:
    """The first and last slot of a stream's rows in a table."""
    # Two subqueries, because SQLite reads only a lone min or max from the index.
    ends = (sa.select(end(table.c.slot)).where(table.c.stream == stream) for end in (sa.func.min, sa.func.max))
    first, last = connection.execute(sa.select(*(end.scalar_subquery() for end in ends))).one()
    return (first, last) if first else None


def request(connection: sa.Connection, stream: str, first: datetime, last: datetime, timezone: str) -> None:
    """Widen the stream's range of slots to hold these. Hold `inputs.lock`.

    Slots that nobody has collected are complete if queries are stored for them, and missing if not.
    """
    if known := extent(connection, slots, stream):
        first, last = min(first, known[1] + SLOT), max(last, known[0] - SLOT)
    rows = [
        {"stream": stream, "slot": slot, "day": day_of(slot, timezone), "status": "missing", "reason": NOT_COLLECTED}
        for slot in between(first, last)
    ]
    if rows:
        connection.execute(insert(connection, slots).on_conflict_do_nothing(), rows)
    stored = sa.exists().where(queries.c.stream == stream, queries.c.slot == slots.c.slot)
    connection.execute(
        slots.update()
        .where(slots.c.stream == stream, slots.c.slot.between(first, last), slots.c.reason == NOT_COLLECTED, stored)
        .values(status="complete", reason=None)
    )


def ready_until(connection: sa.Connection, stream: str, now: datetime) -> datetime | None:
    """The last slot before the first that is still being collected, if there is one."""
    waiting = sa.select(sa.func.min(slots.c.slot)).where(
        slots.c.stream == stream, slots.c.status == "collecting", slots.c.deadline > now
    )
    slot: datetime | None = connection.scalar(waiting)
    return slot and slot - SLOT
