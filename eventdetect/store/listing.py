"""Finding events of both kinds by their days and their words."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Literal

import sqlalchemy as sa

from eventdetect.store import reports
from eventdetect.store.aliases import resolve
from eventdetect.store.exports import Kind
from eventdetect.store.reports import Row, Scope
from eventdetect.store.tables.click_events import click_event_queries, click_events
from eventdetect.store.tables.inputs import slots
from eventdetect.store.tables.news import event_keywords, event_queries, events, profiles, streams
from eventdetect.store.tables.records import aliases

Sort = Literal["strongest", "newest"]

MOST_WORDS = 8  # Of a search. Each costs a pass over the events.


@dataclass(frozen=True)
class Listing:
    events: list[Row]  # Rows of the view all_events.
    total: int  # Before the limit.


def find(
    connection: sa.Connection,
    scope: Scope,
    *,
    kind: Kind | None = None,
    search: str = "",
    sort: Sort = "strongest",
    limit: int | None = None,
    offset: int = 0,
) -> Listing:
    """Events that touch the scope's days and hold every word of the search."""
    c = reports.table("all_events").c
    conditions = reports.within("all_events", scope)
    conditions += [_mentions(word) for word in search.casefold().split()[:MOST_WORDS]]
    if kind:
        conditions.append(c.kind == kind)
    # An event that only trails into the days is not their news, however strong it once was.
    peaks_inside = c.peak_day.between(scope.first_day or date.min, scope.last_day or date.max)
    first = c.first_day if sort == "newest" else peaks_inside
    order = (first.desc(), c.strength.desc(), c.interest.desc(), c.event_id)
    statement = sa.select(*c).where(*conditions).order_by(*order).limit(limit).offset(offset)
    rows = reports.fetch(connection, statement)
    if not offset and (limit is None or len(rows) < limit):
        return Listing(rows, len(rows))
    return Listing(rows, connection.execute(sa.select(sa.func.count(c.event_id)).where(*conditions)).scalar_one())


def _mentions(word: str) -> sa.ColumnElement[bool]:
    def has(column: Any) -> Any:
        # "iran" should not find "Miranda", but scripts without spaces have no start of a word.
        return (sa.literal(" ") + column).contains(f" {word}" if word.isascii() else word, autoescape=True)

    holders = sa.union_all(
        sa.select(event_queries.c.event_id).where(has(event_queries.c.query_key)),
        sa.select(event_keywords.c.event_id).where(has(event_keywords.c.keyword)),
        sa.select(events.c.id).where(has(sa.func.lower(events.c.headline))),
        sa.select(click_event_queries.c.event_id).where(has(click_event_queries.c.query)),
        sa.select(click_events.c.id).where(has(click_events.c.label)),
    )
    return reports.table("all_events").c.event_id.in_(holders)


def streams_with_events(connection: sa.Connection) -> list[str]:
    return sorted(connection.scalars(sa.union(sa.select(events.c.stream), sa.select(click_events.c.stream))))


def streams_with_slots(connection: sa.Connection) -> list[str]:
    return sorted(connection.scalars(sa.select(slots.c.stream).distinct()))


def stream_of(connection: sa.Connection, event_id: str) -> str | None:
    c = reports.table("all_events").c
    return (
        connection.scalar(sa.select(c.stream).where(c.event_id == resolve(connection, event_id))) if event_id else None
    )


def last_sighted(connection: sa.Connection, stream: str) -> date | None:
    """The last day on which the detector saw a query."""
    latest = sa.select(sa.func.max(profiles.c.slot)).where(profiles.c.stream == stream).scalar_subquery()
    day: date | None = connection.scalar(sa.select(slots.c.day).where(slots.c.stream == stream, slots.c.slot == latest))
    return day


def labels(connection: sa.Connection, ids: Collection[str]) -> dict[str, str]:
    """Today's label for each of these ids of news events, superseded ones too."""
    standing = sa.select(events.c.id, events.c.label).where(events.c.id.in_(ids))
    superseded = sa.select(aliases.c.id, events.c.label).where(aliases.c.id.in_(ids), events.c.id == aliases.c.event_id)
    return dict(connection.execute(sa.union_all(standing, superseded)).all())


def thresholds(connection: sa.Connection, stream: str) -> dict[str, Any]:
    """The settings that shaped a stream's news history."""
    return connection.scalar(sa.select(streams.c.settings).where(streams.c.stream == stream)) or {}


def period(connection: sa.Connection, stream: str, kind: Kind | None = None) -> tuple[date, date] | None:
    """The first and the last day on which the stream has an event."""
    c = reports.table("all_events").c
    ends = sa.select(sa.func.min(c.first_day), sa.func.max(c.last_day)).where(c.stream == stream)
    first, last = connection.execute(ends.where(c.kind == kind) if kind else ends).one()
    return (first, last) if first else None


def recent_days(connection: sa.Connection, stream: str, kind: Kind | None, enough: int) -> tuple[date, date] | None:
    """The latest week with events, reaching further back if it takes that to hold enough of them."""
    c = reports.table("all_events").c
    latest = sa.select(c.peak_day, c.last_day).where(c.stream == stream, c.kind == kind if kind else sa.true())
    rows = connection.execute(latest.order_by(c.last_day.desc(), c.event_id).limit(enough)).all()
    if not rows:
        return None
    last = rows[0].last_day
    return min(last - timedelta(days=6), rows[-1].peak_day), last
