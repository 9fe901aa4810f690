"""What readers ask about streams."""

from datetime import date
from typing import Any

import sqlalchemy as sa

from eventdetect.store.tables.click_events import click_events
from eventdetect.store.tables.inputs import slots
from eventdetect.store.tables.news import events, profiles, streams


def with_events(connection: sa.Connection) -> list[str]:
    news = sa.select(streams.c.stream).where(sa.exists().where(events.c.stream == streams.c.stream))
    return sorted(connection.scalars(sa.union(news, sa.select(click_events.c.stream))))


def with_slots(connection: sa.Connection) -> list[str]:
    return sorted(connection.scalars(sa.select(slots.c.stream).distinct()))


def last_sighted(connection: sa.Connection, stream: str) -> date | None:
    """The last day on which the detector saw a query."""
    latest = sa.select(sa.func.max(profiles.c.slot)).where(profiles.c.stream == stream).scalar_subquery()
    day: date | None = connection.scalar(sa.select(slots.c.day).where(slots.c.stream == stream, slots.c.slot == latest))
    return day


def thresholds(connection: sa.Connection, stream: str | None) -> dict[str, Any]:
    """The settings that shaped a stream's news history, which may not be today's."""
    return connection.scalar(sa.select(streams.c.settings).where(streams.c.stream == stream)) or {}
