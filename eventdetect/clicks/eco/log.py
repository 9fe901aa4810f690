"""One month of a click log, as ECO holds it: pruned searches, indexed by phrase."""

from calendar import monthrange
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array, vstack

from eventdetect.arrays import Array, changes, ranges, runs
from eventdetect.clicks.eco import parquet, pruning
from eventdetect.clicks.eco.events import Verdict
from eventdetect.clicks.eco.phrases import phrases
from eventdetect.personal import looks_personal
from eventdetect.settings.stream import StreamSettings

HEAVY_SHARE = 0.05
BATCH_PHRASES = 16_384  # So few that their searches stay in the processor's cache.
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
    heavy: tuple[Array, Array]  # The keys of the phrases that take a large share of a day's users, and those days.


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

    user_weights, present = np.zeros(len(rows.users), weight.dtype), np.zeros((days, len(rows.users)), bool)
    user_weights[user], present[day, user] = weight, True
    day_users = np.array([user_weights[today].sum() for today in present], float)
    starts = np.append(0, np.bincount(query, minlength=len(queries)).cumsum()).astype(np.int32)
    daily = _daily_users(holders, starts, user, day, user_weights, days)
    large = np.flatnonzero(daily.data > (HEAVY_SHARE * day_users).take(daily.indices))
    heavy = keys[daily.indptr.searchsorted(large, "right") - 1], daily.indices[large]
    return Month(
        first_day=first_day,
        rows=rows,
        left_out=left_out,
        automated=automated,
        queries=queries,
        starts=starts,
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


def _daily_users(holders: csr_array, starts: Array, user: Array, day: Array, weights: Array, days: int) -> csr_array:
    """Each phrase's users on each day. A user counts once a day, in however many queries they used a phrase."""
    users, parts = len(weights), []
    visits, lengths = day.astype(np.int64) * users + user, np.diff(starts)
    for first in range(0, holders.shape[0] + 1, BATCH_PHRASES):
        held = holders[first : first + BATCH_PHRASES].tocoo()
        its_lengths = lengths.take(held.col)
        # One number for each phrase, day and user, so that one sort brings repeats together.
        uses = (held.row * np.int64(days * users)).repeat(its_lengths)
        uses += visits.take(ranges(starts.take(held.col), its_lengths))
        uses.sort()
        uses = uses[changes(uses)]
        cells = uses // users
        firsts = runs(cells)[:-1]
        counts = np.add.reduceat(weights.take(uses - cells * users), firsts, dtype=np.result_type(weights, np.int32))
        parts.append(csr_array((counts, np.divmod(cells[firsts].astype(np.int32), days)), (held.shape[0], days)))
    return vstack(parts)
