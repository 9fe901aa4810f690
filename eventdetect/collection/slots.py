"""Which slots a stream is to detect, and how their collection went."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from eventdetect.slots import SLOT, between, day_of
from eventdetect.store import versions, withdrawing
from eventdetect.store.tables.collection import polls
from eventdetect.store.tables.inputs import queries, slots
from eventdetect.store.tables.records import facts
from eventdetect.store.upsert import insert, upsert

NOT_COLLECTED = "no queries were collected or imported"
MISSING = {"status": "missing", "reason": NOT_COLLECTED}
OPEN = "open"  # The status of a slot that is detected provisionally, and not yet requested.


class Extent(NamedTuple):
    first: datetime
    last: datetime


def requested(connection: sa.Connection, stream: str) -> Extent | None:
    return extent(connection, slots, stream, slots.c.status != OPEN)


def with_queries(connection: sa.Connection, stream: str) -> Extent | None:
    return extent(connection, queries, stream)


def polled(connection: sa.Connection, stream: str) -> Extent | None:
    return extent(connection, polls, stream)


def extent(connection: sa.Connection, table: sa.Table, stream: str, *where: sa.ColumnElement[bool]) -> Extent | None:
    """The first and last slot of a stream's rows in a table."""
    # A subquery for each end, so that each is one step in the index.
    rows = sa.select(table.c.slot).where(table.c.stream == stream, *where).limit(1)
    ends = (rows.order_by(table.c.slot), rows.order_by(table.c.slot.desc()))
    first, last = connection.execute(sa.select(*(end.scalar_subquery() for end in ends))).one()
    return Extent(first, last) if first else None


def request(connection: sa.Connection, stream: str, first: datetime, last: datetime, timezone: str) -> None:
    """Widen the stream's range of slots to hold these. Hold `inputs.lock`.

    Slots that nobody has collected are complete if queries are stored for them, and missing if not.
    """
    if known := requested(connection, stream):
        first, last = min(first, known.last + SLOT), max(last, known.first - SLOT)
    if rows := _rows(stream, first, last, timezone, MISSING):
        statement = insert(connection, slots).on_conflict_do_update(
            index_elements=list(slots.primary_key), set_=MISSING, where=slots.c.status == OPEN
        )
        connection.execute(statement, rows)
    stored = sa.exists().where(queries.c.stream == stream, queries.c.slot == slots.c.slot)
    uncollected = slots.c.reason == NOT_COLLECTED
    connection.execute(
        slots.update()
        .where(slots.c.stream == stream, slots.c.slot.between(first, last), slots.c.status == "missing", stored)
        .values(
            status=sa.case((uncollected, "complete"), else_="partial"),
            reason=sa.case((uncollected, None), else_=slots.c.reason),
        )
    )
    _set_timezone(connection, stream, timezone)


def mark_open(connection: sa.Connection, stream: str, first: datetime, last: datetime, timezone: str) -> None:
    """Give slots their days before they are requested, so that provisional events have days. Hold `inputs.lock`."""
    if rows := _rows(stream, first, last, timezone, {"status": OPEN}):
        connection.execute(insert(connection, slots).on_conflict_do_nothing(), rows)
    _set_timezone(connection, stream, timezone)


@contextmanager
def refitting(connection: sa.Connection, stream: str) -> Iterator[None]:
    """Afterwards, the stream's searches and slots are those of the queries that the block has left."""
    listed = sa.select(queries.c.slot).where(queries.c.stream == stream).distinct()
    before = set(connection.scalars(listed))
    yield
    after = set(connection.scalars(listed))
    withdrawing.drop_unwanted_searches(connection, stream)
    if emptied := before - after:
        _vacate(connection, stream, emptied)


def _vacate(connection: sa.Connection, stream: str, emptied: Collection[datetime]) -> None:
    """These slots have lost their queries: at either end the range shrinks, and within it they are missing."""
    ends = [end for left in (with_queries(connection, stream), polled(connection, stream)) for end in left or ()]
    remove = slots.delete().where(slots.c.stream == stream)
    if not ends:
        connection.execute(remove)
        return
    if min(emptied) < min(ends):
        connection.execute(remove.where(slots.c.slot < min(ends)))
    if max(emptied) > max(ends):
        connection.execute(remove.where(slots.c.slot > max(ends)))
    within = read(connection, stream, min(emptied), max(emptied))
    settled = (row.slot for row in within if row.slot in emptied and row.status in ("complete", "partial"))
    update(connection, stream, dict.fromkeys(settled, MISSING))


def _rows(stream: str, first: datetime, last: datetime, timezone: str, state: dict[str, str]) -> list[dict[str, Any]]:
    return [{"stream": stream, "slot": slot, "day": day_of(slot, timezone), **state} for slot in between(first, last)]


def _set_timezone(connection: sa.Connection, stream: str, timezone: str) -> None:
    """Reports group slots by local day, so a change of zone moves every slot to its new day."""
    fact = f"timezone of {stream}"
    before = connection.scalar(sa.select(facts.c.value).where(facts.c.name == fact))
    if before == timezone:
        return
    upsert(connection, facts, [{"name": fact, "value": timezone}])
    if before and (known := extent(connection, slots, stream)):
        update(connection, stream, {slot: {"day": day_of(slot, timezone)} for slot in between(*known)})
        versions.touch_all(connection, stream)


def read(connection: sa.Connection, stream: str, first: datetime, last: datetime) -> Sequence[sa.Row[Any]]:
    chosen = slots.select().where(slots.c.stream == stream, slots.c.slot.between(first, last))
    return connection.execute(chosen.order_by(slots.c.slot)).all()


def update(connection: sa.Connection, stream: str, values: Mapping[datetime, Mapping[str, object]]) -> None:
    if values:
        statement = slots.update().where(slots.c.stream == stream, slots.c.slot == sa.bindparam("which"))
        connection.execute(statement, [{"which": slot, **row} for slot, row in values.items()])


def first_overdue(connection: sa.Connection, stream: str, now: datetime) -> datetime | None:
    """The first slot that was left as being collected, by a job that never finished."""
    earliest = sa.select(sa.func.min(slots.c.slot)).where(slots.c.stream == stream, slots.c.status == "collecting")
    slot: datetime | None = connection.scalar(earliest.where(slots.c.deadline <= now))
    return slot


def ready_until(connection: sa.Connection, stream: str, now: datetime) -> datetime | None:
    """The last slot before the first that is still being collected, if there is one."""
    waiting = sa.select(sa.func.min(slots.c.slot)).where(
        slots.c.stream == stream, slots.c.status == "collecting", slots.c.deadline > now
    )
    slot: datetime | None = connection.scalar(waiting)
    return slot and slot - SLOT


def count_by_status(connection: sa.Connection, stream: str) -> dict[str, int]:
    counted = sa.select(slots.c.status, sa.func.count()).where(slots.c.stream == stream).group_by(slots.c.status)
    return dict(sorted(connection.execute(counted)))
