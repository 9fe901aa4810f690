"""Writing and reading the record of what sources were asked."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from eventdetect.store.tables.collection import polls, searches, sources
from eventdetect.store.tables.inputs import queries
from eventdetect.store.upsert import insert, upsert

Row = sa.Row[Any]

# Statuses of polls and searches.
FLAWLESS = ("ok", "rejected")
ANSWERED = (*FLAWLESS, "partial")
GAVE_ITEMS = ("ok", "partial")
FAILED = ("failed", "frozen")


def health(connection: sa.Connection, stream: str) -> dict[str, Row]:
    return {row.source: row for row in connection.execute(sources.select().where(sources.c.stream == stream))}


def note_health(
    connection: sa.Connection,
    stream: str,
    source: str,
    at: datetime,
    status: str,
    message: str | None,
    **values: object,
) -> None:
    """Hold `inputs.lock`."""
    old = connection.execute(sources.select().filter_by(stream=stream, source=source)).first()
    values |= {
        "stream": stream,
        "source": source,
        "status": status,
        "message": None if status in FLAWLESS else message,
        "first_asked_at": min(old.first_asked_at, at) if old else at,
        "last_asked_at": at,
        "last_answered_at": at if status in ANSWERED else old and old.last_answered_at,
        "failures": (old.failures if old else 0) + 1 if status in FAILED else 0,
    }
    upsert(connection, sources, [values])


def forget_polls(connection: sa.Connection, stream: str, source: str, slot: datetime) -> None:
    """Drop the tries that gave nothing."""
    connection.execute(polls.delete().filter_by(stream=stream, source=source, slot=slot).where(polls.c.status != "ok"))


def add_searches(connection: sa.Connection, rows: list[dict[str, object]]) -> None:
    """A later try replaces an earlier one, unless that was answered beyond doubt: two tasks may try the same query."""
    statement = insert(connection, searches)
    old, new = searches.c, statement.excluded
    values = {name: new[name] for name in rows[0]}
    values["doubts"] = sa.case((new.doubts > 0, sa.func.coalesce(old.doubts, 0) + 1), else_=0)
    for name in ("status", "message"):  # Being passed over does not wipe out what went wrong.
        values[name] = sa.case((new.status == "skipped", old[name]), else_=new[name])
    is_better = ~_gave_items(old) | ((old.doubts > 0) & _gave_items(new))
    keys = list(searches.primary_key)
    connection.execute(statement.on_conflict_do_update(index_elements=keys, set_=values, where=is_better), rows)


def _gave_items(row: Any) -> sa.ColumnElement[bool]:
    """Not IN, which SQLAlchemy cannot expand in a statement that is run for many rows."""
    return sa.or_(*(row.status == status for status in GAVE_ITEMS))


def polls_between(
    connection: sa.Connection, stream: str, names: Collection[str], first: datetime, last: datetime
) -> Sequence[Row]:
    columns = polls.c["slot", "source", "polled_at", "status", "message"]
    chosen = sa.select(*columns).where(_in(polls, stream, first, last), polls.c.source.in_(names))
    return connection.execute(chosen.order_by("polled_at")).all()


def searches_between(
    connection: sa.Connection, stream: str, source: str, first: datetime, last: datetime
) -> Sequence[Row]:
    columns = searches.c["slot", "query", "searched_at", "status", "items", "message", "doubts"]
    chosen = sa.select(*columns).where(_in(searches, stream, first, last), searches.c.source == source)
    return connection.execute(chosen).all()


def queries_between(
    connection: sa.Connection, stream: str, first: datetime, last: datetime, of_sources: Collection[str] | None
) -> Sequence[Row]:
    chosen = sa.select(*queries.c["slot", "query", "rank", "volume"]).where(_in(queries, stream, first, last))
    return connection.execute(chosen if of_sources is None else chosen.where(queries.c.source.in_(of_sources))).all()


def slots_with_queries(connection: sa.Connection, stream: str, first: datetime, last: datetime) -> set[datetime]:
    return set(connection.scalars(sa.select(queries.c.slot).where(_in(queries, stream, first, last)).distinct()))


def _in(table: sa.Table, stream: str, first: datetime, last: datetime) -> sa.ColumnElement[bool]:
    return sa.and_(table.c.stream == stream, table.c.slot.between(first, last))
