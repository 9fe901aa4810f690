"""Writing many rows at once."""

import io
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.csv
import sqlalchemy as sa

from eventdetect.store.upsert import insert

BATCH_ROWS = 50_000


def load(connection: sa.Connection, table: sa.Table, rows: pa.Table) -> None:
    """Append rows whose columns are named as the table's. Timestamps must be in UTC."""
    quote = connection.dialect.identifier_preparer.quote
    target = f"{quote(table.name)} ({', '.join(map(quote, rows.column_names))})"
    append = _insert_into_sqlite if connection.dialect.name == "sqlite" else _copy_into_postgres
    for batch in rows.to_batches(BATCH_ROWS):
        if batch.num_rows:
            append(connection, target, batch)


def merge(
    connection: sa.Connection, table: sa.Table, rows: pa.Table, on_conflict: Callable[[Any], Any], returning: str
) -> list[Any]:
    """Insert rows with distinct keys, settle conflicts as told, and return one column of the rows that changed."""
    columns = (sa.Column(name, table.c[name].type) for name in rows.column_names)
    staged = sa.Table(f"staged_{table.name}", sa.MetaData(), *columns, prefixes=["TEMPORARY"])
    staged.create(connection)
    load(connection, staged, rows)
    # Without a WHERE, SQLite reads ON CONFLICT as the start of a join.
    statement = insert(connection, table).from_select(rows.column_names, sa.select(staged).where(sa.true()))
    changed = list(connection.scalars(on_conflict(statement).returning(table.c[returning])))
    staged.drop(connection)
    return changed


def _copy_into_postgres(connection: sa.Connection, target: str, batch: pa.RecordBatch) -> None:
    text = io.BytesIO()
    pyarrow.csv.write_csv(batch, text, pyarrow.csv.WriteOptions(include_header=False))
    text.seek(0)
    connection.connection.cursor().copy_expert(f"COPY {target} FROM STDIN (FORMAT csv)", text, 1 << 20)


def _insert_into_sqlite(connection: sa.Connection, target: str, batch: pa.RecordBatch) -> None:
    rows = list(zip(*(_text_times(column).to_pylist() for column in batch.columns), strict=True))
    connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({', '.join('?' * batch.num_columns)})", rows)


def _text_times(column: pa.Array) -> pa.Array:
    """As SQLAlchemy stores them in SQLite."""
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("s"), safe=False)
    return column.cast(pa.string()) if pa.types.is_temporal(column.type) else column
