"""Writing many rows at once."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.csv
import sqlalchemy as sa

BATCH_ROWS = 50_000


def load(connection: sa.Connection, table: sa.Table, rows: pa.Table) -> None:
    """Append rows whose columns are named as the table's. Timestamps must be in UTC."""
    quote = connection.dialect.identifier_preparer.quote
    target = f"{quote(table.name)} ({', '.join(map(quote, rows.column_names))})"
    append = _insert_into_sqlite if connection.dialect.name == "sqlite" else _copy_into_postgres
    for batch in rows.to_batches(BATCH_ROWS):
        if batch.num_rows:
            append(connection, target, batch)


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
    rows = list(zip(*(_text_times(column).to_pylist() for column in batch.columns), strict=True))
    connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({', '.join('?' * batch.num_columns)})", rows)


def _text_times(column: pa.Array) -> pa.Array:
    """As SQLAlchemy stores them in SQLite."""
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp("s"), safe=False)
    return column.cast(pa.string()) if pa.types.is_temporal(column.type) else column
