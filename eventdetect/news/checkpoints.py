"""The detector's memory at the cursor and at the end of each batch, from which it resumes or rebuilds."""

from datetime import datetime

import msgspec
import pyarrow as pa
import sqlalchemy as sa

from eventdetect.news.batches import BATCH_SLOTS
from eventdetect.news.online.assignment import LiveEvents
from eventdetect.news.online.events import Event
from eventdetect.slots import number
from eventdetect.store.tables.news import checkpoints
from eventdetect.store.upsert import upsert
from eventdetect.workspace import Stream


def save(connection: sa.Connection, stream: str, slot: datetime, live: LiveEvents) -> None:
    state = pa.compress(msgspec.msgpack.encode(list(live.events.values())), "zstd", asbytes=True)
    upsert(connection, checkpoints, [{"stream": stream, "slot": slot, "state": state}])


def load(connection: sa.Connection, stream: Stream, slot: datetime) -> LiveEvents:
    """The events that were live after a slot. None were, if it has no checkpoint."""
    state = connection.scalar(sa.select(checkpoints.c.state).filter_by(stream=stream.name, slot=slot))
    unpacked = pa.input_stream(pa.py_buffer(state), "zstd").read() if state else None
    events = msgspec.msgpack.decode(unpacked, type=list[Event]) if unpacked else []
    return LiveEvents(events, stream.settings.news)


def start_afresh(connection: sa.Connection, stream: Stream, slot: datetime) -> None:
    """Empty a checkpoint that another version of the detector wrote."""
    save(connection, stream.name, slot, LiveEvents([], stream.settings.news))


def taken(connection: sa.Connection, stream: str, before: datetime) -> list[datetime]:
    earlier = sa.select(checkpoints.c.slot).where(checkpoints.c.stream == stream, checkpoints.c.slot < before)
    return list(connection.scalars(earlier.order_by(checkpoints.c.slot)))


def last_before(connection: sa.Connection, stream: str, slot: datetime) -> datetime | None:
    return max(taken(connection, stream, slot), default=None)


def ends_a_batch(slot: datetime) -> bool:
    """Only such a checkpoint is kept once the cursor has moved on."""
    return number(slot) % BATCH_SLOTS == 0


def drop(connection: sa.Connection, stream: str, slots: list[datetime]) -> None:
    connection.execute(checkpoints.delete().where(checkpoints.c.stream == stream, checkpoints.c.slot.in_(slots)))
