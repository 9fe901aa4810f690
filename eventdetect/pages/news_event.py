"""A news event's page."""

from collections import defaultdict
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from eventdetect import wording
from eventdetect.pages import charts, sparklines
from eventdetect.reading.details import NewsEvent
from eventdetect.workspace import Stream


def context(connection: sa.Connection, stream: Stream, found: NewsEvent) -> dict[str, Any]:
    event, zone, measure = found.event, stream.settings.timezone, sparklines.measure_of(found.timeline)
    x = charts.calendar(event["first_day"], event["last_day"])

    def step(slot: datetime, value: float | None) -> tuple[charts.Bar, str]:
        text = f"{wording.slot(slot, zone)}: {sparklines.amount(round(value or 0), measure)}"
        return charts.slot_bar(slot, zone, value or 0), text

    interest = [step(slot["slot"], slot[measure]) for slot in found.timeline if slot["sightings"]]
    y = charts.counts(max((height for (_, _, height), _ in interest), default=0))
    missing = (charts.slot_bar(slot["slot"], zone, 1) for slot in found.timeline if slot["status"] == "missing")
    lanes = defaultdict(list)
    for seen in found.sightings:
        lanes[seen["query_key"]].append(step(seen["slot"], seen["volume" if measure == "searches" else "attention"]))
    most = max((height for lane in lanes.values() for (_, _, height), _ in lane), default=0)
    return {
        "x": x,
        "y": y,
        "measure": measure,
        "layers": {"missing": charts.bands(missing, x), "area": charts.bars((bar for bar, _ in interest), x, y)},
        "tips": charts.tips(interest, x),
        "lanes": {key: sparklines.path((bar for bar, _ in lane), x, most) for key, lane in lanes.items()},
        "lane_tips": {key: charts.tips(lane, x) for key, lane in lanes.items()},
    }
