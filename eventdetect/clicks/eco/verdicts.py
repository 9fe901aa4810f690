"""When a burst is an event: the evidence that a log demands, and the other explanations to rule out."""

from dataclasses import dataclass

import numpy as np
from scipy.special import kl_div

from eventdetect.arrays import Array, ratio, users_of
from eventdetect.clicks.eco.bursts import Burst
from eventdetect.clicks.eco.phrases import keywords
from eventdetect.clicks.eco.window import Window
from eventdetect.settings.stream import StreamSettings

CANDIDATE_MARGIN = 5.0  # A phrase may fall this far short, since others may join it.
MOST_DISPERSION = 3.0
OPENING_DAYS = 3
SHORT_DAYS = 7
RISE = 2.0
MIN_AGREEMENT = 0.6
DISAGREEMENT_MARGIN = 2.0
FEW_USERS = 5  # So few may be one household, or one person under several ids.
FEW_USERS_MARGIN = 1.25


@dataclass(frozen=True)
class Hurdles:
    candidate: float
    event: float


def hurdles(window: Window, phrases: Array, totals: Array, min_evidence: float) -> Hurdles:
    """More phrases give chance more tries, and a log whose everyday phrases swing widely makes a swing mean less."""
    # In logs with no events, from 20,000 to a million phrases, the luckiest has about this much.
    chance = max(min_evidence, 1.5 * np.log(1 + len(phrases) / 5))
    days = int(np.count_nonzero(window.traffic))
    daily = window.daily_users(phrases[totals >= days][:2000])  # Keys are hashes, so this is a fair sample.
    daily = daily[np.count_nonzero(daily, axis=1) >= days / 3]
    expected = np.outer(daily.sum(axis=1), window.traffic / window.traffic.sum())
    pearson = ratio((daily - expected) ** 2, expected).sum(axis=1) / max(days - 1, 1)
    dispersion = np.clip(np.median(pearson), 1, MOST_DISPERSION) if len(daily) else 1
    return Hurdles(float(max(chance - CANDIDATE_MARGIN, chance / 2)), round(float(chance * dispersion), 6))


def beyond_weekday(burst: Burst, votes: Array, traffic: Array, lift: float) -> float:
    """The evidence that is left when each day is compared with the same weekday of other weeks."""
    others = traffic > 0
    others[burst.days] = False
    weekday = np.arange(len(traffic)) % 7
    rates = [np.median(votes[same] / traffic[same]) if (same := others & (weekday == n)).any() else 0 for n in range(7)]
    expected = (np.maximum(rates, burst.rate)[weekday] * traffic)[burst.core].sum()
    seen = votes[burst.core].sum()
    # Medians of a few days are noisy, hence the milder lift.
    return round(min(burst.evidence, float(kl_div(seen, expected))), 6) if seen >= lift**0.8 * expected else 0.0


def is_opening(burst: Burst, traffic: Array) -> bool:
    return bool(np.count_nonzero(traffic[: burst.core.start]) < OPENING_DAYS)


def has_shape(burst: Burst, others: list[Burst], votes: Array, traffic: Array) -> bool:
    """A steady topic that stops makes all its earlier days look high. An event rose from the days before it.

    Where the window has no such days, it is short, or it rises or fades within its own.
    """
    core = np.flatnonzero(traffic[burst.core]) + burst.core.start

    def rate(days: Array) -> float:
        return float(ratio(votes[days].sum(), traffic[days].sum()))

    if is_opening(burst, traffic):
        thirds = list(map(rate, np.array_split(core, 3)))
        return len(core) <= SHORT_DAYS or max(thirds) >= RISE * min(thirds)
    earlier = np.arange(len(traffic)) < burst.core.start
    for other in others:
        earlier[other.days] &= other is burst
    return rate(core) >= RISE * rate(earlier)


def is_enough(margin: float, window: Window, searches: Array, settings: StreamSettings) -> bool:
    """`margin` is a burst's evidence over the hurdle. Two kinds of burst need more than just to clear it."""
    if margin < 1 or (margin < FEW_USERS_MARGIN and len(np.unique(searches["user"])) <= FEW_USERS):
        return False
    return margin >= DISAGREEMENT_MARGIN or _users_agree(window, searches, settings)


def _users_agree(window: Window, searches: Array, settings: StreamSettings) -> bool:
    """Whether most of what the users typed was also typed by another. A word that many topics use fails this."""
    found = keywords(window.texts(searches["query"]), settings)
    users, user = np.unique(searches["user"], return_inverse=True)
    typists = users_of(found.words, user[found.texts], len(found.vocabulary))
    shared = np.bincount(found.texts, typists[found.words] > 1, len(searches))
    best = np.zeros(len(users))
    np.maximum.at(best, user, ratio(shared, np.bincount(found.texts, minlength=len(searches))))
    return bool(best.mean().round(6) >= MIN_AGREEMENT)
