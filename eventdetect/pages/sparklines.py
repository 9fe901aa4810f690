"""Many events' interest on one axis of time."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from math import sqrt

import sqlalchemy as sa

from eventdetect import wording
from eventdetect.pages import charts
from eventdetect.reading import reports
from eventdetect.reading.reports import Row, Scope
from eventdetect.store.tables.inputs import slots
from eventdetect.workspace import Stream

MOST_DAYS_BY_SLOT = 14  # On a longer axis a slot would be too thin to see.
MOST_TICKS = 4
LOWEST, THINNEST = 0.1, 0.01  # Shares of the height and the width, so that every bar shows.


@dataclass(frozen=True)
class Sparklines:
    axis: charts.Scale
    paths: dict[str, str]
    tips: dict[str, list[charts.Tip]]
    missing: str  # Slots without input.


def draw(connection: sa.Connection, stream: Stream, events: list[Row], first: date, last: date) -> Sparklines:
    """Events of one kind share a scale."""
    axis, zone = charts.calendar(first, last, MOST_TICKS), stream.settings.timezone
    paths, tips = {}, {}
    for kind, view in (("news", "event_timeline"), ("clicks", "click_series")):
        ids = [event["event_id"] for event in events if event["kind"] == kind]
        c = reports.table(view).c
        seen = reports.select(connection, view, Scope(None, first, last, ids))
        rows = reports.fetch(connection, seen.where(c.sightings > 0 if kind == "news" else c.is_during))
        measure = measure_of(rows) if kind == "news" else "users"
        by_slot = kind == "news" and (last - first).days < MOST_DAYS_BY_SLOT
        peaks: dict[str, dict[tuple[charts.Bar, str], int]] = defaultdict(dict)
        for row in rows:
            bar = charts.slot_bar(row["slot"], zone, 0) if by_slot else charts.day_bar(row["day"], 0)
            step = bar, wording.slot(row["slot"], zone) if by_slot else wording.days(row["day"])
            peaks[row["event_id"]][step] = max(peaks[row["event_id"]].get(step, 0), row[measure] or 0)
        most = max((row[measure] or 0 for row in rows), default=0)
        for event_id, series in peaks.items():
            paths[event_id] = path(((*bar[:2], value) for (bar, _), value in series.items()), axis, most)
            texts = ((bar, f"{when}: {amount(value, measure)}") for (bar, when), value in series.items())
            tips[event_id] = charts.tips(texts, axis)
    without_input = sa.select(slots.c.slot).filter_by(stream=stream.name, status="missing").order_by(slots.c.slot)
    gaps = connection.scalars(without_input.where(slots.c.day.between(first, last)))
    missing = (charts.slot_bar(slot, zone, 1) for slot in gaps)
    return Sparklines(axis, paths, tips, charts.bands(missing, axis))


def path(bars: Iterable[charts.Bar], axis: charts.Scale, most: float) -> str:
    """Heights are square roots, so that small values still show beside large ones."""
    width = THINNEST * (axis.high - axis.low)
    heights = ((min(low, high - width), high, max(sqrt(value / (most or 1)), LOWEST)) for low, high, value in bars)
    return charts.bars(heights, axis, charts.Scale(0, 1))


def measure_of(timeline: list[Row]) -> str:
    """The column of event_timeline to draw."""
    return "searches" if any(slot["searches"] for slot in timeline) else "attention"


def amount(value: int, measure: str) -> str:
    return {"searches": f"{value:,}+ searches", "attention": f"attention {value:,}"}.get(measure, f"{value:,}")
