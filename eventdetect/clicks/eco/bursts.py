"""The burst test, which the paper leaves open: did a topic's share of the day's traffic rise above its own baseline?

A topic is a series of votes by day, one for each user. Days that the log lacks have no traffic, and so weigh nothing.

For example, a topic has one user a day in a log of steady traffic, and then 12 and 8 on two days:

>>> votes = np.array([1, 1, 1, 1, 1, 12, 8, 1, 1, 1])
>>> [burst] = find(votes, traffic=np.full(10, 100), hurdle=12.5, lift=2.5)
>>> burst.days, burst.usual_rate
(slice(5, 7, None), 0.01)

Those days hold a fifth of the traffic, so a steady rate would give them 5.6 of the 28 votes, and the others 22.4.
They have 20, and the others 8. The evidence is 20 ln(20 / 5.6) + 8 ln(8 / 22.4):

>>> round(burst.evidence, 1)
17.2
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from eventdetect.arrays import Array, changes, ratio

LONGEST_CORE_DAYS = 31
MOST_TRAFFIC_SHARE = 0.5  # A longer stretch would leave too little for a baseline.
PAUSE_DAYS = 2  # A burst goes on through a lull this short.
SHOULDER_EVIDENCE = 6.0  # What a stretch needs to be left out of the baseline, or to lengthen a burst,
SHOULDER_SHARE = 1 / 6  # or this share of the hurdle, in a log so noisy that this is more.
SCREEN_LENGTHS = (1, 2, 3, 4, 6, 8, 11, 15, 21, 28)
LENIENCY = 0.8  # A rough test asks for this share of the evidence, and of the lift's logarithm.
DECIMALS = 6  # Sums are rounded, so that the order in which they were added up can never break a tie.


@dataclass(frozen=True)
class Burst:
    days: slice
    core: slice  # The stretch with the most evidence.
    evidence: float
    usual_rate: float  # The topic's share of traffic on the days outside all its bursts.


def daily_votes(searches: Array, topics: Array, shape: tuple[int, int]) -> Array:
    """Each topic's users by day. A user's days share one vote, so coming back again and again is no evidence."""
    order = np.lexsort((searches["day"], searches["user"], topics))
    visits = order[changes(topics[order], searches["user"][order], searches["day"][order])]
    voter = changes(topics[visits], searches["user"][visits]).cumsum() - 1
    cells = topics[visits] * shape[1] + searches["day"][visits]
    votes = np.bincount(cells, searches["weight"][visits] / np.bincount(voter)[voter], shape[0] * shape[1])
    return votes.round(DECIMALS).reshape(shape)


def evidence(inside: Array, total: Array, traffic_share: Array, lift: float) -> Array:
    """How unlikely a steady rate makes it that `inside` of `total` votes fall on days with this share of the traffic.

    It is 0 unless the rate on those days is `lift` times the rate on the others.
    """
    lifted = inside * (1 - traffic_share) >= lift * (total - inside) * traffic_share
    counts = lifted & (traffic_share <= MOST_TRAFFIC_SHARE)
    return np.where(counts, _log_likelihood_ratio(inside, total, traffic_share), 0)


def may_burst(daily: Array, traffic: Array, hurdle: float, lift: float) -> Array:
    """A quick and lenient test of many series at once: which rows of `daily` are worth giving to `find`?"""
    hurdle, lift, logged = LENIENCY * hurdle, lift**LENIENCY, np.flatnonzero(traffic)
    share_so_far = running_sum(traffic[logged]) / traffic.sum()
    totals = daily.sum(axis=1, dtype=np.float32)
    # For each day and series, the users up to that day, less those that a steady rate predicts.
    excess_so_far = np.zeros((len(share_so_far), len(daily)), np.float32)
    for n, day in enumerate(logged):
        np.add(excess_so_far[n], daily[:, day], out=excess_so_far[n + 1])
    excess_so_far -= np.outer(share_so_far.astype(np.float32), totals)

    passed = np.zeros(len(daily), bool)
    for length in (length for length in SCREEN_LENGTHS if length < len(logged)):
        shares = share_so_far[length:] - share_so_far[:-length]
        excess = excess_so_far[length:] - excess_so_far[:-length]
        # Logarithms are slow, so first try each series' best case: its largest excess, on the days of least traffic.
        best_case = excess.max(axis=0) + totals * shares.min()
        rows = np.flatnonzero(~passed & (best_case * -np.log(shares.min()) >= hurdle))
        rows = rows[evidence(best_case[rows], totals[rows], shares.min(), lift) >= hurdle]
        # Chi-squared is never below the evidence, and spares the logarithms of most stretches.
        start, place = np.nonzero(excess[:, rows] >= np.sqrt(hurdle * np.outer(shares * (1 - shares), totals[rows])))
        rows, shares = rows[place], shares[start]
        inside = excess[start, rows] + totals[rows] * shares
        passed[rows[evidence(inside, totals[rows], shares, lift) >= hurdle]] = True
    return passed


def find(votes: Array, traffic: Array, hurdle: float, lift: float) -> list[Burst]:
    """A topic's bursts, the strongest first. Raised stretches that touch are one burst."""
    stretches = _raised_stretches(votes, traffic, hurdle, lift)
    if not stretches:
        return []
    quiet = np.ones(len(traffic), bool)
    runs: list[slice] = []
    for _, days in sorted(stretches, key=lambda one: one[1].start):
        quiet[days] = False
        if runs and np.count_nonzero(traffic[runs[-1].stop : days.start]) <= PAUSE_DAYS:
            runs[-1] = slice(runs[-1].start, max(runs[-1].stop, days.stop))
        else:
            runs.append(days)
    usual_rate = float(votes[quiet].sum() / traffic[quiet].sum())
    bursts = []
    for run in runs:
        parts = [(score, stretch) for score, stretch in stretches if run.start <= stretch.start < run.stop]
        score, core = max(parts, key=lambda part: part[0])
        if score >= hurdle:
            bursts.append(Burst(run, core, score, usual_rate))
    return sorted(bursts, key=lambda burst: -burst.evidence)


