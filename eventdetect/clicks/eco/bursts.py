"""The burst test, which the paper leaves open: did a topic's share of the day's users rise above its own baseline?

A topic is a series of distinct users by day. Days that the log lacks have no traffic, and so weigh nothing.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from eventdetect.arrays import Array, changes, ratio

LONGEST_CORE_DAYS = 31
PAUSE_DAYS = 2  # A burst goes on through a lull this short.
SHOULDER_EVIDENCE = 6.0  # What a stretch needs to be left out of the baseline, or to lengthen a burst.
SCREEN_LENGTHS = (1, 2, 3, 4, 6, 8, 11, 15, 21, 28)


@dataclass(frozen=True)
class Burst:
    days: slice
    core: slice  # The stretch with the most evidence.
    evidence: float
    rate: float  # The baseline, as a share of a day's traffic.


def daily_users(searches: Array, days: int) -> Array:
    return np.bincount(_visits(searches)[1], minlength=days)


def daily_votes(searches: Array, days: int) -> Array:
    """Like `daily_users`, but a user's days share one vote, so coming back again and again is no evidence."""
    user, day = _visits(searches)
    number = np.cumsum(changes(user)) - 1
    # Rounded, so that the order of a sum can never break a tie.
    return np.bincount(day, 1 / np.bincount(number)[number], days).round(9)


def evidence(inside: Array, total: Array, share: Array, lift: float) -> Array:
    """The binomial log-likelihood ratio of a raised rate against a steady one, when `share` of traffic fell inside.

    It is 0 unless the rate inside is `lift` times that outside, and at least half of the traffic is outside.
    """
    lifted = inside * (1 - share) >= lift * (total - inside) * share
    return np.where(lifted & (share <= 0.5), _log_likelihood_ratio(inside, total, share), 0)


def may_burst(daily: Array, traffic: Array, threshold: float, lift: float) -> Array:
    """A quick and lenient test of many series at once: which rows of `daily` are worth giving to `find`?"""
    threshold, lift, seen = 0.8 * threshold, lift**0.8, np.flatnonzero(traffic)
    shares = np.concatenate([[0], np.cumsum(traffic[seen])]) / traffic.sum()
    total = daily.sum(axis=1, dtype=np.float32)
    excess = np.zeros((len(shares), len(daily)), np.float32)  # Over a steady rate, up to each day.
    for n, day in enumerate(seen):
        np.add(excess[n], daily[:, day], out=excess[n + 1])
    excess -= np.outer(shares.astype(np.float32), total)
    found = np.zeros(len(daily), bool)
    for length in (length for length in SCREEN_LENGTHS if length < len(seen)):
        share, inside = shares[length:] - shares[:-length], excess[length:] - excess[:-length]
        # Logarithms are slow. The same excess says most where traffic is least, which rules out most rows at once.
        most = inside.max(axis=0) + total * share.min()
        rows = np.flatnonzero(most >= threshold / -np.log(share.min()))
        rows = rows[evidence(most[rows], total[rows], share.min(), lift) >= threshold]
        users = inside[:, rows].T + np.outer(total[rows], share)
        found[rows] |= (evidence(users, total[rows, None], share, lift) >= threshold).any(axis=1)
    return found


def find(votes: Array, traffic: Array, threshold: float, lift: float) -> list[Burst]:
    """Take out the strongest stretch of days, and look again in what is left. Stretches that touch are one burst."""
    busy = np.flatnonzero(votes)
    first, last = np.nonzero((busy >= busy[:, None]) & (busy < busy[:, None] + LONGEST_CORE_DAYS))
    starts, stops = busy[first], busy[last] + 1
    quiet = np.ones(len(traffic), bool)
    stretches: list[tuple[float, slice]] = []
    while len(starts):
        sums, seen = (np.concatenate([[0], np.cumsum(series * quiet)]) for series in (votes, traffic))
        scores = evidence(sums[stops] - sums[starts], sums[-1], ratio(seen[stops] - seen[starts], seen[-1]), lift)
        best = scores.argmax()
        if scores[best] < (min(threshold, SHOULDER_EVIDENCE) if stretches else threshold):
            break
        stretch = slice(int(starts[best]), int(stops[best]))
        inside, busyness = (series[stretch.stop] - series[stretch.start] for series in (sums, seen))
        if lull := _lull(votes[stretch], traffic[stretch], lift * (sums[-1] - inside) / (seen[-1] - busyness)):
            kept = (stops <= stretch.start + lull) | (starts > stretch.start + lull)
        else:
            stretches.append((float(scores[best]), stretch))
            quiet[stretch] = False
            kept = quiet[starts] & quiet[stops - 1]
        starts, stops = starts[kept], stops[kept]
    if not stretches:
        return []
    rate = float(votes[quiet].sum() / traffic[quiet].sum())
    raised = np.flatnonzero(~quiet)
    bursts = []
    for run in np.split(raised, np.flatnonzero(np.diff(np.cumsum(traffic > 0)[raised]) > PAUSE_DAYS + 1) + 1):
        score, core = max((pair for pair in stretches if run[0] <= pair[1].start <= run[-1]), key=lambda pair: pair[0])
        bursts.append(Burst(slice(int(run[0]), int(run[-1]) + 1), core, score, rate))
    return sorted((burst for burst in bursts if burst.evidence >= threshold), key=lambda burst: -burst.evidence)


def _lull(votes: Array, traffic: Array, usual_rate: float) -> int | None:
    """A day inside a stretch around which the rate is back to usual, with a burst on either side."""
    days = np.arange(len(votes))
    starts, stops = np.nonzero((days > days[:, None] + PAUSE_DAYS) & (days[:, None] > 0))
    sums, seen = (np.concatenate([[0], np.cumsum(series)]) for series in (votes, traffic))
    low, busyness = sums[stops] - sums[starts], seen[stops] - seen[starts]
    sides = (sums[starts], seen[starts]), (sums[-1] - sums[stops], seen[-1] - seen[stops])
    drop = np.minimum(*(_log_likelihood_ratio(high, high + low, side / (side + busyness)) for high, side in sides))
    drop[low > usual_rate * busyness + 1e-9] = 0
    if drop.max(initial=0) < SHOULDER_EVIDENCE:
        return None
    return int(starts[drop.argmax()] + stops[drop.argmax()]) // 2


def _log_likelihood_ratio(inside: Array, total: Array, share: Array) -> Array:
    outside = np.maximum(total - inside, 0)
    rise = xlogy(inside, ratio(inside, total * share)) + xlogy(outside, ratio(outside, total * (1 - share)))
    return np.where(inside > total * share, rise, 0).round(6)


def _visits(searches: Array) -> tuple[Array, Array]:
    order = np.lexsort((searches["day"], searches["user"]))
    user, day = searches["user"][order], searches["day"][order]
    distinct = changes(user, day)
    return user[distinct], day[distinct]
