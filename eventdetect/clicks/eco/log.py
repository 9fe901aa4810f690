"""One month of a click log, as ECO holds it: pruned searches, indexed by phrase.

A search is one user's use of one query on one day, however often they sent it and whatever they clicked.
"""

from calendar import monthrange
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy.sparse import csc_array, csr_array

from eventdetect.arrays import Array, changes, encode, runs
from eventdetect.clicks.eco import pruning
from eventdetect.clicks.eco.phrases import phrases
from eventdetect.errors import EventDetectError
from eventdetect.settings.stream import StreamSettings

HOURS = 31 * 24
HEAVY_SHARE = 0.05


@dataclass(frozen=True)
class Month:
    first_day: date
    files: Sequence[Path]
    queries: pa.Array
    users: Array
    starts: Array  # Where each query's searches begin in `user` and `day`.
    user: Array  # For each search, its place in `users`.
    day: Array
    keys: Array  # Of its phrases, in order.
    holders: csr_array  # For each phrase, the queries that hold it.
    daily: csr_array  # For each phrase, its distinct users on each day.
    totals: Array  # For each phrase, the sum of those.
    heavy: Array  # The keys of the phrases that ever take a large share of a day's users.


def read_month(first_day: date, files: Sequence[Path], settings: StreamSettings) -> Month:
    queries, users, query, user, hour = _searches(first_day, files)
    day = (hour // 24).astype(np.int8)
    keys, holders = phrases(queries, settings)

    kept = ~pruning.robots(user, day, settings.clicks.robot_queries)
    if pattern := settings.ignored_pattern():
        kept &= ~pc.match_substring_regex(queries, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)[query]
    kept[kept] = ~pruning.swarms(hour[kept], query[kept], holders)
    present = np.zeros((monthrange(first_day.year, first_day.month)[1], len(users)), bool)
    present[day[kept], user[kept]] = True
    traffic = np.count_nonzero(present, axis=1)
    kept &= ~pruning.gaps(traffic)[day]
    query, user, day = query[kept], user[kept], day[kept]

    daily = _daily_users(holders.T.tocsr(), query, user, day, len(traffic))
    heavy = keys[daily.indices[daily.data > HEAVY_SHARE * np.repeat(traffic, np.diff(daily.indptr))]]
    starts = np.searchsorted(query, np.arange(len(queries) + 1, dtype=np.int32))
    daily = daily.tocsr()
    totals = daily @ np.ones(len(traffic), np.int32)
    return Month(first_day, files, queries, users, starts, user, day, keys, holders, daily, totals, heavy)


def _searches(first_day: date, files: Sequence[Path]) -> tuple[pa.Array, Array, Array, Array, Array]:
    """The distinct queries and users; and the query, user and first hour of each search, in order of query."""

    def column(name: str) -> pa.ChunkedArray:  # One at a time, to hold less.
        return pa.concat_tables(_read(file, name) for file in files)[name]

    # One number for each row, so that one sort both groups the rows and brings repeats together.
    query, queries = encode(column("query"))
    user, users = encode(column("user"))
    packed = (query.astype(np.int64) * len(users) + user) * HOURS
    packed += (column("time").to_numpy() - np.datetime64(first_day)) // np.timedelta64(1, "h")
    packed.sort()
    packed = packed[changes(packed // 24)]
    hour = (packed % HOURS).astype(np.int16)
    query, user = (part.astype(np.int32) for part in np.divmod(packed // HOURS, len(users)))
    return queries, users.to_numpy(), query, user, hour


def _read(file: Path, column: str) -> pa.Table:
    try:
        with pq.ParquetFile(file) as parquet:
            return parquet.read([column])
    except (OSError, pa.ArrowInvalid):
        raise EventDetectError(f"cannot read {file}: restore it, or delete it and import its log again") from None


def _daily_users(held: csr_array, query: Array, user: Array, day: Array, days: int) -> csc_array:
    """A user counts once a day, in however many queries they used a phrase. `held` has each query's phrases."""
    used, counts = [], []
    for today in range(days):
        rows = np.flatnonzero(day == today)
        found = held[query[rows]]
        pairs = found.indices.astype(np.int64) << 32 | np.repeat(user[rows], np.diff(found.indptr))
        pairs.sort()
        phrase = (pairs[changes(pairs)] >> 32).astype(np.int32)
        bounds = runs(phrase)
        used.append(phrase[bounds[:-1]])
        counts.append(np.diff(bounds))
    bounds = np.cumsum([0, *map(len, used)], dtype=np.int32)
    return csc_array((np.concatenate(counts), np.concatenate(used), bounds), shape=(held.shape[1], days))
