"""Storing what ECO found."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import Any

import sqlalchemy as sa

from eventdetect.store.tables import click_events as tables
from eventdetect.store.tables.click_events import click_events, click_months, click_unmet_searches
from eventdetect.store.upsert import upsert

# The lists that an event holds, and the table of each.
PARTS = {
    "queries": tables.click_event_queries,
    "pages": tables.click_event_pages,
    "edges": tables.click_event_edges,
    "series": tables.click_event_days,
    "strengths": tables.click_event_strengths,
}


def months(connection: sa.Connection, stream: str) -> dict[date, tuple[str, Any]]:
    """The inputs and settings with which each month was read."""
    columns = sa.select(click_months.c.month, click_months.c.inputs, click_months.c.settings)
    rows = connection.execute(columns.where(click_months.c.stream == stream))
    return {month: (inputs, settings) for month, inputs, settings in rows}


def findings(connection: sa.Connection, stream: str) -> dict[date, bytes]:
    columns = sa.select(click_months.c.month, click_months.c.findings)
    return {row.month: row.findings for row in connection.execute(columns.where(click_months.c.stream == stream))}


def replace_months(
    connection: sa.Connection, stream: str, rows: Sequence[Mapping[str, Any]], gone: Collection[date]
) -> None:
    connection.execute(click_months.delete().where(click_months.c.stream == stream, click_months.c.month.in_(gone)))
    upsert(connection, click_months, [{"stream": stream, **row} for row in rows])


def replace_events(
    connection: sa.Connection, stream: str, events: Sequence[Mapping[str, Any]], unchanged: Collection[str]
) -> None:
    """Make `events` the stream's events. Those named in `unchanged` are not written again."""
    stored = set(connection.scalars(sa.select(click_events.c.id).where(click_events.c.stream == stream)))
    kept = stored.intersection(unchanged)
    if gone := [{"gone": name} for name in stored - kept]:
        for column in (click_events.c.id, *(table.c.event_id for table in PARTS.values())):
            connection.execute(column.table.delete().where(column == sa.bindparam("gone")), gone)
    fresh = [event for event in events if event["id"] not in kept]
    _insert(connection, click_events, [{"stream": stream, **event} for event in fresh])
    for part, table in PARTS.items():
        _insert(connection, table, [{"event_id": event["id"], **row} for event in fresh for row in event[part]])

    connection.execute(click_unmet_searches.delete().where(click_unmet_searches.c.stream == stream))
    # Of two rises of one search in a month, the larger stands.
    rises = [{"stream": stream, **event, **search} for event in events for search in event["unmet_searches"]]
    largest = {(rise["month"], rise["query"]): rise for rise in sorted(rises, key=lambda rise: rise["users"])}
    _insert(connection, click_unmet_searches, list(largest.values()))


def _insert(connection: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        names = table.columns.keys()
        connection.execute(table.insert(), [{name: row[name] for name in names} for row in rows])
