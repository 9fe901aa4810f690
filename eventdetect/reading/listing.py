"""Finding events of both kinds by their days, their words and their beats."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, Literal

import sqlalchemy as sa

from eventdetect.reading import ranking, reports
from eventdetect.reading import search as searching
from eventdetect.reading.exports import Kind
from eventdetect.reading.ranking import Period
from eventdetect.reading.reports import Row, Scope
from eventdetect.settings.beats import Beat
from eventdetect.slots import EPOCH
from eventdetect.store.tables.click_events import click_events
from eventdetect.store.tables.columns import among
from eventdetect.store.tables.news import events

Sort = Literal["strongest", "newest"]

FIELDS = [
    *("place", "id", "kind", "label", "headline", "headline_url", "section", "searches", "attention", "state"),
    *("started_at", "first_day", "last_day", "strength", "queries"),
]


@dataclass(frozen=True)
class Listing:
    # Rows of the view all_events, with the period's own label, summary, searches and interest. They also have place,
    # attention, headline_url, outlet, queries, started_at and state: growing, active or ended, as the period ends.
    events: list[Row]
    total: int  # Before the limit.
    period: Period

    def records(self) -> Iterator[Row]:
        """The events as flat rows of `FIELDS`."""
        for event in self.events:
            row = event | {
                "id": event["event_id"],
                "headline": event["summary"],
                "queries": " | ".join(event["queries"]),
            }
            yield {name: row[name] for name in FIELDS}


def find(
    connection: sa.Connection,
    scope: Scope,
    *,
    kind: Kind | None = None,
    search: str = "",
    sort: Sort = "strongest",
    hours: int | None = None,
    only_growing: bool = False,
    limit: int | None = None,
    offset: int = 0,
) -> Listing:
    """The events seen on the scope's days, or in the last `hours` of them. News comes before clicks."""
    period = ranking.period_of(connection, scope, hours, with_news=kind != "clicks")
    if search.strip():
        is_about = searching.matching(connection, scope.stream, search)
        scope = replace(scope, events=list(is_about))
    ranked = list(ranking.news(connection, scope, period))
    if kind != "news":
        ranked += ranking.clicks(connection, scope, period)
    if only_growing:
        growing = ranking.growing(connection, scope.stream, period)
        ranked = [row for row in ranked if row.event_id in growing]
    if sort == "newest":
        if hours:  # Within a few hours, the day says too little.
            chosen = among(events.c.id, [row.event_id for row in ranked])
            slots = dict(connection.execute(sa.select(events.c.id, events.c.first_slot).where(chosen)).all())
            ranked.sort(key=lambda row: slots.get(row.event_id, EPOCH), reverse=True)
        began = _first_days(connection, replace(scope, first_day=period.first_day, last_day=period.last_day))
        ranked.sort(key=lambda row: began.get(row.event_id) or date.min, reverse=True)
    elif search.strip():
        ranked.sort(key=lambda row: not is_about[row.event_id])
    shown = ranked[offset:][:limit]
    told = _told(connection, scope.stream, period, [event_id for event_id, _, _ in shown])
    rows = [
        told[event_id] | {"place": place, "searches": searches, "attention": attention}
        for place, (event_id, searches, attention) in enumerate(shown, offset + 1)
    ]
    return Listing(rows, len(ranked), period)


def _first_days(connection: sa.Connection, scope: Scope) -> dict[str, date]:
    c = reports.table("all_events").c
    rows = connection.execute(sa.select(c.event_id, c.first_day).where(*reports.within("all_events", scope)))
    return {row.event_id: row.first_day for row in rows}


def _told(connection: sa.Connection, stream: str | None, period: Period, ids: list[str]) -> dict[str, Row]:
    rows = {row["event_id"]: row for row in reports.read(connection, "all_events", Scope(events=ids))}
    captions = ranking.captions(connection, stream, period, ids)
    if clicked := [event_id for event_id in ids if event_id not in captions]:
        captions |= _click_captions(connection, period, clicked)
    return {event_id: row | captions[event_id] for event_id, row in rows.items()}


def _click_captions(connection: sa.Connection, period: Period, ids: list[str]) -> dict[str, Row]:
    captions: dict[str, Row] = {}
    for event in connection.execute(click_events.select().where(among(click_events.c.id, ids))):
        goes_on = event.provisional or event.last_day > (period.last_day or date.max)
        captions[event.id] = {"state": "active" if goes_on else "ended", "counted": event.counted, "queries": []}
        captions[event.id] |= {"headline_url": None, "outlet": "", "started_at": None}
    for row in reports.read(connection, "click_queries", Scope(events=ids)):
        captions[row["event_id"]]["queries"].append(row["query"])
    return captions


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
            held = sa.select(table.c.id).where(
                table.c.stream == stream, searching.on(connection, stream, beats, table.c.id)
            )
            ids += connection.scalars(held.order_by(when if end == "first" else when.desc(), table.c.id).limit(most))
    rows = reports.read(connection, "all_events", Scope(events=ids))
    return sorted(rows, key=lambda row: row[f"{end}_day"], reverse=end == "last")[:most]


def period(connection: sa.Connection, stream: str, kind: Kind | None = None) -> tuple[date, date] | None:
    """The first and the last day on which the stream has an event."""
    first, last = at_the_end(connection, stream, "first", 1, kind), at_the_end(connection, stream, "last", 1, kind)
    return (first[0]["first_day"], last[0]["last_day"]) if first else None
