"""One month of a click log, as ECO holds it: pruned searches, indexed by phrase."""

from calendar import monthrange
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csc_array, csr_array

from eventdetect.arrays import Array, changes, runs
from eventdetect.clicks.eco import parquet, pruning
from eventdetect.clicks.eco.events import Verdict
from eventdetect.clicks.eco.phrases import phrases
from eventdetect.personal import looks_personal
from eventdetect.settings.stream import StreamSettings

HEAVY_SHARE = 0.05
AUTOMATED: tuple[Verdict, ...] = ("robots", "crawlers")


@dataclass(frozen=True)
class Month:
    first_day: date
    rows: parquet.Rows  # Before any pruning.
    left_out: dict[str, int]  # How many searches each kind of pruning removed.
    automated: dict[Verdict, Array]  # For robots and for crawlers, a query and a user for each search that they sent.
    queries: pa.Array
    starts: Array  # Where each query's searches begin in the next five arrays.
    query: Array  # For each search, its place in `queries`,
    user: Array  # and in `rows.users`.
    day: Array
    weight: Array
    clicks: Array
    day_users: Array  # The log's distinct users on each day.
    keys: Array  # Of its phrases, in order.
    holders: csr_array  # For each phrase, the queries that hold it.
    daily: csr_array  # For each phrase, its distinct users on each day.
    totals: Array  # For each phrase, the sum of those.
    heavy: list[Array]  # For each day, the keys of the phrases that take a large share of its users.


def read_month(first_day: date, files: Sequence[Path], settings: StreamSettings) -> Month:
    rows = parquet.read(first_day, files)
    queries, days = rows.queries, monthrange(first_day.year, first_day.month)[1]
    unfinished = pruning.keystrokes(rows.users, rows.user, rows.second, queries, rows.query)
    query, user, hour, weight, clicks = parquet.searches(rows, unfinished)
    day = (hour // 24).astype(np.int8)
    keys, holders = phrases(queries, settings)

    pruned = {"personal details": looks_personal(queries).to_numpy(zero_copy_only=False)[query]}
    if pattern := settings.ignored_pattern():
        ignored = pc.match_substring_regex(queries, f"^(?:{pattern})$")
        pruned["ignore_queries"] = ignored.to_numpy(zero_copy_only=False)[query]
    kept = ~np.logical_or.reduce(list(pruned.values()))
    pruned["robots"] = pruning.robots(user, day, settings.clicks.robot_queries) & kept
    kept &= ~pruned["robots"]
    pruned["crawlers"] = np.zeros_like(kept)
    pruned["crawlers"][kept] = pruning.crawlers(hour[kept], user[kept], query[kept], holders)
    kept &= ~pruned["crawlers"]
    left_out = {"keystrokes": len(unfinished)} | {why: int(weight[gone].sum()) for why, gone in pruned.items()}
    automated = {why: np.stack([query[pruned[why]], user[pruned[why]]]) for why in AUTOMATED}
    query, user, day, weight = query[kept], user[kept], day[kept], weight[kept]

    user_weights = np.zeros(len(rows.users), weight.dtype)
    user_weights[user] = weight
    day_users, daily = _daily_users(holders.T.tocsr(), query, user, day, user_weights, days)
    heavy = [keys[(daily[:, [n]] > HEAVY_SHARE * day_users[n]).indices] for n in range(days)]
    daily = daily.tocsr()
    return Month(
        first_day=first_day,
        rows=rows,
        left_out=left_out,
        automated=automated,
        queries=queries,
        starts=np.append(0, np.bincount(query, minlength=len(queries)).cumsum()).astype(np.int32),
        query=query,
        user=user,
        day=day,
        weight=weight,
        clicks=clicks[kept],
        day_users=day_users,
        keys=keys,
        holders=holders,
        daily=daily,
        totals=daily @ np.ones(days, np.int64),
        heavy=heavy,
    )


def _daily_users(
    held: csr_array, query: Array, user: Array, day: Array, user_weights: Array, days: int
) -> tuple[Array, csc_array]:
    """The users of each day, and of each phrase on each day. `held` has each query's phrases.

    A user counts once a day, in however many queries they used a phrase.
    """
    everyone, used, counts = np.zeros(days), [], []
    for today in range(days):
        rows = np.flatnonzero(day == today)
        present = np.zeros(len(user_weights), bool)
        present[user[rows]] = True
        everyone[today] = user_weights[present].sum()
        found = held[query[rows]]
        pairs = found.indices.astype(np.int64) << 32 | np.repeat(user[rows], np.diff(found.indptr))
        pairs.sort()
        pairs = pairs[changes(pairs)]
        phrase, its_user = (pairs >> 32).astype(np.int32), pairs.astype(np.int32)
        firsts = runs(phrase)[:-1]
        used.append(phrase[firsts])
        counts.append(np.add.reduceat(user_weights[its_user], firsts, dtype=np.result_type(user_weights, np.int32)))
    bounds = np.cumsum([0, *map(len, used)], dtype=np.int32)
    return everyone, csc_array((np.concatenate(counts), np.concatenate(used), bounds), shape=(held.shape[1], days))
