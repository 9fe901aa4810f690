"""Filling in a range of days in one run."""

from dataclasses import dataclass
from datetime import UTC, date, datetime

from eventdetect.errors import EventDetectError
from eventdetect.jobs import detect
from eventdetect.progress import Progress, silent
from eventdetect.slots import SLOT, first_of, last_ended, last_of
from eventdetect.store import slots
from eventdetect.store.tables.inputs import queries
from eventdetect.workspace import Stream


@dataclass(frozen=True)
class Backfill:
    first_slot: str
    last_slot: str
    slots: int
    detection: detect.Detection


def slot_range(stream: Stream, first_day: date | None, last_day: date | None) -> tuple[datetime, datetime]:
    with stream.database.read() as connection:
        stored = slots.extent(connection, queries, stream.name)
    if not stored:
        raise EventDetectError(f"stream {stream.name} has no queries: use `eventdetect import queries` first")
    first = first_of(first_day) if first_day else stored[0]
    last = min(last_of(last_day) if last_day else stored[1], last_ended(datetime.now(UTC)))
    if first > last:
        raise EventDetectError("there is no finished slot between --from and --to")
    return first, last


def backfill(
    stream: Stream,
    first_day: date | None = None,
    last_day: date | None = None,
    redo: bool = False,
    progress: Progress = silent,
) -> Backfill:
    first, last = slot_range(stream, first_day, last_day)
    detect.request(stream, first, last)
    detection = detect.detect(stream, redo=redo, progress=progress)
    return Backfill(first.isoformat(), last.isoformat(), (last - first) // SLOT + 1, detection)
