"""Whole events, each with all its parts, in an order that no collation can change."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, time
from typing import Any

import sqlalchemy as sa

from eventdetect.formats import Record
from eventdetect.reading import reports
from eventdetect.reading.reports import Scope
from eventdetect.slots import SLOT
from eventdetect.store.event_rows import Kind
from eventdetect.store.tables.click_events import click_event_queries, click_events
from eventdetect.store.tables.columns import among
from eventdetect.store.tables.inputs import documents, slots
from eventdetect.store.tables.news import event_documents, event_keywords, event_queries, events, profiles

BATCH_EVENTS = 250

__all__ = ["FIELDS", "READERS", "Kind", "clicks", "news"]

_NEWS = (
    "id label headline headline_url status start peak end strength burst_rate keywords queries sightings documents"
    " searches section days"
)
_CLICKS = (
    "id label start peak end length period provisional users expected_users strength reason queries pages"
    " times_usual counted is_campaign"
)
_DAY = ("day", "place", "searches", "label", "headline", "headline_url")
_EVERYTHING = Scope()
FIELDS = {"news": _NEWS.split(), "clicks": _CLICKS.split()}


def news(connection: sa.Connection, stream: str, scope: Scope = _EVERYTHING) -> Iterator[Record]:
    """Oldest first. The documents that best stand for an event come first, copies included."""
    k, q, p, d = event_keywords.c, event_queries.c, profiles.c, documents.c
    held = event_documents.c
    chosen = _chosen(connection, events, "news_events", replace(scope, stream=stream))
    days = _days(connection, stream, None if scope == _EVERYTHING else [event.id for event in chosen])
    for batch, ids in _batches(chosen, "first_slot"):
        keywords = _parts(connection, ids, k.event_id, k.rank, k.keyword)
        queries = _parts(connection, ids, q.event_id, q.rank, q.query, q.sightings)
        sightings = _parts(connection, ids, p.event_id, p.slot, p.query)
        listed = (-held.relevance, d.published_at, d.url, d.title, d.outlet)
        articles = _parts(connection, ids, held.event_id, *listed, on=d.id == held.document_id)
        for event in batch:
            yield {
                "id": event.id,
                "label": event.label,
                "headline": event.headline,
                "headline_url": event.headline_url or None,
                "status": event.status,
                "start": event.first_slot - SLOT,
                "peak": event.peak_slot,
                "end": event.last_slot,
                "strength": event.strength,
                "burst_rate": event.burst_rate,
                "keywords": [keyword for _, keyword in keywords[event.id]],
                "queries": [{"query": query, "sightings": count} for _, query, count in queries[event.id]],
                "sightings": [{"query": query, "slot": slot.isoformat()} for slot, query in sightings[event.id]],
                "documents": [
                    {"url": url or None, "title": title, "outlet": outlet, "published_at": published.isoformat()}
                    for _, published, url, title, outlet in articles[event.id]
                ],
                "searches": event.searches,
                "section": event.section,
                "days": days[event.id],
            }


def clicks(connection: sa.Connection, stream: str, scope: Scope = _EVERYTHING) -> Iterator[Record]:
    """Oldest first. An event runs from the start of its first UTC day to the last second of its last."""
    q, p = click_event_queries.c, reports.table("click_pages").c
    chosen = _chosen(connection, click_events, "click_events_by_month", replace(scope, stream=stream))
    for batch, ids in _batches(chosen, "first_day"):
        queries = _parts(connection, ids, q.event_id, q.rank, q.query, q.users, q.is_phrase)
        pages = _parts(connection, ids, p.event_id, p.rank, p.page, p.users, p.title, p.url)
        for event in batch:
            yield {
                "id": event.id,
                "label": event.label,
                "start": datetime.combine(event.first_day, time(), UTC),
                "peak": datetime.combine(event.peak_day, time(), UTC),
                "end": datetime.combine(event.last_day, time(23, 59, 59), UTC),
                "length": event.length,
                "period": event.period,
                "provisional": event.provisional,
                "users": event.users,
                "expected_users": event.expected_users,
                "strength": event.strength,
                "reason": event.reason,
                "queries": [
                    {"query": query, "users": users, "is_phrase": is_phrase}
                    for _, query, users, is_phrase in queries[event.id]
                ],
                "pages": [
                    {"page": page, "users": users, "title": title, "url": url}
                    for _, page, users, title, url in pages[event.id]
                ],
                "times_usual": event.times_usual,
                "counted": event.counted,
                "is_campaign": event.campaign,
            }


READERS = {"news": news, "clicks": clicks}


def _chosen(connection: sa.Connection, table: sa.Table, view: str, scope: Scope) -> Sequence[Any]:
    """The events that touch the scope's days, or that have its ids."""
    ids = sa.select(reports.table(view).c.event_id).where(*reports.within(view, scope))
    return connection.execute(table.select().where(table.c.id.in_(ids))).all()


def _days(connection: sa.Connection, stream: str, ids: list[str] | None) -> dict[str, list[Record]]:
    """Each event's days. For some events alone, only their own days are ranked."""
    c = reports.table("event_days").c
    ranked = sa.select(c.event_id, *(c[name] for name in _DAY)).where(c.stream == stream).order_by(c.day)
    if ids is not None:
        sightings = profiles.join(slots, (slots.c.stream == profiles.c.stream) & (slots.c.slot == profiles.c.slot))
        seen = sa.select(slots.c.day).select_from(sightings).where(among(profiles.c.event_id, ids))
        ranked = ranked.where(among(c.day, connection.scalars(seen.distinct()).all()))
    days = defaultdict(list)
    for event_id, day, *others in connection.execute(ranked).all():
        days[event_id].append(dict(zip(_DAY, (day.isoformat(), *others), strict=True)))
    return days


def _batches(found: Sequence[Any], start: str) -> Iterator[tuple[Sequence[Any], list[str]]]:
    ordered = sorted(found, key=lambda event: (getattr(event, start), event.id))
    for first in range(0, len(ordered), BATCH_EVENTS):
        batch = ordered[first : first + BATCH_EVENTS]
        yield batch, [event.id for event in batch]


def _parts(
    connection: sa.Connection, ids: list[str], event_id: Any, *columns: Any, on: Any = True
) -> dict[str, list[tuple[Any, ...]]]:
    """Each event's rows, sorted by their columns."""
    parts = defaultdict(list)
    for row in connection.execute(sa.select(event_id, *columns).where(event_id.in_(ids), on)).all():
        parts[row[0]].append(row[1:])
    for rows in parts.values():
        rows.sort()
    return parts
