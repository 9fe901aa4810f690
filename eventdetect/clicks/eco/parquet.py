"""The cleaned Parquet files, read as searches.

A search is one user's use of one query on one day, however often they sent it and whatever they clicked. Totals have
no users, so a day's total for a query is one search by a stand-in user, whose weight is the count.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from eventdetect import engine
from eventdetect.arrays import Array, changes, encode
from eventdetect.errors import EventDetectError

HOURS = 31 * 24
COUNTED = {b"users": "users", b"sessions": "sessions", b"totals": "searches"}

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
SELECT md5_number_lower(query || ' ' || day) AS user, query, day::TIMESTAMP AS time, if(clicks > 0, page, NULL) AS page,
    NULL::INTEGER AS rank, count, clicks
FROM sized QUALIFY rank() OVER (PARTITION BY query, day ORDER BY total DESC, total_clicks DESC, filename) = 1
"""


@dataclass(frozen=True)
class Rows:
    """A month's, as they were logged. The arrays from `query` on have an item for each row."""

    counted: str  # What the log counts: users, sessions or searches.
    has_click_rates: bool  # Not if totals leave some rows' clicks unsaid.
    queries: pa.Array
    users: Array
    pages: pa.Array
    query: Array  # Its place in `queries`,
    user: Array  # in `users`,
    page: Array  # and in `pages`, or -1 for no click.
    second: Array  # Of the month.
    rank: Array  # Of the result that was clicked, or NaN.
    count: Array  # How many searches it stands for: one, unless it is a total.
    clicks: Array  # How many clicks its page stands for.


def read(first_day: date, files: Sequence[Path]) -> Rows:
    counted, totals, unsaid = _counted(files), None, []
    if counted == "searches":
        with engine.connect() as connection:
            connection.read_parquet(list(map(str, files)), hive_partitioning=False, filename=True).create_view("files")
            totals = connection.sql(_TOTALS).to_arrow_table()
            unsaid = connection.sql("FROM files WHERE clicks IS NULL AND page IS NULL LIMIT 1").fetchall()

    def column(name: str) -> pa.ChunkedArray:  # One at a time, to hold less.
        return (pa.concat_tables(_read(file, name) for file in files) if totals is None else totals)[name]

    (query, queries), (user, users), (page, pages) = (encode(column(name)) for name in ("query", "user", "page"))
    second, rank = _seconds(column("time"), first_day), column("rank").cast(pa.float32(), safe=False).to_numpy()
    ones = np.broadcast_to(1, len(page))
    count, clicks = (ones if totals is None else totals[name].to_numpy() for name in ("count", "clicks"))
    return Rows(counted, not unsaid, queries, users.to_numpy(), pages, query, user, page, second, rank, count, clicks)


def searches(rows: Rows, left_out: Array) -> tuple[Array, Array, Array, Array, Array]:
    """For each search, in order of query and user: those two, its first hour, its weight, and how many clicked."""
    # One number for each row, so that one sort groups the rows and brings repeats together. Its last bit is the click.
    packed = ((rows.query.astype(np.int64) * len(rows.users) + rows.user) * HOURS + rows.second // 3600) << 1
    packed |= rows.page >= 0
    packed = np.delete(packed, left_out)
    packed.sort()
    clicked = packed.astype(np.int8) & 1
    packed >>= 1
    firsts = np.flatnonzero(changes(packed // 24))
    packed, hour = np.divmod(packed[firsts], HOURS)
    query, user = (part.astype(np.int32) for part in np.divmod(packed, len(rows.users)))
    if rows.counted == "searches":
        weight, clicks = (np.bincount(rows.user, part)[user].astype(np.int64) for part in (rows.count, rows.clicks))
    else:
        weight, clicks = np.ones(len(firsts), np.int8), np.maximum.reduceat(clicked, firsts)
    return query, user, hour.astype(np.int16), weight, np.minimum(clicks, weight)


def _seconds(times: pa.ChunkedArray, first_day: date) -> Array:
    microseconds = np.asarray(times.to_numpy() - np.datetime64(first_day), "timedelta64[us]").view(np.int64)
    return np.asarray(microseconds // 10**6, np.int32)


def _counted(files: Sequence[Path]) -> str:
    """If any file counts sessions, the month does, since a session is not a whole person."""
    kinds = {(_read(file).schema.metadata or {}).get(b"counts", b"users") for file in files}
    return COUNTED[min(kinds)]


def _read(file: Path, *columns: str) -> pa.Table:
    try:
        with pq.ParquetFile(file, pre_buffer=False) as parquet:
            return parquet.read(list(columns), use_threads=False)
    except (OSError, pa.ArrowInvalid):
        raise EventDetectError(f"cannot read {file}: restore it, or delete it and import its log again") from None
