"""A click event's page."""

from collections import defaultdict
from datetime import datetime
from itertools import pairwise
from typing import Any

from eventdetect import wording
from eventdetect.pages import charts, cover_graph
from eventdetect.reading.details import ClickEvent
from eventdetect.reading.reports import Row


def context(found: ClickEvent) -> dict[str, Any]:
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
    told = "{}: {:,} {}, {:,.1f} expected"
    tips = [
        (
            charts.day_bar(row["day"], 1),
            told.format(wording.days(row["day"]), row["users"], event["counted"], row["expected_users"]),
        )
        for row in series
    ]
    graph = cover_graph.draw(found.queries, found.edges)
    titles = {row["page"]: row["title"] for row in found.pages if row["title"]}
    lasted = (event["last_day"] - event["first_day"]).days + 1
    return {
        "x": x,
        "y": y,
        "layers": layers,
        "tips": charts.tips(tips, x),
        "graph": graph,
        "titles": titles,
        "lasted": lasted,
    } | _strength_curves(found.strengths)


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
