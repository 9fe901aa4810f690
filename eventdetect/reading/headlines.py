"""Choosing the few headlines that tell an event."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from math import sqrt

import sqlalchemy as sa

from eventdetect.reading import reports
from eventdetect.reading.reports import Row, Scope

VARIED = 30  # So many of an event's first headlines do not repeat one another.
REPORT_MIN = 0.5  # A headline less likely than this to report what happened is a preview, a question or the like.
DAY_OLD = 0.25  # The worth of yesterday's headline beside today's.


def of_event(connection: sa.Connection, event: Row) -> list[Row]:
    """All of them, so ordered that any first few tell the whole story.

    The most relevant tend to be the first reports, so the event's days take turns, the busier ones more often.
    """
    days: dict[date, list[Row]] = defaultdict(list)
    for row in reports.read(connection, "event_headlines", Scope(events=[event["event_id"]])):
        days[max(row["day"] or date.min, event["first_day"])].append(row)
    turns = [
        (row["relevance"] * sqrt(len(rows)) / turn, row) for rows in days.values() for turn, row in enumerate(rows, 1)
    ]
    ordered = [row for _, row in sorted(turns, key=lambda pair: -pair[0])]
    first = _varied(ordered, VARIED)
    return [*first, *(row for row in ordered if row not in first)]


def of_day(connection: sa.Connection, events: list[Row], day: date, most: int) -> dict[str, list[Row]]:
    """For each listed event its own headline, then the best reports of the day or, less gladly, of the day before."""
    from eventdetect.news.classifiers import report_chances  # It needs NumPy, which `show` can do without.

    chosen = {
        event["event_id"]: [{"title": event["summary"], "url": event["headline_url"], "outlet": event["outlet"]}]
        for event in events
    }
    rows = reports.read(connection, "event_headlines", Scope(None, day - timedelta(days=1), day, list(chosen)))
    chances = report_chances([row["title"] for row in rows])
    rows = [row for row, chance in zip(rows, chances, strict=True) if chance >= REPORT_MIN]
    for row in sorted(rows, key=lambda row: -row["relevance"] * (1 if row["day"] == day else DAY_OLD)):
        chosen[row["event_id"]].append(row)
    return {event_id: _varied(rows, most) for event_id, rows in chosen.items()}


def _varied(rows: Iterable[Row], most: int) -> list[Row]:
    """Outlets reword a headline as a story moves, which the test for exact copies does not catch."""
    chosen: list[tuple[set[str], Row]] = []
    for row in rows:
        words = set(row["title"].casefold().split())
        if len(chosen) < most and all(len(words & others) <= len(words | others) / 2 for others, _ in chosen):
            chosen.append((words, row))
    return [row for _, row in chosen]
