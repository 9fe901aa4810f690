"""When a burst is an event: the evidence that a log demands, and the other explanations to rule out."""

from dataclasses import dataclass
from statistics import median

import numpy as np
from scipy.ndimage import median_filter
from scipy.special import kl_div

from eventdetect.arrays import Array, ratio, users_of
from eventdetect.clicks.eco import bursts
from eventdetect.clicks.eco.bursts import DECIMALS, LENIENCY, Burst
from eventdetect.clicks.eco.events import Verdict
from eventdetect.clicks.eco.phrases import keywords
from eventdetect.clicks.eco.pruning import NEARBY_DAYS
from eventdetect.clicks.eco.window import Window, head_count, within
from eventdetect.settings.clicks import MIN_USERS
from eventdetect.settings.stream import StreamSettings

CANDIDATE_MARGIN = 5.0  # A phrase may fall this far short, since others may join it.
EVERYDAY_PHRASES = 2000
MOST_DISPERSION = 3.0
JUMP_EVIDENCE = 4.0
FEW_JUMPS = 2  # Added to each day's, so that one jump against none is no sign.
KEEN_SEARCHES = 3
RESTLESS_LIFT = 2.0
OPENING_DAYS = 3
SHORT_DAYS = 7
RISE = 2.0
SEASON_DAYS = 18  # The standard deviation of the narrowest bump that is a season.
FURTHEST_PEAK_DAYS = 3 * SEASON_DAYS  # Outside the window. The further a peak is, the steeper is the slope up to it.
SEASON_MARGIN = 3.0  # A burst's days were picked to fit, so they must fit this much better than a season does.
SEASON_LIFT = 1.5
FITTING_ROUNDS = 100
MIN_AGREEMENT = 0.6
DISAGREEMENT_MARGIN = 2.0
FEW_USERS = 5  # So few may be one household, or one person under several ids.
FEW_USERS_MARGIN = 1.25


@dataclass(frozen=True)
class Hurdles:
    candidate: float
    event: float
    early: float  # For a burst that is still going on when the log ends.
    restlessness: Array  # For each day, how many times the hurdle a burst on it needs.
    dispersion: float  # The variance of an everyday phrase's daily users, over what chance alone would give.


def hurdles(window: Window, phrases: Array, totals: Array, min_evidence: float) -> Hurdles:
    """More phrases give chance more tries, and a log whose everyday phrases swing widely makes a swing mean less."""
    luckiest = 1.5 * np.log(1 + len(phrases) / 5)  # As measured in logs with no events, of up to a million phrases.
    chance = float(max(min_evidence, luckiest))
    days = len(window.logged_days)
    restlessness = _restlessness(window, phrases[totals >= days / 4][:EVERYDAY_PHRASES])
    calm = np.flatnonzero(window.is_logged & (restlessness == 1))
    daily = window.daily_users(phrases[totals >= days][:EVERYDAY_PHRASES])  # Keys are hashes, so this is a fair sample.
    daily = daily[np.count_nonzero(daily[:, calm], axis=1) >= len(calm) / 3][:, calm]
    noise = dispersion = 1.0
    if len(daily) and len(calm) > 1:
        expected = np.outer(daily.sum(axis=1), window.traffic[calm] / window.traffic[calm].sum())
        residuals = (daily - expected) / np.sqrt(expected)
        # Swings over weeks are partly the events themselves, so they count only up to a limit. Noise from one day to
        # the next counts in full: a difference of two days has twice the variance of one.
        noise = max(float(np.median(np.mean(np.diff(residuals) ** 2, axis=1))) / 2, 1)
        dispersion = float(np.clip(np.median(residuals.var(axis=1, ddof=1)), noise, MOST_DISPERSION * noise))
    candidate = max(chance - CANDIDATE_MARGIN, chance / 2)
    return Hurdles(
        candidate=round(candidate * noise, DECIMALS),
        event=round(chance * dispersion, DECIMALS),
        early=round(chance * noise, DECIMALS),
        restlessness=restlessness,
        dispersion=round(dispersion, DECIMALS),
    )


def _restlessness(window: Window, phrases: Array) -> Array:
    """Totals have no hours or users by which to know a crawler, but it makes many everyday phrases jump on one day.

    One more jump on such a day means less.
    """
    logged, factors = window.logged_days, np.ones(len(window.traffic))
    daily = window.daily_users(phrases)[:, logged]
    daily = daily[np.count_nonzero(daily, axis=1) >= len(logged) / 4]
    if daily.size and window.counted == "searches":
        shares = median_filter(daily / window.traffic[logged], (1, NEARBY_DAYS), mode="mirror")
        # Counts may be of impressions, many to a search. They are scaled so that one keen person makes a few.
        unit = max(window.one_person / KEEN_SEARCHES, 1)
        daily, expected = daily / unit, shares * window.traffic[logged] / unit + 1 / 2  # None is not never.
        jumps = np.count_nonzero((daily > expected) & (kl_div(daily, expected) > JUMP_EVIDENCE), axis=0) + FEW_JUMPS
        times_usual = jumps / np.median(jumps)
        factors[logged] = np.where(times_usual >= RESTLESS_LIFT, times_usual**2, 1)
    return factors


@dataclass(frozen=True)
class Topic:
    """A cluster's searches, and the bursts in them."""

    window: Window
    searches: Array
    users: Array  # By day.
    votes: Array
    bursts: list[Burst]


