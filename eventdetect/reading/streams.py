"""What readers ask about streams."""

from datetime import date
from typing import Any

import sqlalchemy as sa

from eventdetect.store.tables.click_events import click_events, click_months
from eventdetect.store.tables.inputs import slots
from eventdetect.store.tables.news import events, profiles, streams


def with_events(connection: sa.Connection) -> list[str]:
    return sorted({*_named_in(connection, events), *_named_in(connection, click_events)})


def with_slots(connection: sa.Connection) -> list[str]:
    return sorted(_named_in(connection, slots))


def _named_in(connection: sa.Connection, table: sa.Table) -> list[str]:
    """One look-up in the index for each stream, where DISTINCT would read all its rows."""
    names = [""]
    while name := connection.scalar(sa.select(sa.func.min(table.c.stream)).where(table.c.stream > names[-1])):
        names.append(name)
    return names[1:]


def days_of_data(connection: sa.Connection, stream: str) -> tuple[date, date]:
    """The first and the last day of a stream that has events: of its slots, its click log and its click events."""
    ends = [
        day
        for column in (slots.c.day, click_events.c.first_day, click_events.c.last_day)
        for end in (sa.func.min, sa.func.max)
        if (day := connection.scalar(sa.select(end(column)).where(column.table.c.stream == stream)))
    ]
    for summary in connection.scalars(sa.select(click_months.c.summary).filter_by(stream=stream)):
        if summary and not summary["is_stray"]:
            ends += [date.fromisoformat(summary[end]) for end in ("first_day", "last_day")]
    return min(ends), max(ends)


def without_events(connection: sa.Connection, stream: str) -> str:
    """What to tell someone who asked about a stream that has none."""
    if others := with_events(connection):
        return f"stream {stream} has no events: try {' or '.join(f'--stream {name}' for name in others)}"
    return f"stream {stream} has no events yet: `eventdetect demo` shows a sample, and `eventdetect run` collects"


def last_sighted(connection: sa.Connection, stream: str) -> date | None:
    """The last day on which the detector saw a query."""
    latest = sa.select(sa.func.max(profiles.c.slot)).where(profiles.c.stream == stream).scalar_subquery()
    day: date | None = connection.scalar(sa.select(slots.c.day).where(slots.c.stream == stream, slots.c.slot == latest))
    return day


def thresholds(connection: sa.Connection, stream: str | None) -> dict[str, Any]:
    """The settings that shaped a stream's news history, which may not be today's."""
    return connection.scalar(sa.select(streams.c.settings).where(streams.c.stream == stream)) or {}
