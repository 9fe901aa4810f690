"""The daily brief."""

from collections import Counter, defaultdict
from dataclasses import replace
from datetime import date, timedelta
from typing import Any

import sqlalchemy as sa

from eventdetect import wording
from eventdetect.errors import EventDetectError
from eventdetect.pages import sparklines
from eventdetect.pages.choices import Choices
from eventdetect.pages.rendering import render
from eventdetect.reading import demand, headlines, listing, reports, streams
from eventdetect.reading.reports import Scope
from eventdetect.workspace import Stream

LEADS = 3  # So many stories are told with as many headlines.
TOP = 12
DAY = timedelta(days=1)


def brief(stream: Stream, day: date | None = None, **narrowing: str) -> str:
    """One self-contained HTML page about a day, by default the latest with an event.

    `narrowing` is any of `beat`, `section` and `without`, as in a page's address.
    """
    chosen = Choices(day=day, **narrowing)  # type: ignore[arg-type]
    with stream.database.read() as connection:
        if not (page := context(connection, stream, chosen))["day"]:
            raise EventDetectError(streams.without_events(connection, stream.name))
        return render("brief.html", stream, chosen, served=False, **page)


def context(connection: sa.Connection, stream: Stream, chosen: Choices) -> dict[str, Any]:
    news = listing.period(connection, stream.name, "news")
    if not (period := news or listing.period(connection, stream.name)):
        return {"day": None}
    day = chosen.day or period[1]
    today = replace(chosen.scope(stream), first_day=day, last_day=day)
    first, last = streams.days_of_data(connection, stream.name)
    if not first <= day <= last:
        covered = wording.days(first, last)
        raise EventDetectError(f"there is no data for {wording.days(day)}: stream {stream.name} covers {covered}")
    rows = listing.find(connection, today).events
    top, sections = rows[:TOP], defaultdict(list)
    for row in rows[TOP:]:
        sections["clicks" if row["kind"] == "clicks" else row["section"] or "other"].append(row)
    slots = reports.read(connection, "slot_health", Scope(stream.name, day, day))
    # The latest events may be old only because the sources have failed since.
    since = reports.read(connection, "gaps", Scope(stream.name, day + DAY)) if news and not chosen.day else []
    return {
        "missing_since": sum(gap["slots"] for gap in since if gap["status"] == "missing"),
        "day": day,
        "day_before": day - DAY if day > first else None,
        "day_after": day + DAY if day < last else None,
        "total": len(rows),
        "leads": top[:LEADS],
        "top": top[LEADS:],
        "growing": [row for row in rows if row["state"] == "growing"],
        "sections": sections,
        "headlines": headlines.of_day(connection, top[:LEADS], day, most=LEADS),
        "sparks": sparklines.draw(connection, stream, top, day - DAY, day),
        "uncovered": demand.stories(connection, today, stream.settings.language),
        "slots": Counter(slot["status"] if slot["is_detected"] else "waiting" for slot in slots),
    }
