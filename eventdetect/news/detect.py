"""Turning a stream's stored inputs into news events."""

from datetime import UTC, datetime

import sqlalchemy as sa

from eventdetect.collection import inputs, slots
from eventdetect.garbage import seldom_collected
from eventdetect.news import checkpoints, history, own_domains
from eventdetect.news.cursor import PROVISIONAL_SLOTS, Cursor, Detection
from eventdetect.news.online.assignment import closing_slot
from eventdetect.news.shaping import changed_settings
from eventdetect.progress import Progress, silent
from eventdetect.slots import SLOT, number, slot_of
from eventdetect.store.revising import revising
from eventdetect.store.tables.columns import among
from eventdetect.store.tables.inputs import queries
from eventdetect.store.tables.news import events
from eventdetect.workspace import Stream

__all__ = ["Detection", "archive", "detect", "detect_open", "request"]


def request(stream: Stream, first: datetime, last: datetime) -> None:
    """Ask for these slots to be detected."""
    with stream.database.write(inputs.lock(stream.name)) as connection:
        slots.request(connection, stream.name, first, last, stream.settings.timezone)


@seldom_collected()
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
    own_domains.recount(stream)
    if then_archive:
        archive(stream)
    return cursor.done


@seldom_collected()
def detect_open(stream: Stream, *, now: datetime | None = None) -> Detection:
    """Detect the slot that is being polled, and any that wait to be settled. `detect` later replaces the result."""
    now = now or datetime.now(UTC)
    open_slot = slot_of(now)
    with stream.database.write(inputs.lock(stream.name)) as connection:
        recent = queries.c.slot.between(open_slot - (PROVISIONAL_SLOTS - 1) * SLOT, open_slot)
        if not (polled := slots.extent(connection, queries, stream.name, recent)):
            return Detection()
        slots.mark_open(connection, stream.name, polled.first, polled.last, stream.settings.timezone)
    cursor = Cursor(stream, now, silent)
    with stream.database.write(history.lock(stream.name)) as connection:
        cursor.look_ahead(connection, polled.last)
    return cursor.done


def archive(stream: Stream) -> int:
    """Mark the events that the cursor has left behind, drop spare checkpoints, and return how many were marked."""
    with stream.database.write(history.lock(stream.name)) as connection:
        return archive_within(connection, stream)


def archive_within(connection: sa.Connection, stream: Stream) -> int:
    """As `archive`, in a transaction that holds `history.lock`."""
    cursor = history.cursor(connection, stream.name)
    if not cursor or changed_settings(stream, cursor.settings):
        return 0
    passed = checkpoints.taken(connection, stream.name, cursor.last_slot)
    checkpoints.drop(connection, stream.name, [slot for slot in passed if not checkpoints.ends_a_batch(slot)])
    if not (closing := _closing(connection, stream, cursor.last_slot)):
        return 0
    with revising(connection, stream.name, stream.settings.language, "news", min(closing.values())) as revision:
        closed = _closing(connection, stream, cursor.last_slot)  # Again, as each event is without its corrections.
        connection.execute(events.update().where(among(events.c.id, closed)).values(status="archived"))
        revision.archived.update(closed)
    return len(closed)


def _closing(connection: sa.Connection, stream: Stream, cursor: datetime) -> dict[str, datetime]:
    """The last slot of each event that is marked as active and no longer is."""
    active = sa.select(events.c.id, events.c.first_slot, events.c.last_slot)
    return {
        id: last
        for id, first, last in connection.execute(active.filter_by(stream=stream.name, status="active"))
        if closing_slot(number(first), number(last), stream.settings.news) <= number(cursor)
    }
