"""The one ranking: events by their attention within a period, told in that period's words.

The view event_days is the same ranking for single days.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from math import ceil
from typing import Any

import sqlalchemy as sa

from eventdetect.reading import reports, search
from eventdetect.reading.reports import Row, Scope
from eventdetect.slots import HOURS, SLOT
from eventdetect.store.tables.click_events import click_event_days, click_events
from eventdetect.store.tables.columns import among
from eventdetect.store.tables.inputs import documents, queries, slots
from eventdetect.store.tables.news import events, profiles


@dataclass(frozen=True)
class Period:
    """Both ends are included. It has slots only if queries were sighted in it."""

    first_day: date | None = None
    last_day: date | None = None
    first_slot: datetime | None = None
    last_slot: datetime | None = None
    closing_slot: datetime | None = None  # An event seen since this slot is still active at the period's end.

    def holds(self, slot: sa.ColumnElement[datetime]) -> sa.ColumnElement[bool]:
        return slot.between(self.first_slot, self.last_slot) if self.last_slot else sa.false()


def period_of(connection: sa.Connection, scope: Scope, hours: int | None = None, with_news: bool = True) -> Period:
    """The scope's days or, given `hours`, so many up to the latest data on those days."""
    s, first_day, last_day = slots.c, scope.first_day, scope.last_day
    sighted = sa.exists().where(profiles.c.stream == s.stream, profiles.c.slot == s.slot)
    days = s.day.between(first_day or date.min, last_day or date.max)
    known = sa.select(s.slot, s.day, s.status).where(s.stream == scope.stream, days, sighted)
    if not (latest := connection.execute(known.order_by(s.slot.desc()).limit(2)).all() if with_news else []):
        ends = sa.select(sa.func.max(click_events.c.last_day)).where(click_events.c.stream == scope.stream)
        if hours and (last_day := last_day or connection.scalar(ends)):
            first_day = last_day - timedelta(days=ceil(hours / 24) - 1)
        return Period(first_day, last_day)
    last = latest[0]
    if hours:
        known = known.where(s.slot > last.slot - ceil(hours / HOURS) * SLOT)
    first = connection.execute(known.order_by(s.slot).limit(1)).one()
    # The open slot is only part full, so the one before counts with it.
    closing = last if last.status in ("complete", "partial") else latest[-1]
    if hours:
        first_day, last_day = first.day, last.day
    return Period(first_day, last_day, first.slot, last.slot, closing.slot)


def latest_poll(connection: sa.Connection, stream: str, period: Period) -> datetime | None:
    """When a query was last listed anew in the period."""
    polls = sa.select(sa.func.max(queries.c.observed_at)).filter_by(stream=stream, slot=period.last_slot)
    latest: datetime | None = connection.scalar(polls)
    return latest


def news(connection: sa.Connection, scope: Scope, period: Period) -> Sequence[Any]:
    """The event_id, searches and attention of each news event sighted in the period, the biggest first."""
    p = profiles.c
    # A query counts once, at its peak. Whole thousandths add up alike in any order.
    volume, thousandths = sa.func.max(p.volume), sa.func.round(1000 * sa.func.max(sa.func.coalesce(p.attention, 0)))
    in_stream = (p.stream == scope.stream) & p.event_id.is_not(None)
    chosen = in_stream if scope.events is None else among(p.event_id, scope.events)
    peaks = (
        sa.select(p.event_id, volume.label("volume"), thousandths.label("thousandths"))
        .where(chosen, period.holds(p.slot))
        .group_by(p.event_id, p.query_key)
        .subquery()
    )
    searches, attention = sa.cast(sa.func.sum(peaks.c.volume), sa.BigInteger), sa.func.sum(peaks.c.thousandths)
    return connection.execute(
        sa.select(peaks.c.event_id, searches, sa.cast(attention / 1000, sa.Double))
        .group_by(peaks.c.event_id)
        .having(search.on(connection, scope.stream, scope.beats, peaks.c.event_id))
        .order_by(sa.func.coalesce(searches, 0).desc(), attention.desc(), peaks.c.event_id)
    ).all()


