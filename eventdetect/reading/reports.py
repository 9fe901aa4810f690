"""Reading the views: the same rows, types and order on both databases."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from difflib import get_close_matches
from functools import cache
from typing import Any

import sqlalchemy as sa

from eventdetect.errors import EventDetectError
from eventdetect.formats import plain
from eventdetect.queries import query_key
from eventdetect.reading import search
from eventdetect.settings.beats import Beat
from eventdetect.store import aliases, versions, views
from eventdetect.store.tables import records
from eventdetect.store.tables.click_events import click_events
from eventdetect.store.tables.columns import Moment, among
from eventdetect.store.tables.news import events

Row = dict[str, Any]

SHORTEST_ID = 3
YEARS = range(1900, 2200)  # Another is a slip, and near year 1 there is no day before.
# Columns that hold outside text and may be sorted by. Postgres would sort them by its locale.
_TEXTS = {"query", "query_key", "outlet", "source", "title", "url"}


@dataclass(frozen=True)
class Scope:
    """Which rows. Days are both included, and a row with a period counts if it touches them."""

    stream: str | None = None
    first_day: date | None = None
    last_day: date | None = None
    events: Sequence[str] | None = None
    query: str | None = None
    beats: Sequence[Beat] = ()  # A row's event must be on them all.
    own_days: tuple[date, date] | None = None  # Those of its one event.

    def __post_init__(self) -> None:
        for day in filter(None, (self.first_day, self.last_day)):
            if day.year not in YEARS:
                raise EventDetectError(f"{day} is not in a year from {YEARS[0]} to {YEARS[-1]}")
        if self.first_day and self.last_day and self.first_day > self.last_day:
            raise EventDetectError(f"the first day, {self.first_day}, is after the last, {self.last_day}")


class NoSuchEventError(EventDetectError):
    pass


def event(connection: sa.Connection, event_id: str) -> Row:
    """The row of all_events for the event that has this id or took it over. An id's first characters will do."""
    current = aliases.resolve(connection, _completed(connection, plain(event_id).strip().lower()))
    if not (found := read(connection, "all_events", Scope(events=[current]))):
        ending = versions.ending(connection, current)
        raise NoSuchEventError(ending or f"there is no event {event_id!r}; `eventdetect events` lists the ids")
    return found[0]


def _completed(connection: sa.Connection, start: str) -> str:
    """The one id that begins with these characters, or else the characters themselves."""
    ids: set[str] = set()
    for holder in (events, click_events, records.aliases) if len(start) >= SHORTEST_ID and start.isalnum() else ():
        following = sa.select(holder.c.id).where(holder.c.id >= start).order_by(holder.c.id).limit(3)
        ids.update(id for id in connection.scalars(following) if id.startswith(start))
    if not ids or start in ids:
        return start
    if len({aliases.resolve(connection, id) for id in ids}) > 1:
        raise EventDetectError(
            f"{start!r} begins several ids, such as {' and '.join(sorted(ids)[:2])}: give more of it"
        )
    return min(ids)


def scope_of(connection: sa.Connection, scope: Scope, event_id: str | None) -> Scope:
    """The scope narrowed to one event, if an id is given."""
    if not event_id:
        return scope
    found = event(connection, event_id)
    days = found["first_day"], found["last_day"]
    return replace(scope, stream=found["stream"], events=[found["event_id"]], own_days=days)


def find(name: str) -> views.View:
    known = views.catalogue()
    name = name.replace("-", "_")
    if name not in known:
        close = get_close_matches(name, known, cutoff=0.5) or sorted(known)
        raise EventDetectError(f"there is no report {name!r}; try {', '.join(close)}")
    return known[name]


@cache
def table(name: str) -> sa.TableClause:
    return sa.table(name, *(sa.column(column, _type(column)) for column in views.catalogue()[name].columns))


def _type(column: str) -> Any:
    """SQLite has no such types, so a column's name tells."""
    ending = column.rpartition("_")[2]
    if column.startswith("is_"):
        return sa.Boolean
    return {"day": sa.Date, "slot": Moment, "at": Moment}.get(ending)


def select(connection: sa.Connection, name: str, scope: Scope, limit: int | None = None) -> sa.Select[Any]:
    view = find(name)
    c = table(view.name).c
    statement = sa.select(*c)
    if view.summed:
        keys = [column for column in c if column.name not in (*view.summed, "day")]
        sums = [sa.cast(sa.func.sum(c[name]), sa.BigInteger).label(name) for name in view.summed]
        statement = sa.select(*keys, *sums).group_by(*keys)
    order = []
    for term in view.order:
        key = c[term.removesuffix(" DESC")]
        bytewise = key.collate("C") if key.name in _TEXTS and connection.dialect.name == "postgresql" else key
        order.append((bytewise.desc() if term.endswith(" DESC") else bytewise.asc()).nulls_last())
    if scope.beats:
        ids = _named(view.name, "beat or section", "event_id")
        statement = statement.where(sa.or_(*(search.on(connection, scope.stream, scope.beats, id) for id in ids)))
    return statement.where(*within(view.name, scope)).order_by(*order).limit(limit)


def read(connection: sa.Connection, name: str, scope: Scope, limit: int | None = None) -> list[Row]:
    return fetch(connection, select(connection, name, scope, limit))


def count(connection: sa.Connection, statement: sa.Select[Any]) -> int:
    """How many rows it has without its limit."""
    return (
        connection.scalar(sa.select(sa.func.count()).select_from(statement.limit(None).order_by(None).subquery())) or 0
    )


def stream(connection: sa.Connection, statement: sa.Select[Any]) -> Iterator[Row]:
    """As `fetch`, for more rows than memory should hold."""
    result = connection.execute(statement, execution_options={"yield_per": 5000})
    names = list(result.keys())
    return (dict(zip(names, row, strict=True)) for row in result)


def fetch(connection: sa.Connection, statement: sa.Select[Any]) -> list[Row]:
    result = connection.execute(statement)
    names = list(result.keys())
    return [dict(zip(names, row, strict=True)) for row in result.all()]


def within(name: str, scope: Scope) -> list[sa.ColumnElement[bool]]:
    """The conditions that hold a view to a scope, but for its beats."""
    c = table(name).c
    conditions = []
    if scope.stream is not None and scope.events is None:  # No two streams share an id.
        conditions.append(sa.or_(*(column == scope.stream for column in _named(name, "stream", "stream"))))
    if scope.first_day:
        conditions.append(_named(name, "period", "day" if "day" in c else "last_day")[0] >= scope.first_day)
    if scope.last_day:
        conditions.append(_named(name, "period", "day" if "day" in c else "first_day")[0] <= scope.last_day)
    if scope.own_days and "place" in c:  # Without these, a view that gives places would rank every day.
        conditions += [c.stream == scope.stream, c.day.between(*scope.own_days)]
    if scope.events is not None:
        conditions.append(sa.or_(*(among(column, scope.events) for column in _named(name, "event", "event_id"))))
    if scope.query is not None:
        conditions.append(_named(name, "query", "query_key", "query")[-1] == query_key(plain(scope.query)))
    return conditions


def _named(view: str, what: str, *endings: str) -> list[sa.ColumnClause[Any]]:
    """The columns whose names end so, the shortest name first."""
    if columns := [column for column in table(view).c if column.name.endswith(endings)]:
        return sorted(columns, key=lambda column: len(column.name))
    raise EventDetectError(f"the report {view} cannot be narrowed to one {what}")
