"""A click log as ECO reads it: months of pruned searches, and a window over some of them.

A search is one user's use of one query on one day, however often they sent it and whatever they clicked.
"""

from calendar import monthrange
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy.sparse import csc_array, csr_array

from eventdetect.eco import pruning
from eventdetect.eco.arrays import Array, changes, encode, ranges, runs
from eventdetect.eco.phrases import phrases
from eventdetect.errors import EventDetectError
from eventdetect.settings.stream import StreamSettings

SEARCH = np.dtype([("id", np.int64), ("user", np.uint64), ("day", np.int16), ("query", np.int32)])
HOURS = 31 * 24
HEAVY_SHARE = 0.05
HEAVY_WEIGHT = 0.125  # A power of two, so that sums are exact in any order.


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
    packed //= HOURS
    return (
        queries,
        users.to_numpy(),
        (packed // len(users)).astype(np.int32),
        (packed % len(users)).astype(np.int32),
        hour,
    )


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


class Window:
    """A month and those before it. Days are counted from the first of them, and so are queries and searches."""

    def __init__(self, months: Sequence[Month]) -> None:
        self.months = months
        self.first_day = months[0].first_day
        self._first_days = [self.number(month.first_day) for month in months]
        self._first_queries = np.cumsum([0] + [len(month.queries) for month in months])
        self._first_searches = np.cumsum([0] + [len(month.day) for month in months])
        self.size = int(self._first_searches[-1])
        self.traffic = self._steady_traffic()

    def _steady_traffic(self) -> Array:
        """Searches on each day. Those of phrases that ever take a large share of a day count for little.

        Otherwise one big release would depress every other topic's share, and its end would look like their rise.
        """
        heavy = np.unique(np.concatenate([month.heavy for month in self.months]))
        traffic = np.zeros(self._first_days[-1] + self.months[-1].daily.shape[1])
        for first, month in zip(self._first_days, self.months, strict=True):
            weights = np.ones(len(month.queries))
            weights[month.holders[_find(month.keys, heavy)[1]].indices] = HEAVY_WEIGHT
            days = month.daily.shape[1]
            traffic[first : first + days] = np.bincount(month.day, np.repeat(weights, np.diff(month.starts)), days)
        return traffic

    def number(self, day: date) -> int:
        return (day - self.first_day).days

    def date(self, number: int) -> date:
        return self.first_day + timedelta(days=int(number))

    def phrase_keys(self, least: int) -> tuple[Array, Array]:
        """The phrases whose daily users add up to at least this many, two of them in one month; and the sums."""
        keys = np.concatenate([month.keys[month.totals > 1] for month in self.months])
        keys.sort()
        keys = keys[changes(keys)]
        totals = np.zeros(len(keys), np.int64)
        for month in self.months:
            present, rows = _find(month.keys, keys)
            totals[present] += month.totals[rows]
        return keys[totals >= least], totals[totals >= least]

    def daily_users(self, keys: Array) -> Array:
        """A row for each phrase, and a column for each day."""
        daily = np.zeros((len(keys), len(self.traffic)), np.float32)
        for first, month in zip(self._first_days, self.months, strict=True):
            present, rows = _find(month.keys, keys)
            daily[present, first : first + month.daily.shape[1]] = month.daily[rows].toarray()
        return daily

    def holding(self, key: np.uint64) -> Array:
        """The searches whose query holds a phrase."""
        queries = []
        for first, month in zip(self._first_queries, self.months, strict=False):
            for row in _find(month.keys, np.array([key]))[1]:
                queries.append(first + month.holders.indices[month.holders.indptr[row] : month.holders.indptr[row + 1]])
        return self.searches(np.concatenate(queries))

    def searches(self, queries: Array) -> Array:
        """The searches of some queries, as an array of `SEARCH`."""
        parts = []
        for n, month in enumerate(self.months):
            chosen = queries[(queries >= self._first_queries[n]) & (queries < self._first_queries[n + 1])]
            starts, stops = (month.starts[chosen - self._first_queries[n] + side] for side in (0, 1))
            rows = ranges(starts, stops)
            part = np.empty(len(rows), SEARCH)
            part["id"], part["query"] = rows + self._first_searches[n], np.repeat(chosen, stops - starts)
            part["user"], part["day"] = month.users[month.user[rows]], month.day[rows]
            part["day"] += self._first_days[n]
            parts.append(part)
        return np.concatenate(parts)

    def texts(self, queries: Array) -> pa.Array:
        """What was typed. A query has a number of its own in each month."""
        months = np.searchsorted(self._first_queries, queries, side="right") - 1
        parts = [m.queries.take(queries[months == n] - self._first_queries[n]) for n, m in enumerate(self.months)]
        return pa.concat_arrays(parts).take(np.argsort(np.argsort(months, kind="stable")))


def within(searches: Array, days: slice) -> Array:
    return np.asarray(searches[(searches["day"] >= days.start) & (searches["day"] < days.stop)])


def _find(ordered: Array, keys: Array) -> tuple[Array, Array]:
    """Which keys are present, and where."""
    rows = np.searchsorted(ordered, keys)
    present = rows < len(ordered)
    present[present] = ordered[rows[present]] == keys[present]
    return present, rows[present]
