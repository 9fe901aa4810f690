"""The front page: a period's events, the biggest first."""

from datetime import UTC, date, datetime, timedelta
from math import ceil
from typing import Any

import sqlalchemy as sa

from eventdetect.pages import charts, sparklines
from eventdetect.pages.choices import Choices, When
from eventdetect.reading import click_searches, listing, ranking
from eventdetect.reading.reports import Scope
from eventdetect.workspace import Stream

PAGE_EVENTS = 30
HOURS: dict[When, int | None] = {"now": 6, "24h": 24, "7d": 7 * 24, "all": None}
ENOUGH = 10  # Events to fill a screen.
MOST_DAY_LINKS = 8


def context(connection: sa.Connection, stream: Stream, chosen: Choices) -> dict[str, Any]:
    scope, is_download = chosen.scope(stream), chosen.format == "csv"
    has_days = chosen.first_day or chosen.last_day
    when = None if has_days else chosen.when or ("all" if chosen.search else _usual(connection, stream, chosen))
    found = listing.find(
        connection,
        scope,
        kind=chosen.kind,
        search=chosen.search,
        sort=chosen.sort,
        hours=HOURS[when] if when else None,
        only_growing=chosen.growing,
        limit=None if is_download else PAGE_EVENTS,
        offset=0 if is_download else (chosen.page - 1) * PAGE_EVENTS,
    )
    if is_download:
        return {"csv": ("events", listing.FIELDS, found.records())}
    first, last = found.period.first_day, found.period.last_day
    page: dict[str, Any] = {"found": found, "when": when, "pages": ceil(found.total / PAGE_EVENTS), "brief_days": []}
    page["latest"] = ranking.latest_poll(connection, stream.name, found.period) if when else None
    if first and last:
        page |= _neighbours(first, last) if has_days else {}
        page["brief_days"] = charts.each_day(first, last) if (last - first).days < MOST_DAY_LINKS else []
    if not found.events:
        return page | {"period": listing.period(connection, stream.name)}
    first = first or min(event["first_day"] for event in found.events)
    last = last or max(event["last_day"] for event in found.events)
    # Without news, a click log's latest week is the nearest thing to a front page.
    is_front = not (found.period.last_slot or has_days or chosen.search or scope.beats or chosen.page > 1)
    page["click_week"] = click_searches.rising(connection, stream.name) if is_front else None
    return page | {"sparks": sparklines.draw(connection, stream, found.events, first, last)}


def _usual(connection: sa.Connection, stream: Stream, chosen: Choices) -> When:
    """The last 24 hours of a stream that is running. Of another, the shortest period that fills a screen."""
    for when in ("24h", "7d"):
        found = listing.find(connection, Scope(stream.name), kind=chosen.kind, hours=HOURS[when], limit=0)
        is_running = found.period.last_slot and datetime.now(UTC) - found.period.last_slot < timedelta(days=1)
        if found.total >= (1 if is_running else ENOUGH):
            return when
    return "all"


def _neighbours(first: date, last: date) -> dict[str, dict[str, date]]:
    """The periods of the same length before and after."""
    length = last - first + timedelta(days=1)
    return {
        "earlier": {"from": first - length, "to": last - length},
        "later": {"from": first + length, "to": last + length},
    }