def running_sum(series: Array) -> Array:
    """The sum before each day, and after the last. The sum of a stretch is the difference of two of these."""
    sums = np.zeros(len(series) + 1)
    np.add.accumulate(series, dtype=float, out=sums[1:])
    return sums


def _raised_stretches(votes: Array, traffic: Array, hurdle: float, lift: float) -> list[tuple[float, slice]]:
    """Take out the stretch of days with most evidence, and look again in what is left."""
    busy = votes.nonzero()[0]
    first, last = np.nonzero((busy >= busy[:, None]) & (busy < busy[:, None] + LONGEST_CORE_DAYS))
    starts, stops = busy[first], busy[last] + 1  # Of every stretch that may still be taken.
    left = np.ones(len(traffic), bool)
    shoulder = max(SHOULDER_EVIDENCE, SHOULDER_SHARE * hurdle)
    taken: list[tuple[float, slice]] = []
    while len(starts):
        votes_so_far, traffic_so_far = running_sum(votes * left), running_sum(traffic * left)
        all_votes, all_traffic = votes_so_far[-1], traffic_so_far[-1]
        their_votes = votes_so_far[stops] - votes_so_far[starts]
        their_traffic = traffic_so_far[stops] - traffic_so_far[starts]
        scores = evidence(their_votes, all_votes, ratio(their_traffic, all_traffic), lift)
        best = scores.argmax()
        if scores[best] < (min(hurdle, shoulder) if taken else hurdle):
            break
        stretch = slice(int(starts[best]), int(stops[best]))
        rate_outside = (all_votes - their_votes[best]) / (all_traffic - their_traffic[best])
        if lull := _lull(votes[stretch], traffic[stretch], lift * rate_outside, shoulder):
            possible = (stops <= stretch.start + lull) | (starts > stretch.start + lull)
        else:
            taken.append((float(scores[best]), stretch))
            left[stretch] = False
            possible = left[starts] & left[stops - 1]
        starts, stops = starts[possible], stops[possible]
    return taken


def _lull(votes: Array, traffic: Array, raised_rate: float, needed: float) -> int | None:
    """The middle of some days inside a stretch that are below `raised_rate`, with a burst on either side of them."""
    if len(votes) <= PAUSE_DAYS + 2:  # No room for a longer pause and a day on each side.
        return None
    days = np.arange(len(votes))
    starts, stops = np.nonzero((days > days[:, None] + PAUSE_DAYS) & (days[:, None] > 0))
    votes_so_far, traffic_so_far = running_sum(votes), running_sum(traffic)
    lull_votes = votes_so_far[stops] - votes_so_far[starts]
    lull_traffic = traffic_so_far[stops] - traffic_so_far[starts]

    def above_lull(side_votes: Array, side_traffic: Array) -> Array:
        return _log_likelihood_ratio(side_votes, side_votes + lull_votes, side_traffic / (side_traffic + lull_traffic))

    before = above_lull(votes_so_far[starts], traffic_so_far[starts])
    after = above_lull(votes_so_far[-1] - votes_so_far[stops], traffic_so_far[-1] - traffic_so_far[stops])
    is_low = (lull_votes - raised_rate * lull_traffic).round(DECIMALS) <= 0
    drops = np.minimum(before, after) * is_low
    deepest = drops.argmax()
    return int(starts[deepest] + stops[deepest]) // 2 if drops[deepest] >= needed else None


def _log_likelihood_ratio(inside: Array, total: Array, traffic_share: Array) -> Array:
    """Of a raised rate inside against one rate throughout, for votes that fall inside or outside like coin tosses."""
    outside = np.maximum(total - inside, 0)
    expected_inside, expected_outside = total * traffic_share, total * (1 - traffic_share)
    both = xlogy(inside, ratio(inside, expected_inside)) + xlogy(outside, ratio(outside, expected_outside))
    return np.where(inside > expected_inside, both, 0).round(DECIMALS)
