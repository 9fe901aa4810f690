"""The daily brief."""

from collections import Counter
from datetime import date, timedelta
from typing import Any

import sqlalchemy as sa

from eventdetect.pages import sparklines
from eventdetect.pages.choices import Choices
from eventdetect.pages.rendering import render
from eventdetect.reading import details, headlines, listing, reports
from eventdetect.reading.reports import Scope
from eventdetect.workspace import Stream

TRENDS = ("new", "growing", "steady", "fading")
# How many of each section's events are told in full. The rest are named.
TOLD = {"Top stories": 3, "New": 12, "Growing": 6, "Steady": 3, "Fading": 3}
DAY = timedelta(days=1)


def brief(stream: Stream, day: date | None = None) -> str:
    """One self-contained HTML page about a day, by default the latest with an event."""
    with stream.database.read() as connection:
        return render("brief.html", stream, served=False, **context(connection, stream, Choices(day=day)))


def context(connection: sa.Connection, stream: Stream, chosen: Choices) -> dict[str, Any]:
    news = listing.period(connection, stream.name, "news")
    period = news or listing.period(connection, stream.name)
    if not (day := chosen.day or (period[1] if period else None)):
        return {"day": None}
    today = Scope(stream.name, day, day)
    rows = reports.read(connection, "daily_brief", today)
    rows.sort(key=lambda row: (row["kind"] != "news", -row["strength"] * row["interest"], -row["strength"]))
    top = [row for row in rows[:3] if row["interest"]]
    sections = {"Top stories": top} | {
        trend.title(): [row for row in rows if row["trend"] == trend and row not in top] for trend in TRENDS
    }
    told = [row for title, events in sections.items() for row in events[: TOLD[title]]]
    ids = [row["event_id"] for row in told]
    slots = reports.read(connection, "slot_health", today)
    # The latest events may be old only because the sources have failed since.
    since = reports.read(connection, "gaps", Scope(stream.name, day + DAY)) if news and not chosen.day else []
    return {
        "missing_since": sum(gap["slots"] for gap in since if gap["status"] == "missing"),
        "day": day,
        "day_before": day - DAY,
        "day_after": day + DAY,
        "trends": {trend: number for trend in TRENDS if (number := sum(row["trend"] == trend for row in rows))},
        "sections": sections,
        "told": TOLD,
        "queries": details.queries_within(connection, Scope(None, day - DAY, day, ids)),
        "headlines": headlines.of_day(connection, ids, day, most=3),
        "sparks": sparklines.draw(connection, stream, told, day - 6 * DAY, day),
        "uncovered": reports.read(connection, "uncovered_queries", today, limit=12),
        "slots": Counter(slot["status"] if slot["is_detected"] else "waiting" for slot in slots),
    }
