"""What readers ask about streams."""

from datetime import date
from typing import Any

import sqlalchemy as sa

from eventdetect.store.tables.click_events import click_events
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


def last_sighted(connection: sa.Connection, stream: str) -> date | None:
    """The last day on which the detector saw a query."""
    latest = sa.select(sa.func.max(profiles.c.slot)).where(profiles.c.stream == stream).scalar_subquery()
    day: date | None = connection.scalar(sa.select(slots.c.day).where(slots.c.stream == stream, slots.c.slot == latest))
    return day


def thresholds(connection: sa.Connection, stream: str | None) -> dict[str, Any]:
    """The settings that shaped a stream's news history, which may not be today's."""
    return connection.scalar(sa.select(streams.c.settings).where(streams.c.stream == stream)) or {}
