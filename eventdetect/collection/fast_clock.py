"""Taking back what a run under a fast clock left in the future.

A clock that is now slow makes real history look the same, so each step first checks that little is there.
"""

from datetime import datetime, timedelta

import sqlalchemy as sa

from eventdetect.collection import records
from eventdetect.collection.slots import OPEN, extent
from eventdetect.slots import PER_DAY, SLOT, between, slot_of
from eventdetect.store import pools
from eventdetect.store.tables.collection import polls, searches
from eventdetect.store.tables.inputs import COLLECTED, FOUND, slots

CLOCKS_DIFFER_BY = timedelta(minutes=5)
FEW_SLOTS = 3 * PER_DAY  # As many as one run can fetch.
BRIEFLY = timedelta(hours=1)


def put_right(connection: sa.Connection, stream: str, now: datetime) -> None:
    """Hold `inputs.lock`. The cursor follows at the next detection."""
    open_slot = slot_of(now)
    _forget_stray_polls(connection, stream, open_slot)
    # The open slot has a row of its own, and two machines' clocks may differ a little.
    too_soon = (slots.c.slot > open_slot) | ((slots.c.status != OPEN) & (slots.c.slot > now + CLOCKS_DIFFER_BY))
    if ahead := extent(connection, slots, stream, slots.c.slot >= open_slot, too_soon):
        with_queries = records.slots_with_queries(connection, stream, open_slot + SLOT, ahead.last)
        if len(with_queries) <= min(FEW_SLOTS, len(between(open_slot, ahead.last)) / 2):
            # Nothing is lost: a slot gets its status again when it ends.
            connection.execute(slots.delete().where(slots.c.stream == stream, slots.c.slot >= ahead.first))


def _forget_stray_polls(connection: sa.Connection, stream: str, open_slot: datetime) -> None:
    """Those of a brief visit to the future, whose trends would otherwise turn up again when that day comes."""
    polled = extent(connection, polls, stream)
    if not polled or not polled.first <= open_slot < polled.last:
        return
    future = (polls.c.stream == stream) & (polls.c.slot > open_slot)
    times = sa.select(sa.func.min(polls.c.polled_at), sa.func.max(polls.c.polled_at))
    first, last = connection.execute(times.where(future)).one()
    if first < open_slot + SLOT or last - first > BRIEFLY:
        return
    for pool in pools.ALL:
        pool.withdraw(connection, stream, lambda row: (row.slot > open_slot) & row.origin.in_([COLLECTED, FOUND]))
    for table in (polls, searches):
        connection.execute(table.delete().where(table.c.stream == stream, table.c.slot > open_slot))
