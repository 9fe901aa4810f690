"""Finding events of both kinds by their days and their words."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Literal

import sqlalchemy as sa

from eventdetect.formats import plain
from eventdetect.reading import reports
from eventdetect.reading.exports import Kind
from eventdetect.reading.reports import Row, Scope
from eventdetect.reading.search import on
from eventdetect.settings.beats import Beat
from eventdetect.store.tables.click_events import click_event_queries, click_events
from eventdetect.store.tables.columns import among
from eventdetect.store.tables.news import event_keywords, event_queries, events

Sort = Literal["strongest", "newest"]

MOST_WORDS = 5  # Of a search. Each costs a pass over the events.
_SEARCHED = [
    ("news", event_queries.c.event_id, event_queries.c.query_key),
    ("news", event_keywords.c.event_id, event_keywords.c.keyword),
    ("news", events.c.id, events.c.headline),
    ("clicks", click_event_queries.c.event_id, click_event_queries.c.query),
    ("clicks", click_events.c.id, click_events.c.label),
]


@dataclass(frozen=True)
class Listing:
    events: list[Row]  # Of the view all_events.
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
    conditions = [*reports.within("all_events", scope), on(connection, scope.stream, scope.beats, c.event_id)]
    if kind:
        conditions.append(c.kind == kind)
    if words := plain(search).casefold().split()[:MOST_WORDS]:
        ids = set.intersection(*(_mentioning(connection, word, kind) for word in words))
        conditions.append(among(c.event_id, ids))
    # An event that only trails into the days is not their news, however strong it once was.
    first = c.first_day if sort == "newest" else c.peak_day >= (scope.first_day or date.min)
    order = (first.desc(), c.strength.desc(), c.interest.desc(), c.event_id)
    ranked = connection.scalars(sa.select(c.event_id).where(*conditions).order_by(*order)).all()
    shown = ranked[offset:][:limit]
    rows = {row["event_id"]: row for row in reports.read(connection, "all_events", Scope(events=shown))}
    return Listing([rows[event_id] for event_id in shown], len(ranked))


def _mentioning(connection: sa.Connection, word: str, kind: Kind | None) -> set[str]:
    # "iran" should not find "Miranda", but scripts without spaces have no start of a word.
    sought = f" {word}" if word.isascii() else word
    found: set[str] = set()
    for holder, event_id, column in _SEARCHED:
        # SQLite's LIKE ignores the case of ASCII letters by itself.
        text = column if connection.dialect.name == "sqlite" else sa.func.lower(column.collate("C"), type_=sa.Text)
        if kind in (None, holder):
            holds = text.contains(word, autoescape=True), (" " + text).contains(sought, autoescape=True)
            found.update(connection.scalars(sa.select(event_id).where(*holds)))
    return found


def at_the_end(
    connection: sa.Connection,
    stream: str,
    end: Literal["first", "last"],
    most: int,
    kind: Kind | None = None,
    beats: Sequence[Beat] = (),
) -> list[Row]:
    """The events that began first, or those that ended last. Each table's index finds them; the view has none."""
    ids: list[str] = []
    for holder, table, unit in (("news", events, "slot"), ("clicks", click_events, "day")):
        if kind in (None, holder):
            when: Any = table.c[f"{end}_{unit}"]
            held = sa.select(table.c.id).where(table.c.stream == stream, on(connection, stream, beats, table.c.id))
            ids += connection.scalars(held.order_by(when if end == "first" else when.desc(), table.c.id).limit(most))
    rows = reports.read(connection, "all_events", Scope(events=ids))
    return sorted(rows, key=lambda row: row[f"{end}_day"], reverse=end == "last")[:most]


def period(connection: sa.Connection, stream: str, kind: Kind | None = None) -> tuple[date, date] | None:
    """The first and the last day on which the stream has an event."""
    first, last = at_the_end(connection, stream, "first", 1, kind), at_the_end(connection, stream, "last", 1, kind)
    return (first[0]["first_day"], last[0]["last_day"]) if first else None


def recent_days(connection: sa.Connection, stream: str, kind: Kind | None, enough: int) -> tuple[date, date] | None:
    """The latest week with events, reaching further back if it takes that to hold enough of them."""
    if not (latest := at_the_end(connection, stream, "last", enough, kind)):
        return None
    last = latest[0]["last_day"]
    return min(last - timedelta(days=6), latest[-1]["first_day" if len(latest) < enough else "last_day"]), last
