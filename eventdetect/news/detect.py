"""Turning a stream's stored inputs into news events."""

from datetime import UTC, datetime

import sqlalchemy as sa

from eventdetect.collection import inputs, slots
from eventdetect.news import history
from eventdetect.news.batches import BATCH_SLOTS
from eventdetect.news.cursor import Cursor, Detection
from eventdetect.news.online.assignment import closing_slot
from eventdetect.news.shaping import shaping_settings
from eventdetect.progress import Progress, silent
from eventdetect.slots import number
from eventdetect.store.tables.columns import among
from eventdetect.store.tables.news import checkpoints, events
from eventdetect.workspace import Stream

__all__ = ["Detection", "archive", "detect", "request"]


def request(stream: Stream, first: datetime, last: datetime) -> None:
    """Ask for these slots to be detected."""
    with stream.database.write(inputs.lock(stream.name)) as connection:
        slots.request(connection, stream.name, first, last, stream.settings.timezone)


def detect(
    stream: Stream,
    *,
    redo: bool = False,
    rebuild: bool = True,
    then_archive: bool = True,
    now: datetime | None = None,
    progress: Progress = silent,
) -> Detection:
    """Detect every requested slot that is ready, in order, after rebuilding whatever history is stale.

    With `rebuild=False` a stale stream is left as it is, for a later call to rebuild once.
    """
    cursor = Cursor(stream, now or datetime.now(UTC), progress)
    moved = True
    while moved:
        with stream.database.write(history.lock(stream.name)) as connection:
            moved = cursor.step(connection, redo, rebuild)
        redo = False
    if then_archive:
        archive(stream)
    return cursor.done


def archive(stream: Stream) -> int:
    """Mark the events that the cursor has left behind, drop spare checkpoints, and return how many were marked."""
    with stream.database.write(history.lock(stream.name)) as connection:
        cursor = history.cursor(connection, stream.name)
        if not cursor or cursor.settings != shaping_settings(stream):
            return 0
        passed = (checkpoints.c.stream == stream.name) & (checkpoints.c.slot < cursor.last_slot)
        taken = connection.scalars(sa.select(checkpoints.c.slot).where(passed))
        spare = [slot for slot in taken if number(slot) % BATCH_SLOTS]
        connection.execute(checkpoints.delete().where(passed, checkpoints.c.slot.in_(spare)))
        active = sa.select(events.c.id, events.c.first_slot, events.c.last_slot)
        closed = [
            id
            for id, first, last in connection.execute(active.filter_by(stream=stream.name, status="active"))
            if closing_slot(number(first), number(last), stream.settings.news) <= number(cursor.last_slot)
        ]
        connection.execute(events.update().where(among(events.c.id, closed)).values(status="archived"))
        return len(closed)
