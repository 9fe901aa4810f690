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
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import DTypeLike

from eventdetect import engine
from eventdetect.arrays import Array, changes, encode
from eventdetect.clicks.eco import pruning
from eventdetect.errors import EventDetectError

HOUR_BITS = (31 * 24).bit_length()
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
SELECT hash(query || ' ' || day) AS user, query, day::TIMESTAMP AS time, if(clicks > 0, page, NULL) AS page,
    count, clicks
FROM sized QUALIFY rank() OVER (PARTITION BY query, day ORDER BY total DESC, total_clicks DESC, filename) = 1
ORDER BY query, day
"""


@dataclass(frozen=True)
class Rows:
    """A month's, as they were logged. The arrays have an item for each."""

    pages: pa.Array
    query: Array  # Its place in the month's queries,
    user: Array  # in its users,
    page: Array  # and in `pages`, or -1 for no click.
    second: Array  # Of the month.
    rank: Array  # Of the result that was clicked, or NaN.
    clicks: Array  # How many users a click stands for: one, unless it is a total.


@dataclass(frozen=True)
class Searches:
    """A month's, in order of query. The arrays from `query` on have an item for each search."""

    counted: str  # What the log counts: users, sessions or searches.
    has_click_rates: bool  # Not if totals leave some rows' clicks unsaid.
    keystrokes: int  # Rows that were left out, as sent while the user was still typing.
    rows: Rows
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
        return _of_totals(first_day, files)

    def column(name: str) -> pa.ChunkedArray:  # One at a time, to hold less.
        return pa.concat_tables(_read(file, name) for file in files)[name]

    query, queries = encode(column("query"))
    user, hashes = encode(column("user"))
    page, pages = encode(column("page"))
    users, second = hashes.to_numpy(), _seconds(column("time"), first_day)
    rank = pc.cast(column("rank"), pa.float32(), safe=False).to_numpy()
    rows = Rows(pages, query, user, page, second, rank, np.broadcast_to(1, len(page)))
    unfinished = pruning.keystrokes(users, user, second, queries, query)
    # One number for each row, so that one sort groups the rows and brings repeats together. Its last bit is the click.
    user_bits = len(users).bit_length()
    packed = query.astype(np.int64)
    for part, bits in ((user, user_bits), (second // 3600, HOUR_BITS), (page >= 0, 1)):
        packed <<= bits
        packed |= part
    if len(unfinished):
        packed = np.delete(packed, unfinished)
    packed.sort()
    clicked = _pop_bits(packed, 1, np.int8)
    hour = _pop_bits(packed, HOUR_BITS, np.int16)
    user = _pop_bits(packed, user_bits, np.int32)
    is_first = changes(packed, hour // 24, user)
    clicks = np.zeros(is_first.sum(), np.int8)
    clicks[is_first.cumsum(dtype=np.int32)[clicked > 0] - 1] = 1
    firsts = np.flatnonzero(is_first)
    query, user, hour, weight = packed[firsts].astype(np.int32), user[firsts], hour[firsts], np.ones_like(clicks)
    return Searches(counted, True, len(unfinished), rows, queries, users, query, user, hour, weight, clicks)


def _of_totals(first_day: date, files: Sequence[Path]) -> Searches:
    with engine.connect() as connection:
        connection.read_parquet(list(map(str, files)), hive_partitioning=False, filename=True).create_view("files")
        totals = connection.sql(_TOTALS).to_arrow_table()
        unsaid = connection.sql("FROM files WHERE clicks IS NULL AND page IS NULL LIMIT 1").fetchall()
    query, queries = encode(totals["query"])
    page, pages = encode(totals["page"])
    second, counts, clicks = (
        _seconds(totals["time"], first_day),
        totals["count"].to_numpy(),
        totals["clicks"].to_numpy(),
    )
    is_first = changes(query, second)
    firsts, user = np.flatnonzero(is_first), is_first.cumsum(dtype=np.int32) - 1
    rows = Rows(pages, query, user, page, second, np.broadcast_to(np.nan, len(page)), np.maximum(clicks, 1))
    users, hour = totals["user"].to_numpy()[firsts], (second[firsts] // 3600).astype(np.int16)
    weight = np.add.reduceat(counts, firsts)
    clicks = np.minimum(np.add.reduceat(clicks, firsts), weight)
    return Searches("searches", not unsaid, 0, rows, queries, users, query[firsts], user[firsts], hour, weight, clicks)


def _pop_bits(packed: Array, bits: int, kind: DTypeLike) -> Array:
    """Take the last bits off each number, and return them."""
    last: Array = packed.astype(kind) & ((1 << bits) - 1)
    packed >>= bits
    return last


def _seconds(times: pa.ChunkedArray, first_day: date) -> Array:
    microseconds = times.cast(pa.timestamp("us")).to_numpy().view(np.int64) - np.datetime64(first_day, "us").view(
        np.int64
    )
    return np.asarray(microseconds // 10**6, np.int32)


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
