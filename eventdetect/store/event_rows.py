"""The stored rows of events of either kind, and what they become when an editor merges events."""

from collections.abc import Collection
from typing import Any, Literal

import sqlalchemy as sa

from eventdetect.slots import PER_DAY, number
from eventdetect.store.tables import click_events, metadata, news
from eventdetect.store.tables.columns import among

Kind = Literal["news", "clicks"]
Row = dict[str, Any]
Rows = dict[str, list[Row]]  # By table name.

EVENTS: dict[Kind, sa.Table] = {"news": news.events, "clicks": click_events.click_events}
PARTS: dict[Kind, list[sa.Table]] = {
    "news": [news.event_queries, news.event_documents, news.event_keywords, news.profiles],
    "clicks": [table for name, table in metadata.tables.items() if name.startswith("click_event_")],
}

# How two values of a column become one. In any other column, the event that takes the other in keeps its own.
_COMBINED: dict[str, Any] = {
    **dict.fromkeys(("first_slot", "first_day", "status"), min),  # "active" comes before "archived".
    **dict.fromkeys(("last_slot", "last_day", "strength", "provisional"), max),
    **dict.fromkeys(("sightings", "searches", "users", "expected_users"), sum),
}
_RANKED_THINGS = ("query_key", "keyword", "query", "page")


def lock(stream: str, kind: Kind) -> str:
    """The lock to hold while writing a stream's events of a kind."""
    return f"history {stream}" if kind == "news" else f"eco {stream}"


def id_columns(kind: Kind) -> list[sa.Column[str]]:
    """In each table that holds part of an event, the column that names the event."""
    return [EVENTS[kind].c.id, *(table.c.event_id for table in PARTS[kind])]


def standing(connection: sa.Connection, kind: Kind, ids: Collection[str]) -> set[str]:
    """Those of these ids that name a stored event."""
    return set(connection.scalars(sa.select(EVENTS[kind].c.id).where(among(EVENTS[kind].c.id, ids))))


def take(connection: sa.Connection, kind: Kind, ids: Collection[str]) -> dict[str, Rows]:
    """Remove these events from their tables, and return the rows of each."""
    taken: dict[str, Rows] = {id: {column.table.name: [] for column in id_columns(kind)} for id in ids}
    for column in id_columns(kind) if ids else ():
        chosen = among(column, ids)
        for row in connection.execute(column.table.select().where(chosen).order_by(*column.table.primary_key)):
            taken[getattr(row, column.name)][column.table.name].append(row._asdict())
        connection.execute(column.table.delete().where(chosen))
    return taken


def merged(kind: Kind, rows: Rows) -> Rows:
    """The rows of several events as those of the first."""
    event = _combined(rows[EVENTS[kind].name])
    parts = {table.name: _merged_part(table, rows[table.name], event["id"]) for table in PARTS[kind]}
    biggest = max(rows[EVENTS[kind].name], key=lambda row: row["strength"])
    if kind == "news":
        days = (number(event["last_slot"]) - number(event["first_slot"]) + 1) / PER_DAY
        event |= {"peak_slot": biggest["peak_slot"], "days": days, "burst_rate": event["sightings"] / days}
        event |= {"queries": len(parts["event_queries"]), "documents": len(parts["event_documents"])}
    else:
        event |= {name: biggest[name] for name in ("peak_day", "month")}
        event["days"] = (event["last_day"] - event["first_day"]).days + 1
    return {EVENTS[kind].name: [event]} | parts


def _merged_part(table: sa.Table, rows: list[Row], event_id: str) -> list[Row]:
    identity = [column.name for column in table.primary_key if column.name != "event_id"]
    is_ranked_list = identity == ["rank"]
    if is_ranked_list:
        identity = [next(name for name in _RANKED_THINGS if name in table.c)]
    elif "rank" in identity:  # A series for each rank: another event's ranks stand for other things.
        return [row for row in rows if row["event_id"] == event_id]
    alike: dict[tuple[Any, ...], list[Row]] = {}
    for row in rows:
        alike.setdefault(tuple(row[name] for name in identity), []).append(row)
    distinct = [_combined(same) | {"event_id": event_id} for same in alike.values()]
    if not is_ranked_list:
        return distinct
    return [row | {"rank": rank} for rank, row in enumerate(sorted(distinct, key=lambda row: row["rank"]), 1)]


def _combined(rows: list[Row]) -> Row:
    known = {name: [row[name] for row in rows if row[name] is not None] for name in _COMBINED if name in rows[0]}
    return rows[0] | {name: _COMBINED[name](values) for name, values in known.items() if values}
