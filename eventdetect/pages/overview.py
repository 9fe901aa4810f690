"""The first page: a stream's events on a timeline."""

from datetime import date, timedelta
from typing import Any

import sqlalchemy as sa

from eventdetect.pages import sparklines
from eventdetect.pages.choices import Choices
from eventdetect.reading import details, listing
from eventdetect.reading.reports import Scope
from eventdetect.workspace import Stream

PAGE_EVENTS = 30


def context(connection: sa.Connection, stream: Stream, chosen: Choices) -> dict[str, Any]:
    first, last = chosen.first_day, chosen.last_day
    if not (first or last or chosen.search):
        first, last = listing.recent_days(connection, stream.name, chosen.kind, PAGE_EVENTS) or (None, None)
    found = listing.find(
        connection,
        Scope(stream.name, first, last),
        kind=chosen.kind,
        search=chosen.search,
        sort=chosen.sort,
        limit=PAGE_EVENTS,
        offset=(chosen.page - 1) * PAGE_EVENTS,
    )
    page: dict[str, Any] = {"found": found, "first": first, "last": last, "page_events": PAGE_EVENTS}
    if first and last:
        page |= _neighbours(first, last)
    if not found.events:
        return page | {"period": listing.period(connection, stream.name)}
    first = first or min(event["first_day"] for event in found.events)
    last = last or max(event["last_day"] for event in found.events)
    shown = Scope(None, first, last, [event["event_id"] for event in found.events])
    sparks = sparklines.draw(connection, stream, found.events, first, last)
    return page | {"sparks": sparks, "queries": details.queries_within(connection, shown)}


def _neighbours(first: date, last: date) -> dict[str, dict[str, date]]:
    """The periods of the same length before and after."""
    length = last - first + timedelta(days=1)
    return {
        "earlier": {"from": first - length, "to": last - length},
        "later": {"from": first + length, "to": last + length},
    }
