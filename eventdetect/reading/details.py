"""The parts of events."""

from collections import Counter
from dataclasses import dataclass

import sqlalchemy as sa

from eventdetect.reading import following, headlines, ranking, reports
from eventdetect.reading.reports import Row, Scope
from eventdetect.store.tables.click_events import click_event_edges, click_event_strengths
from eventdetect.store.tables.news import event_keywords, event_queries, profiles


@dataclass(frozen=True)
class NewsEvent:
    event: Row
    queries: list[Row]
    keywords: list[str]
    timeline: list[Row]
    sightings: list[Row]
    days: list[Row]
    headlines: list[Row]
    outlets: list[Row]
    related: following.Related


@dataclass(frozen=True)
class ClickEvent:
    event: Row
    queries: list[Row]
    pages: list[Row]
    series: list[Row]
    edges: list[Row]
    strengths: list[Row]
    related: following.Related


def event(connection: sa.Connection, event_id: str) -> NewsEvent | ClickEvent:
    known = reports.event(connection, event_id)
    current = known["event_id"]

    def view(name: str) -> list[Row]:
        return reports.read(connection, name, Scope(events=[current]))

    def parts(table: sa.Table) -> list[Row]:
        rows = reports.fetch(connection, table.select().where(table.c.event_id == current))
        return sorted(rows, key=lambda row: [row[key.name] for key in table.primary_key])

    if known["kind"] == "news":
        sightings = reports.fetch(connection, profiles.select().filter_by(event_id=current).order_by("slot"))
        peaks: Counter[str] = Counter()
        for seen in sightings:
            peaks[seen["query_key"]] = max(peaks[seen["query_key"]], seen["volume"] or 0)
        queries = [query | {"searches": peaks[query["query_key"]]} for query in parts(event_queries)]
        return NewsEvent(
            event=view("news_events")[0] | ranking.status(connection, known),
            days=reports.read(connection, "event_days", reports.scope_of(connection, Scope(), current))[::-1],
            queries=sorted(queries, key=lambda query: -query["searches"]),
            keywords=[row["keyword"] for row in parts(event_keywords)],
            sightings=sightings,
            timeline=view("event_timeline"),
            headlines=headlines.of_event(connection, known),
            outlets=view("event_outlets"),
            related=following.related(connection, known),
        )
    return ClickEvent(
        event=view("click_events_by_month")[0],
        queries=view("click_queries"),
        pages=view("click_pages"),
        series=view("click_series"),
        edges=parts(click_event_edges),
        strengths=parts(click_event_strengths),
        related=following.related(connection, known),
    )
