"""Reading stored inputs as the online detector wants them: by ranges of slot numbers, with times as numbers."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from eventdetect.news.profiling import HitRow, QueryRow
from eventdetect.slots import SLOT, numbered
from eventdetect.store import bulk
from eventdetect.store.tables import inputs

_DOCUMENTS = pa.schema(
    {"id": pa.int64(), "slot": pa.int64(), "published": pa.int64()}
    | dict.fromkeys(("outlet", "title", "snippet"), pa.string())
    | {"mangled": pa.int8()}
)


def documents(connection: sa.Connection, stream: str, slots: range) -> pa.Table:
    """In order of slot. `published` is in seconds since 1970."""
    c = inputs.documents.c
    columns = c.id, c.slot, _seconds(c.published_at), c.outlet, c.title, c.snippet, sa.cast(c.mangled, sa.Integer)
    rows = _read(connection, stream, slots, *columns)
    return pa.Table.from_struct_array(pa.array(rows, pa.struct(_DOCUMENTS)))


def queries(connection: sa.Connection, stream: str, slots: range) -> Sequence[QueryRow]:
    c = inputs.queries.c
    return _read(connection, stream, slots, c.slot, c.query, c.rank, c.volume, _seconds(c.observed_at))


def hits(connection: sa.Connection, stream: str, slots: range) -> Sequence[HitRow]:
    """A document came attached if the source that returned it also listed the query. SQLite says so with 1 or 0."""
    c, listed = inputs.hits.c, inputs.queries.c
    is_attached = sa.exists().where(*(listed[name] == c[name] for name in ("stream", "slot", "source", "query")))
    return _read(connection, stream, slots, c.slot, c.query, c.document_id, is_attached)


def _seconds(moment: sa.ColumnElement[Any]) -> sa.ColumnElement[int]:
    return sa.cast(sa.extract("epoch", moment), sa.BigInteger)


def _read(connection: sa.Connection, stream: str, slots: range, *columns: Any) -> Sequence[Any]:
    c = columns[0].table.c
    selected = (_seconds(column) // SLOT.seconds if column is c.slot else column for column in columns)
    within = (c.stream == stream) & (c.slot >= numbered(slots.start)) & (c.slot < numbered(slots.stop))
    return bulk.fetch(connection, sa.select(*selected).where(within).order_by(c.slot))