def clicks(connection: sa.Connection, scope: Scope, period: Period) -> Sequence[Any]:
    """The same for click events, whose attention is the sum of each day's users."""
    e, d = click_events.c, click_event_days.c
    # Someone who came on two days is in the sum twice, so it may pass the whole event's count.
    users = sa.case((sa.func.sum(d.users) > e.users, e.users), else_=sa.func.sum(d.users))
    return connection.execute(
        sa.select(e.id.label("event_id"), sa.null(), users)
        .join(click_event_days, d.event_id == e.id)
        .where(e.stream == scope.stream, search.on(connection, scope.stream, scope.beats, e.id))
        .where(sa.true() if scope.events is None else among(e.id, scope.events))
        .where(d.day.between(e.first_day, e.last_day), d.users > 0)
        .where(d.day.between(period.first_day or date.min, period.last_day or date.max))
        .group_by(e.id, e.users)
        .order_by(users.desc(), e.id)
    ).all()


def captions(connection: sa.Connection, stream: str | None, period: Period, ids: Collection[str]) -> dict[str, Row]:
    """What to say of each of these news events, from its sightings in the period alone."""
    p, d = profiles.c, documents.c
    statement = (
        sa.select(p.event_id, p.slot, p.query, p.query_key, p.rank, p.volume, p.attention)
        .add_columns(p.label_fit, p.headline_fit, p.headline_id, d.title, d.url, d.outlet, events.c.given_label)
        .select_from(profiles.join(events, events.c.id == p.event_id).outerjoin(documents, d.id == p.headline_id))
        .where(among(p.event_id, ids), period.holds(p.slot))
    )
    sightings = defaultdict(list)
    for row in connection.execute(statement):
        sightings[row.event_id].append(row)
    if not sightings:
        return {}
    grown, starts = growing(connection, stream, period), _starts(connection, ids)
    return {
        event_id: _caption(rows, period, event_id in grown) | {"started_at": starts[event_id]}
        for event_id, rows in sightings.items()
    }


def status(connection: sa.Connection, event: Row) -> Row:
    """When a news event started, and its state and headline as the list of everything gives them."""
    stream, event_id = event["stream"], event["event_id"]
    if caption := captions(connection, stream, period_of(connection, Scope(stream)), [event_id]).get(event_id):
        told = {"headline": caption["summary"], "headline_url": caption["headline_url"]} if caption["summary"] else {}
        return told | {"state": caption["state"], "started_at": caption["started_at"]}
    return {"state": "ended", "started_at": _starts(connection, [event_id])[event_id]}


def _caption(sightings: list[sa.Row[Any]], period: Period, is_growing: bool) -> Row:
    named = min(sightings, key=lambda s: (-(s.label_fit or 0), s.slot, s.rank or 0, len(s.query), s.query_key))
    told = min(sightings, key=lambda s: (s.headline_id is None, -(s.headline_fit or 0), s.headline_id or 0))
    by_size = sorted(sightings, key=lambda s: (-(s.volume or 0), -(s.attention or 0), s.query_key))
    is_active = max(s.slot for s in sightings) >= period.closing_slot
    return {
        "label": named.given_label or named.query,
        "summary": told.title or "",
        "headline_url": told.url or None,
        "outlet": told.outlet or "",
        "queries": list(dict.fromkeys(s.query_key for s in by_size)),
        "interest": len(sightings),
        "state": "growing" if is_growing else "active" if is_active else "ended",
    }


def growing(connection: sa.Connection, stream: str | None, period: Period) -> set[str]:
    """The news events that were growing as the period ended."""
    c = reports.table("event_growth").c
    closing = replace(period, first_slot=period.closing_slot).holds(c.slot)
    return set(connection.scalars(sa.select(c.event_id).where(c.stream == stream, closing)))


def _starts(connection: sa.Connection, ids: Collection[str]) -> dict[str, datetime]:
    """When each event was first seen: at a poll, which is finer than its first slot."""
    e, p, q = events.c, profiles.c, queries.c
    polled = sa.select(sa.func.min(q.observed_at)).where(q.stream == p.stream, q.slot == p.slot, q.query == p.query)
    first = sa.select(e.id, e.first_slot, sa.func.min(polled.scalar_subquery())).group_by(e.id, e.first_slot)
    first = first.outerjoin(profiles, (p.event_id == e.id) & (p.slot == e.first_slot)).where(among(e.id, ids))
    return {event_id: seen or slot - SLOT for event_id, slot, seen in connection.execute(first)}
