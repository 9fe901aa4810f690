"""Whether input is arriving: sources, a calendar of slots, and gaps."""

from collections import Counter, defaultdict
from datetime import date, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from eventdetect.operations.status import status
from eventdetect.pages.choices import Choices
from eventdetect.reading import reports
from eventdetect.reading.reports import Row, Scope
from eventdetect.slots import SLOT
from eventdetect.workspace import Stream

MOST_GAPS = 50


def context(stream: Stream, chosen: Choices) -> dict[str, Any]:
    now = status(stream)  # First, because a request that held two connections at once could starve the pool.
    with stream.database.read() as connection:
        return {"status": now} | _calendar(connection, stream, chosen)


def _calendar(connection: sa.Connection, stream: Stream, chosen: Choices) -> dict[str, Any]:
    latest = reports.read(connection, "slot_health", Scope(stream.name, last_day=chosen.last_day), limit=1)
    if not latest:
        return {"slots": [], "week": {}}
    last = latest[0]["day"]
    year = Scope(stream.name, (last.replace(day=15) - timedelta(days=335)).replace(day=1), last)
    slots = reports.read(connection, "slot_health", year)
    zone = ZoneInfo(stream.settings.timezone)
    months: dict[date, list[tuple[int, int, Row]]] = defaultdict(list)
    for slot in slots:
        middle = (slot["slot"] - SLOT / 2).astimezone(zone)
        months[middle.date().replace(day=1)].append((middle.day - 1, middle.hour // 3, slot))
    week: dict[str, Counter[str]] = defaultdict(Counter)
    for row in reports.read(connection, "source_health", Scope(stream.name, last - timedelta(days=6), last)):
        week[row["source"]].update({name: row[name] for name in ("requests", "failures", "items")})
    before = slots[-1]["day"] - timedelta(days=1)
    return {
        "week": week,
        "slots": slots,
        "months": months,
        "statuses": Counter(slot["status"] for slot in slots),
        "detected": next((slot["slot"] for slot in slots if slot["is_detected"]), None),
        "gaps": reports.read(connection, "gaps", year, MOST_GAPS),
        "before": before if reports.read(connection, "slot_health", Scope(stream.name, None, before), 1) else None,
    }
