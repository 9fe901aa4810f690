"""Many events' interest on one axis of time."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from math import sqrt
from typing import Any

import sqlalchemy as sa

from eventdetect.pages import charts
from eventdetect.reading import reports
from eventdetect.reading.reports import Row, Scope
from eventdetect.workspace import Stream

MOST_DAYS_BY_SLOT = 31  # On a longer axis a slot would be under a pixel wide.


@dataclass(frozen=True)
class Sparklines:
    axis: charts.Scale
    paths: dict[str, str]
    missing: str  # Slots without input.


def draw(connection: sa.Connection, stream: Stream, events: list[Row], first: date, last: date) -> Sparklines:
    """Events of one kind share a scale. It is a square root, so that small events still show beside large ones."""
    axis, zone = charts.calendar(first, last), stream.settings.timezone
    paths: dict[str, str] = {}
    for kind, view, measure in (("news", "event_timeline", "attention"), ("clicks", "click_series", "users")):
        ids = [event["event_id"] for event in events if event["kind"] == kind]
        by_slot = kind == "news" and (last - first).days < MOST_DAYS_BY_SLOT
        heights: dict[str, dict[tuple[float, float], int]] = defaultdict(lambda: defaultdict(int))
        c = reports.table(view).c
        rows = reports.select(connection, view, Scope(None, first, last, ids))
        drawn: Any = rows.with_only_columns(c.event_id, c["slot" if by_slot else "day"], c[measure])
        for row in reports.fetch(connection, drawn.where(c.get("is_during", c[measure] > 0))):
            bar = charts.slot_bar(row["slot"], zone, 0) if by_slot else charts.day_bar(row["day"], 0)
            heights[row["event_id"]][bar[:2]] += row[measure]
        most = max((height for series in heights.values() for height in series.values()), default=0)
        y = charts.Scale(0, sqrt(most or 1))
        for event_id, series in heights.items():
            bars = ((*span, max(sqrt(height), y.high / 10) if height else 0) for span, height in series.items())
            paths[event_id] = charts.bars(bars, axis, y)
    gaps = reports.read(connection, "gaps", Scope(stream.name, first, last))
    missing = (
        (charts.slot_bar(gap["first_slot"], zone, 1)[0], *charts.slot_bar(gap["last_slot"], zone, 1)[1:])
        for gap in gaps
        if gap["status"] == "missing"
    )
    return Sparklines(axis, paths, charts.bands(missing, axis))
