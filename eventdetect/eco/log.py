"""A click log as ECO reads it: months of pruned searches, and a window over some of them.

A search is one user's use of one query on one day, however often they sent it and whatever they clicked.
"""

from calendar import monthrange
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array, vstack

from eventdetect.eco import pruning
from eventdetect.eco.arrays import Array, changes, encode, incidence, ranges
from eventdetect.eco.phrases import phrases
from eventdetect.settings.stream import StreamSettings

SEARCH = np.dtype(
    [("id", np.int64), ("user", np.uint64), ("day", np.int16), ("query", np.int32), ("to_own_site", bool)]
)
HEAVY_SHARE = 0.05
HEAVY_WEIGHT = 0.125  # A power of two, so that sums are exact in any order.

_ROWS = """
SELECT user, query, ((day(time) - 1) * 24 + hour(time))::SMALLINT AS hour,
    coalesce(contains(page, '.' || name || '.') OR contains(page, '/' || name || '.')
        OR contains(name, '.') AND contains(page, name), false) AS to_own_site
FROM (SELECT *, replace(query, ' ', '') AS name FROM read_parquet($files, hive_partitioning = false))
"""


@dataclass(frozen=True)
class Month:
    first_day: date
    files: Sequence[Path]
    queries: pa.Array
    starts: Array  # Where each query's searches begin in `users` and `days`.
    users: Array
    days: Array
    to_own_site: Array  # Whether the query spells the site that it led to.
    keys: Array  # Of its phrases, in order.
    holders: csr_array  # For each phrase, the queries that hold it.
    daily: csr_array  # For each phrase, its distinct users on each day.
    traffic: Array  # Distinct users on each day; 0 where the log has a gap.

    def heavy_keys(self) -> Array:
        daily = self.daily.tocoo()
        return np.asarray(self.keys[daily.row[daily.data > HEAVY_SHARE * self.traffic[daily.col]]])


def read_month(first_day: date, files: Sequence[Path], settings: StreamSettings) -> Month:
    with duckdb.connect() as connection:
        rows = connection.sql(_ROWS, params={"files": list(map(str, files))}).to_arrow_table()
    (query, queries), (user, users) = encode(rows["query"]), encode(rows["user"])
    # One number for each row, so that one sort both groups the rows and brings repeats together.
    packed = ((query.astype(np.int64) * len(users) + user) * 31 * 24 + rows["hour"].to_numpy()) * 2
    packed += rows["to_own_site"].to_numpy()
    del rows
    packed.sort()
    firsts = np.flatnonzero(changes(packed // 48))
    to_own_site = np.logical_or.reduceat((packed & 1).astype(bool), firsts)
    pair, hour = np.divmod(packed[firsts] >> 1, 31 * 24)
    query, user = (part.astype(np.int32) for part in np.divmod(pair, len(users)))
    hour, day = hour.astype(np.int16), (hour // 24).astype(np.int16)
    del packed, pair, firsts

    keys, holders = phrases(queries, settings)
    kept = ~pruning.robots(user, day, settings.clicks.robot_queries)
    if pattern := settings.ignored_pattern():
        kept &= ~pc.match_substring_regex(queries, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)[query]
    kept[kept] = ~pruning.swarms(hour[kept], query[kept], holders)

    length = monthrange(first_day.year, first_day.month)[1]
    traffic = incidence(day[kept], user[kept], (length, len(users))).sum(axis=1)
    traffic[pruning.gaps(traffic)] = 0
    kept &= traffic[day] > 0
    query, user, day = query[kept], user[kept], day[kept]

    order = np.argsort(keys)
    holders = holders[order]
    starts = np.concatenate([[0], np.cumsum(np.bincount(query, minlength=len(queries)))])
    daily = _daily_users(holders, query, user, day, (length, len(users)))
    user = users.to_numpy()[user]
    return Month(first_day, files, queries, starts, user, day, to_own_site[kept], keys[order], holders, daily, traffic)


def _daily_users(holders: csr_array, query: Array, user: Array, day: Array, shape: tuple[int, int]) -> csr_array:
    """A product of boolean matrices counts a user once, in however many queries they used a phrase."""
    held = holders.T.tocsr()
    columns = []
    for today in range(shape[0]):
        chosen = day == today
        used = incidence(user[chosen], query[chosen], (shape[1], held.shape[0])) @ held
        columns.append(csr_array(np.bincount(used.indices, minlength=held.shape[1]).astype(np.int32)[None]))
    return vstack(columns).T.tocsr()


class Window:
    """A month and those before it. Days are counted from the first of them, and so are queries and searches."""

    def __init__(self, months: Sequence[Month]) -> None:
        self.months = months
        self.first_day = months[0].first_day
        self._first_days = [self.number(month.first_day) for month in months]
        self._first_queries = np.cumsum([0] + [len(month.queries) for month in months])
        self._first_searches = np.cumsum([0] + [len(month.days) for month in months])
        self.size = int(self._first_searches[-1])
        self.traffic = self._steady_traffic()

    def _steady_traffic(self) -> Array:
        """Searches on each day. Those of phrases that ever take a large share of a day count for little.

        Otherwise one big release would depress every other topic's share, and its end would look like their rise.
        """
        heavy = np.unique(np.concatenate([month.heavy_keys() for month in self.months]))
        traffic = np.zeros(self._first_days[-1] + len(self.months[-1].traffic))
        for first, month in zip(self._first_days, self.months, strict=True):
            weights = np.ones(len(month.queries))
            weights[month.holders[_find(month.keys, heavy)[1]].indices] = HEAVY_WEIGHT
            days = len(month.traffic)
            traffic[first : first + days] = np.bincount(month.days, np.repeat(weights, np.diff(month.starts)), days)
        return traffic

    def number(self, day: date) -> int:
        return (day - self.first_day).days

    def date(self, number: int) -> date:
        return self.first_day + timedelta(days=int(number))

    def phrase_keys(self, min_users: int) -> Array:
        """The phrases that may have this many users."""
        numbers, keys = encode(np.concatenate([month.keys for month in self.months]))
        totals = np.bincount(numbers, np.concatenate([month.daily.sum(axis=1) for month in self.months]))
        return np.sort(keys.to_numpy()[totals >= min_users])

    def daily_users(self, keys: Array) -> Array:
        """A row for each phrase, and a column for each day."""
        daily = np.zeros((len(keys), len(self.traffic)), np.float32)
        for first, month in zip(self._first_days, self.months, strict=True):
            present, rows = _find(month.keys, keys)
            daily[present, first : first + len(month.traffic)] = month.daily[rows].toarray()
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
            part["user"], part["day"] = month.users[rows], month.days[rows] + self._first_days[n]
            part["to_own_site"] = month.to_own_site[rows]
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
