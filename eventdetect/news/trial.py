"""Trying other settings on a stream's stored input, without touching its history."""

from datetime import date, datetime
from typing import NamedTuple

import sqlalchemy as sa

from eventdetect.collection import slots
from eventdetect.news import batches, history
from eventdetect.news.online import detector
from eventdetect.news.online.assignment import LiveEvents
from eventdetect.news.online.description import describe
from eventdetect.news.shaping import changed_settings
from eventdetect.progress import Progress, silent
from eventdetect.slots import SLOT, first_of, last_of, number, numbered
from eventdetect.store.tables.news import events
from eventdetect.workspace import Stream


class TriedEvent(NamedTuple):
    start: datetime
    sightings: int
    strength: float
    label: str


def would_replace(stream: Stream) -> bool:
    """Whether the stream has events that were not made under these settings."""
    with stream.database.read() as connection:
        stored = history.cursor(connection, stream.name)
        has_events = connection.scalar(sa.exists().where(events.c.stream == stream.name).select())
    return bool(has_events and (not stored or changed_settings(stream, stored.settings)))


def trial(
    stream: Stream, first_day: date | None, last_day: date | None, progress: Progress = silent
) -> list[TriedEvent]:
    """The events of these UTC days, or of all the stream's slots, the strongest first."""
    with stream.database.read() as connection:
        if not (known := slots.requested(connection, stream.name) or slots.with_queries(connection, stream.name)):
            return []
    first = max(known.first, first_of(first_day)) if first_day else known.first
    last = min(known.last, last_of(min(last_day, known.last.date()))) if last_day else known.last
    live = LiveEvents([], stream.settings.news)
    for batch in batches.each(stream, range(number(first), number(last) + 1), progress):
        detector.detect(batch, live)
    described = ((numbered(event.first) - SLOT, describe(event)) for event in live.changed.values())
    found = [
        TriedEvent(start, about.sightings, about.strength, about.queries[0][1].query) for start, about in described
    ]
    return sorted(found, key=lambda event: -event.strength)