def judge(burst: Burst, topic: Topic, needed: Hurdles, settings: StreamSettings) -> tuple[Verdict, float]:
    """The first rule that a burst fails, or "event"; and its evidence."""
    traffic, searches = topic.window.traffic, within(topic.searches, burst.core)
    evidence = beyond_weekday(burst, topic.votes, traffic, settings.clicks.min_lift)
    going_on = is_going_on(burst, topic.window)
    hurdle = needed.early if going_on else needed.event
    restless = needed.restlessness[burst.core].min()
    margin, users = evidence / hurdle, head_count(searches)
    verdict: Verdict = "event"
    if burst.evidence < hurdle:
        verdict = "weak"
    elif margin < 1:
        verdict = "weekly"
    elif margin < round(restless, DECIMALS):
        verdict = "busy day"
    elif (margin < FEW_USERS_MARGIN and users <= FEW_USERS) or users < MIN_USERS * topic.window.one_person:
        verdict = "few users"
    elif margin < DISAGREEMENT_MARGIN and not _users_agree(topic.window, searches, settings):
        verdict = "common word"
    elif not has_shape(burst, topic.bursts, topic.votes, traffic):
        verdict = "no rise"
    elif is_season(burst, topic, needed, peak_ahead=SEASON_DAYS if going_on else FURTHEST_PEAK_DAYS):
        verdict = "season"
    return verdict, evidence


def beyond_weekday(burst: Burst, votes: Array, traffic: Array, lift: float) -> float:
    """The evidence that is left when each day is compared with the same weekday of other weeks."""
    rates = [vote / size if size else None for vote, size in zip(votes.tolist(), traffic.tolist(), strict=True)]
    rates[burst.days] = [None] * len(rates[burst.days])
    core = range(burst.core.start, burst.core.stop)
    usual = {day % 7: _median(rates[day % 7 :: 7]) for day in core[:7]}
    expected = sum(max(usual[day % 7], burst.usual_rate) * traffic[day] for day in core)
    seen = votes[burst.core].sum()
    if seen < lift**LENIENCY * expected:  # Medians of a few days are noisy, hence the milder lift.
        return 0.0
    return round(min(burst.evidence, float(kl_div(seen, expected))), DECIMALS)


def _median(rates: list[float | None]) -> float:
    known = [rate for rate in rates if rate is not None]
    return median(known) if known else 0.0


def is_early(burst: Burst, evidence: float, topic: Topic, needed: Hurdles) -> bool:
    """Whether an event passed only by the milder rules for one that is still going on."""
    return is_going_on(burst, topic.window) and (
        evidence < needed.event or is_season(burst, topic, needed, FURTHEST_PEAK_DAYS)
    )


def is_going_on(burst: Burst, window: Window) -> bool:
    """The log's last day may be only partly there, so a burst that lasts until the day before counts."""
    return bool(burst.days.stop >= window.logged_days[-2])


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


def is_season(burst: Burst, topic: Topic, needed: Hurdles, peak_ahead: int) -> bool:
    """Whether a slow swell explains the topic about as well as this burst does, and leaves no burst on its days."""
    is_short = burst.days.stop - burst.days.start <= SHORT_DAYS
    if is_short and topic.votes[burst.days].sum() > topic.votes.sum() / 2:  # Most events, and no need for a fit.
        return False
    votes, traffic = topic.votes.copy(), topic.window.traffic.copy()
    for other in topic.bursts:
        if other.evidence > burst.evidence:  # It would bend the swell towards itself.
            votes[other.days] = traffic[other.days] = 0
    as_season = _smooth_fit(votes, traffic, peak_ahead)
    part = np.zeros(len(votes), int)  # A rate each for the usual days, the burst's shoulders and its core.
    part[burst.days], part[burst.core] = 1, 2
    as_burst = ratio(np.bincount(part, votes), np.bincount(part, traffic))[part] * traffic
    if kl_div(votes, as_season).sum() - kl_div(votes, as_burst).sum() > SEASON_MARGIN * needed.dispersion:
        return False
    left = bursts.find(votes, as_season, needed.event, SEASON_LIFT)
    return not any(one.core.start < burst.days.stop and burst.days.start < one.core.stop for one in left)


def _smooth_fit(votes: Array, traffic: Array, peak_ahead: int) -> Array:
    """The likeliest votes by day if the topic's share is a sum of wide bell curves, by expectation maximisation."""
    first, last = np.flatnonzero(traffic)[[0, -1]]
    centres = np.arange(last + peak_ahead, first - 2 * SEASON_DAYS, -SEASON_DAYS / 2)
    curves = np.exp(-(((np.arange(len(votes)) - centres[:, None]) / SEASON_DAYS) ** 2) / 2) * traffic
    curves = curves[:, traffic > 0] / curves.sum(axis=1, keepdims=True)
    sizes, seen = np.ones(len(centres)), votes[traffic > 0]
    for _ in range(FITTING_ROUNDS):
        sizes *= curves @ (seen / (sizes @ curves))
    fitted = np.zeros(len(votes))
    fitted[traffic > 0] = sizes @ curves
    return fitted


def _users_agree(window: Window, searches: Array, settings: StreamSettings) -> bool:
    """Whether most of what the users typed was also typed by another. A word that many topics use fails this."""
    found = keywords(window.texts(searches["query"]), settings)
    _, firsts, user = np.unique(searches["user"], return_index=True, return_inverse=True)
    typists = users_of(found.words, searches[found.texts], len(found.vocabulary))
    shared = np.bincount(found.texts, typists[found.words] > 1, len(searches))
    best = np.zeros(len(firsts))
    np.maximum.at(best, user, ratio(shared, np.bincount(found.texts, minlength=len(searches))))
    return bool(np.average(best, weights=searches["weight"][firsts]).round(DECIMALS) >= MIN_AGREEMENT)
