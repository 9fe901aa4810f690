"""A news event's page."""

from collections import defaultdict
from math import log2
from typing import Any

import sqlalchemy as sa

from eventdetect.pages import charts
from eventdetect.reading import reports
from eventdetect.reading.details import NewsEvent
from eventdetect.reading.reports import Scope
from eventdetect.workspace import Stream


def context(connection: sa.Connection, stream: Stream, found: NewsEvent) -> dict[str, Any]:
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
