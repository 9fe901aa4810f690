"""One event's page."""

from collections import defaultdict
from datetime import datetime
from itertools import pairwise
from math import log2
from typing import Any

import sqlalchemy as sa

from eventdetect.pages import charts, cover_graph
from eventdetect.store import reports
from eventdetect.store.details import ClickEvent, NewsEvent
from eventdetect.store.reports import Row, Scope
from eventdetect.workspace import Stream


def news(connection: sa.Connection, stream: Stream, found: NewsEvent) -> dict[str, Any]:
    event, zone = found.event, stream.settings.timezone
    x = charts.calendar(event["first_day"], event["last_day"])
    y = charts.counts(max((slot["attention"] for slot in found.timeline), default=0))
    interest = (charts.slot_bar(slot["slot"], zone, slot["attention"]) for slot in found.timeline)
    missing = (charts.slot_bar(slot["slot"], zone, 1) for slot in found.timeline if slot["status"] == "missing")
    lanes = defaultdict(list)
    for sighting in reversed(reports.read(connection, "query_history", Scope(events=[event["event_id"]]))):
        height = 1 / log2(1 + (sighting["rank"] or 1))
        lanes[sighting["query_key"]].append(charts.slot_bar(sighting["slot"], zone, height))
    return {
        "x": x,
        "y": y,
        "layers": {"missing": charts.bands(missing, x), "area": charts.bars(interest, x, y)},
        "lanes": {key: charts.bars(bars, x, charts.Scale(0, 1)) for key, bars in lanes.items()},
    }


def clicks(found: ClickEvent) -> dict[str, Any]:
    event, series = found.event, found.series
    days = [event["first_day"], event["last_day"], *(row["day"] for row in series)]
    x = charts.calendar(min(days), max(days))
    y = charts.counts(max((max(row["users"], row["expected_users"]) for row in series), default=0))
    lacking = sorted(set(charts.each_day(min(days), max(days))) - {row["day"] for row in series})

    def users(during: bool) -> str:
        rows = (row for row in series if row["is_during"] == during)
        return charts.bars((charts.day_bar(row["day"], row["users"], margin=0.08) for row in rows), x, y)

    layers = {
        "missing": charts.bands((charts.day_bar(day, 1) for day in lacking), x),
        "around": users(during=False),
        "area": users(during=True),
        "expected": charts.line(((row["day"].toordinal() + 0.5, row["expected_users"]) for row in series), x, y),
    }
    graph = cover_graph.draw(found.queries, found.edges)
    return {"x": x, "y": y, "layers": layers, "graph": graph} | _strength_curves(found.strengths)


def _strength_curves(strengths: list[Row]) -> dict[str, Any]:
    """One curve for each query-page pair, all on one scale."""
    if not strengths:
        return {"curves": []}
    starts = {row["starts"]: datetime.fromisoformat(row["starts"]) for row in strengths}
    places = {name: charts.place(moment) for name, moment in sorted(starts.items())}
    step = min((b - a for a, b in pairwise(places.values())), default=1)
    x = charts.calendar(
        min(starts.values()).date(), datetime.fromordinal(int(max(places.values()) + 0.99 * step)).date()
    )
    y = charts.Scale(0, max(row["strength"] for row in strengths) or 1)
    pairs = defaultdict(list)
    for row in strengths:
        start = places[row["starts"]]
        pairs[row["query"], row["page"]].append((start, start + step, row["strength"]))
    curves = [
        {"query": query, "page": page, "path": charts.bars(bars, x, y), "peak": max(bar[2] for bar in bars)}
        for (query, page), bars in pairs.items()
    ]
    return {"curves": curves, "curves_x": x}
