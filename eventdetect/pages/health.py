"""Whether input is arriving: sources, a calendar of slots, gaps, and click logs."""

from collections import Counter, defaultdict
from datetime import UTC, date, datetime, timedelta
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from eventdetect.files import inbox
from eventdetect.operations.status import remedy, status
from eventdetect.pages.choices import Choices
from eventdetect.reading import reports
from eventdetect.reading.reports import Row, Scope
from eventdetect.slots import SLOT
from eventdetect.store.tables.collection import polls, searches
from eventdetect.workspace import Stream

MOST_GAPS = 50
WEEK = timedelta(days=7)


def context(stream: Stream, chosen: Choices) -> dict[str, Any]:
    now = status(stream)  # First, because a request that held two connections at once could starve the pool.
    with stream.database.read() as connection:
        shown = {"status": now, "remedy": partial(remedy, stream), "week": _last_week(connection, stream)}
        return (
            shown
            | {"inbox": inbox.stream_folder(stream.home, stream.name), "in_airflow": stream.in_airflow}
            | _calendar(connection, stream, chosen)
        )


def _last_week(connection: sa.Connection, stream: Stream) -> dict[str, sa.Row[Any]]:
    """Each source's totals. They are read from the tables, as the view `source_health` waits for a slot to be known."""
    asked = sa.union_all(
        *(
            sa.select(*table.c["source", "status", "items"]).where(
                table.c.stream == stream.name, table.c.slot > datetime.now(UTC) - WEEK, table.c.status != "skipped"
            )
            for table in (polls, searches)
        )
    ).subquery()
    totals = sa.select(
        asked.c.source,
        sa.func.count().label("requests"),
        sa.func.count(sa.case((asked.c.status.in_(["failed", "frozen"]), 1))).label("failures"),
        sa.func.coalesce(sa.func.sum(asked.c["items"]), 0).label("found"),
    )
    return {row.source: row for row in connection.execute(totals.group_by(asked.c.source))}


def _calendar(connection: sa.Connection, stream: Stream, chosen: Choices) -> dict[str, Any]:
    latest = reports.read(connection, "slot_health", Scope(stream.name, last_day=chosen.last_day), limit=1)
    if not latest:
        return {"slots": []}
    last = latest[0]["day"]
    year = Scope(stream.name, (last.replace(day=15) - timedelta(days=335)).replace(day=1), last)
    slots = reports.read(connection, "slot_health", year)
    zone = ZoneInfo(stream.settings.timezone)
    months: dict[date, list[tuple[int, int, Row]]] = defaultdict(list)
    for slot in slots:
        middle = (slot["slot"] - SLOT / 2).astimezone(zone)
        months[middle.date().replace(day=1)].append((middle.day - 1, middle.hour // 3, slot))
    gaps = reports.read(connection, "gaps", year)
    before = slots[-1]["day"] - timedelta(days=1)
    return {
        "slots": slots,
        "slot_length": SLOT,
        "months": months,
        "statuses": Counter(slot["status"] for slot in slots),
        "detected": next((slot["slot"] for slot in slots if slot["is_detected"]), None),
        "gaps": gaps[:MOST_GAPS],
        "gap_count": len(gaps),
        "before": before if reports.read(connection, "slot_health", Scope(stream.name, None, before), 1) else None,
    }
