"""Storing what ECO found."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING, Any

import msgspec
import sqlalchemy as sa

from eventdetect.clicks.eco.events import ClickEvent, Finding, Reading, Summary
from eventdetect.store.tables import click_events as tables
from eventdetect.store.tables.click_events import click_events, click_months, click_unmet_searches

if TYPE_CHECKING:
    from eventdetect.clicks.eco.pipeline import Result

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


def summaries(connection: sa.Connection, stream: str | None) -> dict[date, Summary]:
    rows = connection.execute(sa.select(click_months.c.month, click_months.c.summary).filter_by(stream=stream))
    return {month: msgspec.convert(summary, Summary) for month, summary in sorted(rows) if summary}


def readings(connection: sa.Connection, stream: str) -> dict[date, Reading]:
    """Those of other versions too, as far as this one can decode them, so that their ids can lead to new events."""
    found = {}
    rows = connection.execute(sa.select(click_months.c.month, click_months.c.findings).filter_by(stream=stream))
    for month, packed in rows:
        with suppress(msgspec.ValidationError):
            reading = msgspec.msgpack.decode(packed, type=Reading | list[Finding])
            # Schema 0001 stored the findings alone.
            found[month] = Reading(Summary(month, month), reading) if isinstance(reading, list) else reading
    return found


def delete_months(connection: sa.Connection, stream: str, gone: Collection[date]) -> None:
    for table in (click_months, tables.click_month_queries):
        connection.execute(table.delete().where(table.c.stream == stream, table.c.month.in_(gone)))


def add_month(connection: sa.Connection, stream: str, month: date, inputs: str, used: Any, result: "Result") -> None:
    import pyarrow as pa

    from eventdetect.store import bulk

    keys, summary, queries = {"stream": stream, "month": month}, result.reading.summary, result.queries
    stored = {"findings": msgspec.msgpack.encode(result.reading), "summary": msgspec.to_builtins(summary)}
    _insert(connection, click_months, [keys | stored | {"inputs": inputs, "settings": used}])
    for name, value in (
        keys | {"last_day": max(summary.last_day, month), "tells_clicks": summary.tells_clicks}
    ).items():
        queries = queries.append_column(name, pa.repeat(value, len(queries)))
    bulk.load(connection, tables.click_month_queries, queries)


def replace_week(connection: sa.Connection, stream: str, readings: Mapping[date, Reading]) -> None:
    """The latest month gives the week, unless it is only stray dates."""
    connection.execute(tables.click_week_queries.delete().filter_by(stream=stream))
    if months := [(not reading.summary.is_stray, month) for month, reading in readings.items() if reading.week]:
        rows = [{"stream": stream, **msgspec.structs.asdict(row)} for row in readings[max(months)[1]].week]
        _insert(connection, tables.click_week_queries, rows)


def replace_events(
    connection: sa.Connection, stream: str, found: Sequence[ClickEvent], unchanged: Collection[str]
) -> None:
    """Make `found` the stream's events. Those named in `unchanged` are not written again."""
    events = msgspec.to_builtins(found, builtin_types=[date])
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
