"""A news event's page."""

from collections import defaultdict
from math import log2
from typing import Any

import sqlalchemy as sa

from eventdetect import wording
from eventdetect.pages import charts, sparklines
from eventdetect.reading import reports
from eventdetect.reading.details import NewsEvent
from eventdetect.reading.reports import Scope
from eventdetect.workspace import Stream


def context(connection: sa.Connection, stream: Stream, found: NewsEvent) -> dict[str, Any]:
    event, zone, measure = found.event, stream.settings.timezone, sparklines.measure_of(found.timeline)
    x = charts.calendar(event["first_day"], event["last_day"])
    interest = {slot["slot"]: charts.slot_bar(slot["slot"], zone, slot[measure] or 0) for slot in found.timeline}
    y = charts.counts(max((height for _, _, height in interest.values()), default=0))
    texts = [
        (bar, f"{wording.slot(at, zone)}: {sparklines.amount(int(bar[2]), measure)}") for at, bar in interest.items()
    ]
    missing = (charts.slot_bar(slot["slot"], zone, 1) for slot in found.timeline if slot["status"] == "missing")
    places = defaultdict(list)
    for sighting in reversed(reports.read(connection, "query_history", Scope(events=[event["event_id"]]))):
        slot, rank = sighting["slot"], sighting["rank"]
        text = f"{wording.slot(slot, zone)}: {f'number {rank} on the chart' if rank else 'trending'}"
        places[sighting["query_key"]].append((charts.slot_bar(slot, zone, 1 / log2(1 + (rank or 1))), text))
    return {
        "x": x,
        "y": y,
        "measure": measure,
        "layers": {"missing": charts.bands(missing, x), "area": charts.bars(interest.values(), x, y)},
        "tips": charts.tips(texts, x),
        "lanes": {key: charts.bars((bar for bar, _ in lane), x, charts.Scale(0, 1)) for key, lane in places.items()},
        "lane_tips": {key: charts.tips(lane, x) for key, lane in places.items()},
    }
