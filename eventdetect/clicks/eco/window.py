"""The moving window: some months of a log, as one run of days."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import cached_property

import numpy as np
import pyarrow as pa
from scipy.ndimage import median_filter

from eventdetect.arrays import Array, changes, find, ranges
from eventdetect.clicks.eco import pruning
from eventdetect.clicks.eco.log import Month

SEARCH = np.dtype(
    [
        ("id", np.int64),
        ("user", np.uint64),
        ("weight", np.int64),  # How many users it stands for: one, unless it is a total.
        ("clicks", np.int64),  # How many of those clicked a result.
        ("query", np.int32),
        ("day", np.int32),
    ]
)
LONE_EVENTS = 10  # A month may have this many real events that nobody searches for on any second day.
FEWEST_LONE_QUERIES = 200  # A month. Totals with fewer were cut to their top queries, and tell nothing of one person.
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
        self.counted = min(month.rows.counted for month in months)  # If any month counts sessions, the window does.
        self.may_hold_keystrokes = self.counted == "searches" or any(month.left_out["keystrokes"] for month in months)
        self.click_rate = sum(int(m.clicks.sum()) for m in months) / max(sum(int(m.weight.sum()) for m in months), 1)
        self.day_users = np.zeros(self._first_days[-1] + len(months[-1].day_users))
        for first, month in zip(self._first_days, months, strict=True):
            self.day_users[first : first + len(month.day_users)] = month.day_users
        self.is_logged = ~pruning.gaps(self.day_users)
        self.logged_days = np.flatnonzero(self.is_logged)
        self._query_weights = np.ones(self._first_queries[-1], np.float32)
        self.traffic = self._steady_traffic() * self.is_logged

    def _steady_traffic(self) -> Array:
        """Searches on each day. Those of phrases that ever take a large share of a day count for little.

        Otherwise one big release would depress every other topic's share, and its end would look like their rise.
        """
        months = list(zip(self._first_days, self.months, strict=True))
        heavy = np.concatenate([month.heavy[0][self.is_logged[first + month.heavy[1]]] for first, month in months])
        traffic = np.zeros(len(self.day_users))
        for n, (first, month) in enumerate(months):
            weights = self._query_weights[self._first_queries[n] : self._first_queries[n + 1]]
            weights[month.holders[find(month.keys, np.unique(heavy))[1]].indices] = HEAVY_WEIGHT
            weights = weights.take(month.query) * month.weight
            traffic[first : first + len(month.day_users)] = np.bincount(month.day, weights, len(month.day_users))
        return traffic

    @cached_property
    def level(self) -> Array:
        """The size of the log around each day, whatever the weekday."""
        level = np.ones(len(self.traffic))
        level[self.logged_days] = median_filter(self.traffic[self.logged_days], pruning.NEARBY_DAYS, mode="mirror")
        return level

    def traffic_without(self, searches: Array) -> Array:
        own = searches["weight"] * self._query_weights[searches["query"]]
        return np.asarray(self.traffic - np.bincount(searches["day"], own, len(self.traffic)))

    @cached_property
    def one_person(self) -> float:
        """How much of a count may be one person's. In totals, a query that is seen on a single day is mostly that."""
        if self.counted != "searches":
            return 1
        lone = [month.weight[month.starts[:-1][np.diff(month.starts) == 1]] for month in self.months]
        counts = np.concatenate(lone)
        return float(np.sort(counts)[-LONE_EVENTS * len(lone)]) if len(counts) >= FEWEST_LONE_QUERIES * len(lone) else 1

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
            present, rows = find(month.keys, keys)
            totals[present] += month.totals[rows]
        return keys[totals >= least], totals[totals >= least]

    def daily_users(self, keys: Array) -> Array:
        """A row for each phrase, and a column for each day."""
        daily = np.zeros((len(keys), len(self.traffic)), np.float32)
        for first, month in zip(self._first_days, self.months, strict=True):
            present, rows = find(month.keys, keys)
            daily[present, first : first + month.daily.shape[1]] = month.daily[rows].toarray()
        daily[:, ~self.is_logged] = 0
        return daily

    def holding(self, keys: Array) -> tuple[Array, Array]:
        """The searches that hold each of some phrases, one phrase after another, and for each the phrase's place."""
        parts, owners = [], []
        for n, month in enumerate(self.months):
            present, rows = find(month.keys, keys)
            held = month.holders[rows].tocoo()
            lengths = month.starts[held.col + 1] - month.starts[held.col]
            parts.append(self._searches(n, ranges(month.starts[held.col], lengths)))
            owners.append(np.flatnonzero(present)[held.row].repeat(lengths))
        searches, owner = np.concatenate(parts), np.concatenate(owners)
        logged = np.flatnonzero(self.is_logged[searches["day"]])
        order = logged[owner[logged].argsort(kind="stable")]
        return searches.take(order), owner[order]

    def on_days(self, days: slice) -> Array:
        """All the searches of some days, but for those in gaps of the log."""
        is_wanted = self.logged_among(days)
        wanted = (is_wanted[self.number(month.first_day) :].take(month.day) for month in self.months)
        return np.concatenate([self._searches(n, np.flatnonzero(flags)) for n, flags in enumerate(wanted)])

    def logged_among(self, days: slice) -> Array:
        """For each day of the window, whether it is one of these and is no gap."""
        is_among = np.zeros_like(self.is_logged)
        is_among[days] = self.is_logged[days]
        return is_among

    def _searches(self, n: int, rows: Array) -> Array:
        month, found = self.months[n], np.empty(len(rows), SEARCH)
        found["id"], found["query"] = rows + self._first_searches[n], month.query[rows] + self._first_queries[n]
        found["user"], found["day"] = month.rows.users[month.user[rows]], month.day[rows]
        found["weight"], found["clicks"] = month.weight[rows], month.clicks[rows]
        found["day"] += self._first_days[n]
        return found

    def by_month(self, ids: Array) -> Iterator[tuple[Month, int, Array]]:
        """Each month, the id of its first search, and the places in it of those of some searches that it has."""
        for month, first in zip(self.months, self._first_searches, strict=False):
            yield month, first, ids[(ids >= first) & (ids < first + len(month.day))] - first

    def in_last_month(self, queries: Array) -> Array:
        """Those of some queries that belong to the last month, by their numbers in that month."""
        return np.asarray(queries[queries >= self._first_queries[-2]] - self._first_queries[-2])

    def texts(self, queries: Array) -> pa.Array:
        """What was typed. A query has a number of its own in each month."""
        months = np.searchsorted(self._first_queries, queries, side="right") - 1
        parts = [m.queries.take(queries[months == n] - self._first_queries[n]) for n, m in enumerate(self.months)]
        return pa.concat_arrays(parts).take(np.argsort(np.argsort(months, kind="stable")))


def within(searches: Array, days: slice) -> Array:
    return searches.compress((searches["day"] >= days.start) & (searches["day"] < days.stop))


def head_count(searches: Array, field: str = "weight") -> int:
    """The distinct users of some searches, or with "clicks" those of them who clicked."""
    counts = zip(searches["user"].tolist(), searches[field].tolist(), strict=True)
    return sum({user: count for user, count in counts if count}.values())
