"""Writing and reading many rows at once."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow as pa
import pyarrow.csv
import sqlalchemy as sa

BATCH_ROWS = 50_000
SQLITE_STATEMENT_ROWS = 200  # A statement for each row costs twice as much. SQLite takes 32,766 values in one.


def load(connection: sa.Connection, table: sa.Table, rows: pa.Table, **same: object) -> None:
    """Append rows whose columns are named as the table's. `same` has values for all. Timestamps must be in UTC."""
    for name, value in same.items():
        rows = rows.append_column(name, pa.repeat(value, len(rows)))
    quote = connection.dialect.identifier_preparer.quote
    target = f"{quote(table.name)} ({', '.join(map(quote, rows.column_names))})"
    append = _insert_into_sqlite if connection.dialect.name == "sqlite" else _copy_into_postgres
    for batch in rows.to_batches(BATCH_ROWS):
        append(connection, target, batch)


def fetch(connection: sa.Connection, statement: sa.Select[Any]) -> list[Any]:
    """The driver's own tuples, which are quicker than SQLAlchemy's rows. For texts and numbers, not for times."""
    with connection.execute(statement) as result:
        return list(result.cursor.fetchall())


@contextmanager
def staged(connection: sa.Connection, table: sa.Table, rows: pa.Table) -> Iterator[sa.Table]:
    """A temporary table that holds rows meant for `table`. If the block fails, the rollback drops it."""
    columns = (sa.Column(name, table.c[name].type) for name in rows.column_names)
    temporary = sa.Table(f"staged_{table.name}", sa.MetaData(), *columns, prefixes=["TEMPORARY"])
    temporary.create(connection)
    load(connection, temporary, rows)
    yield temporary
    temporary.drop(connection)


def _copy_into_postgres(connection: sa.Connection, target: str, batch: pa.RecordBatch) -> None:
    text = io.BytesIO()
    pyarrow.csv.write_csv(batch, text, pyarrow.csv.WriteOptions(include_header=False))
    text.seek(0)
    connection.connection.cursor().copy_expert(f"COPY {target} FROM STDIN (FORMAT csv)", text, 1 << 20)


def _insert_into_sqlite(connection: sa.Connection, target: str, batch: pa.RecordBatch) -> None:
    columns, width = [_as_in_sqlite(column) for column in batch.columns], batch.num_columns
    marks, cursor = f"({', '.join('?' * width)})", connection.connection.cursor()
    for start in range(0, len(batch), SQLITE_STATEMENT_ROWS):
        count = min(SQLITE_STATEMENT_ROWS, len(batch) - start)
        values = [None] * (count * width)
        for place, column in enumerate(columns):
            values[place::width] = column.slice(start, count).to_pylist()
        # With FAIL, SQLite keeps no copy of the pages that a statement changes. The rollback still undoes them.
        cursor.execute(f"INSERT OR FAIL INTO {target} VALUES {', '.join([marks] * count)}", values)


def _as_in_sqlite(column: pa.Array) -> pa.Array:
    """As SQLAlchemy stores them: times as text, and truth as a number."""
    if pa.types.is_boolean(column.type):
        return column.cast(pa.int8())
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("s"), safe=False)
    return column.cast(pa.string()) if pa.types.is_temporal(column.type) else column
