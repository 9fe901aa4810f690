"""The moving window: some months of a log, as one run of days."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
import pyarrow as pa

from eventdetect.arrays import Array, changes, ranges
from eventdetect.clicks.eco.log import Month

SEARCH = np.dtype([("id", np.int64), ("user", np.uint64), ("day", np.int16), ("query", np.int32)])
HEAVY_WEIGHT = 0.125  # A power of two, so that sums are exact in any order.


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
            rows = ranges(starts, stops - starts)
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
