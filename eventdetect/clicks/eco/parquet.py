"""The cleaned Parquet files, read as searches.

A search is one user's use of one query on one day, however often they sent it and whatever they clicked. Totals have
no users, so a day's total for a query is one search by a stand-in user, whose weight is the count.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from eventdetect import engine
from eventdetect.arrays import Array, changes, encode
from eventdetect.clicks.eco import pruning
from eventdetect.errors import EventDetectError

HOURS = 31 * 24
COUNTED = {b"users": "users", b"sessions": "sessions", b"totals": "searches"}

_USERS = "SELECT user, query, time, page, rank, 1 AS count, (page IS NOT NULL)::INTEGER AS clicks FROM files"
# A row that does not give its clicks counts as answered if it names a page, or if its file singles out others as not.
# The rows of one file add up. Exports overlap, so of several files the one with the largest total stands.
_TOTALS = """
WITH sums AS (
    SELECT filename, query, time::DATE AS day, page, sum(count)::BIGINT AS count,
        sum(coalesce(clicks, if(page IS NOT NULL OR gives_clicks, count, 0)))::BIGINT AS clicks
    FROM (SELECT *, count(clicks) OVER (PARTITION BY filename) > 0 AS gives_clicks FROM files) GROUP BY ALL
), sized AS (
    SELECT *, sum(count) OVER (PARTITION BY filename, query, day) AS total,
        sum(clicks) OVER (PARTITION BY filename, query, day) AS total_clicks
    FROM sums
)
SELECT hash(query || ' ' || day) AS user, query, day::TIMESTAMP AS time, if(clicks > 0, page, NULL) AS page,
    NULL::INTEGER AS rank, count, clicks
FROM sized QUALIFY rank() OVER (PARTITION BY query, day ORDER BY total DESC, total_clicks DESC, filename) = 1
"""
_TOTAL_SEARCHES = """
SELECT user, query, time, sum(count)::BIGINT AS weight, least(sum(clicks), sum(count))::BIGINT AS clicks
FROM log GROUP BY ALL ORDER BY query
"""


@dataclass(frozen=True)
class Searches:
    """A month's, in order of query. The arrays from `query` on have an item for each search."""

    counted: str  # What the log counts: users, sessions or searches.
    has_click_rates: bool  # Not if totals leave some rows' clicks unsaid.
    keystrokes: int  # Rows that were left out, as sent while the user was still typing.
    queries: pa.Array
    users: Array
    query: Array  # Its place in `queries`.
    user: Array  # Its place in `users`.
    hour: Array  # Of the month, when it was first sent.
    weight: Array  # How many users it stands for.
    clicks: Array  # How many of those clicked a result.


def searches(first_day: date, files: Sequence[Path]) -> Searches:
    counted = _counted(files)
    if counted == "searches":
        with log_view(files) as connection:
            rows = connection.sql(_TOTAL_SEARCHES).to_arrow_table()
            unsaid = connection.sql("FROM files WHERE clicks IS NULL AND page IS NULL LIMIT 1").fetchall()
        query, queries = encode(rows["query"])
        users, weight, clicks = (rows[name].to_numpy() for name in ("user", "weight", "clicks"))
        user = np.arange(len(rows), dtype=np.int32)
        hour = (_seconds(rows["time"], first_day) // 3600).astype(np.int16)
        return Searches(counted, not unsaid, 0, queries, users, query, user, hour, weight, clicks)

    def column(name: str) -> pa.ChunkedArray:  # One at a time, to hold less.
        return pa.concat_tables(_read(file, name) for file in files)[name]

    query, queries = encode(column("query"))
    user, hashes = encode(column("user"))
    users, second = hashes.to_numpy(), _seconds(column("time"), first_day)
    unfinished = pruning.keystrokes(users, user, second, queries, query)
    # One number for each row, so that one sort groups the rows and brings repeats together. Its last bit is the click.
    packed = ((query.astype(np.int64) * len(users) + user) * HOURS + second // 3600) << 1
    packed |= column("page").is_valid().to_numpy()
    packed = np.delete(packed, unfinished)
    packed.sort()
    clicked = (packed & 1).astype(np.int8)
    packed >>= 1
    firsts = np.flatnonzero(changes(packed // 24))
    packed, clicks = packed[firsts], np.maximum.reduceat(clicked, firsts)
    hour = (packed % HOURS).astype(np.int16)
    query, user = (part.astype(np.int32) for part in np.divmod(packed // HOURS, len(users)))
    weight = np.ones_like(clicks)
    return Searches(counted, True, len(unfinished), queries, users, query, user, hour, weight, clicks)


@contextmanager
def log_view(files: Sequence[Path]) -> Iterator[duckdb.DuckDBPyConnection]:
    """A connection whose view `log` has the same columns for totals as for a log of users."""
    with engine.connect() as connection:
        connection.read_parquet(list(map(str, files)), hive_partitioning=False, filename=True).create_view("files")
        connection.sql(_TOTALS if _counted(files) == "searches" else _USERS).create_view("log")
        yield connection


def _seconds(times: pa.ChunkedArray, first_day: date) -> Array:
    return np.asarray((times.to_numpy() - np.datetime64(first_day)) // np.timedelta64(1, "s"), np.int32)


def _counted(files: Sequence[Path]) -> str:
    """If any file counts sessions, the month does, since a session is not a whole person."""
    kinds = {(_read(file).schema.metadata or {}).get(b"counts", b"users") for file in files}
    return COUNTED[min(kinds)]


def _read(file: Path, *columns: str) -> pa.Table:
    try:
        with pq.ParquetFile(file) as parquet:
            return parquet.read(list(columns))
    except (OSError, pa.ArrowInvalid):
        raise EventDetectError(f"cannot read {file}: restore it, or delete it and import its log again") from None
