"""Scoring a stream's stored events against a file of labels."""

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Literal
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from eventdetect.errors import EventDetectError
from eventdetect.files.layouts import Column, Layout
from eventdetect.files.reader import read
from eventdetect.queries import query_key
from eventdetect.settings.files import ReadOptions
from eventdetect.slots import SLOT, first_of, last_of, numbered
from eventdetect.store.tables.click_events import click_event_queries, click_events
from eventdetect.store.tables.news import events, profiles
from eventdetect.tuning import evaluation
from eventdetect.tuning.evaluation import Label, Mention, Scores
from eventdetect.workspace import Stream

if TYPE_CHECKING:
    from eventdetect.news.online.events import Event

Kind = Literal["news", "clicks"]

SECOND = timedelta(seconds=1)
LABELS = Layout(
    [
        Column("query"),
        Column("from", "time", also="start first first_day"),
        Column("to", "time", also="end until last last_day"),
        Column("event", also="event_name name story happening label", blanks=True),
    ]
)


def read_labels(path: Path, options: ReadOptions | None = None) -> list[Label]:
    options = options or ReadOptions()
    rows = [row for table in read(path, LABELS, options) for row in table.to_pylist()]
    if not rows:
        raise EventDetectError(f"{path}: no labels")
    labels, zone = [], ZoneInfo(options.timezone)
    # `why` and exports name a slot by its end, so a label that begins at that time includes it.
    has_times = any(row["from"].astimezone(zone).time() != time() for row in rows)
    for row in rows:
        if row["to"] < row["from"]:
            raise EventDetectError(f"{path}, row {row['row']}: `to` is before `from`")
        start = row["from"] - SECOND if has_times else row["from"]
        # Both ends are included, and a date means its whole day.
        end = row["to"].astimezone(zone)
        end += timedelta(days=1) if end.time() == time() else SECOND
        labels.append(Label(query_key(row["query"]), start, end, query_key(row["event"] or "") or None))
    return labels


def evaluate(stream: Stream, labels: list[Label], kind: Kind | None = None) -> Scores:
    """Without `kind`, news events if the stream has any, and click events if not."""
    with stream.database.read() as connection:
        if kind != "clicks" and connection.scalar(sa.exists().where(events.c.stream == stream.name).select()):
            c = profiles.c
            first, last = min(label.start for label in labels), max(label.end for label in labels) + SLOT
            held = (c.stream == stream.name) & c.slot.between(first, last) & c.event_id.is_not(None)
            rows = connection.execute(sa.select(c.event_id, c.query_key, c.slot).where(held))
            return evaluation.score(labels, (sighting(*row) for row in rows))
        event, query = click_events.c, click_event_queries.c
        listed = sa.select(event.id, query.query, event.first_day, event.last_day, query.users)
        found = connection.execute(listed.where(event.id == query.event_id, event.stream == stream.name)).all()
    if kind == "news" or not found:
        raise EventDetectError(f"stream {stream.name} has no {kind or 'stored'} events to score")
    return evaluation.score(labels, (search(*row) for row in found))


def sighting(event_id: str, query: str, slot: datetime) -> Mention:
    return Mention(event_id, query, slot - SLOT, slot)


def sightings_of(events: "Iterable[Event]") -> list[Mention]:
    """For events that are not stored."""
    held = ((event.id, key, interest) for event in events for key, interest in event.queries.items())
    return [sighting(id, key, numbered(slot)) for id, key, interest in held for slot in interest.volumes]


def search(event_id: str, query: str, first_day: date, last_day: date, users: int) -> Mention:
    return Mention(event_id, query, first_of(first_day) - SLOT, last_of(last_day), users)
