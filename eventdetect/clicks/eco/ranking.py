"""Ranking (section 6.1): queries by their place in the event's graph and their support, pages by support and rank."""

from functools import lru_cache

import numpy as np

from eventdetect.arrays import Array, groups, ratio, users_of
from eventdetect.clicks.eco.events import Page, RankedQuery
from eventdetect.clicks.eco.labels import Shown
from eventdetect.clicks.eco.sessions import Sessions
from eventdetect.settings.clicks import MIN_USERS

SHOWN_PAGES = 20


def dominating_set(adjacent: Array) -> Array:
    """A connected dominating set of each component, grown greedily. Earlier nodes win ties."""
    near = adjacent | np.eye(len(adjacent), dtype=bool)
    chosen = np.zeros(len(adjacent), bool)
    for component in groups(np.isfinite(_steps(adjacent)).argmax(axis=1)):
        reached = np.zeros(len(adjacent), bool)
        while not reached[component].all():
            options = np.flatnonzero(reached) if reached.any() else component
            best = options[(near[options] & ~reached).sum(axis=1).argmax()]
            chosen[best] = True
            reached |= near[best]
    return chosen


def closeness(adjacent: Array) -> Array:
    """The mean of one over the steps to each other node, so one that cannot be reached adds nothing."""
    steps = _steps(adjacent)
    return np.asarray(ratio(np.ones_like(steps), steps).sum(axis=1) / max(len(adjacent) - 1, 1))


def _steps(adjacent: Array) -> Array:
    """Between each two nodes, by Floyd and Warshall. For graphs this small, SciPy's checks take ten times as long."""
    steps = np.where(adjacent, 1, np.inf)
    np.fill_diagonal(steps, 0)
    for via in range(len(steps)):
        steps = np.minimum(steps, steps[:, via, None] + steps[via])
    return steps


@lru_cache(maxsize=1024)  # Most events have one of a few small graphs.
def _places_in_graph(count: int, links: tuple[tuple[int, int], ...]) -> tuple[Array, Array, Array]:
    """For each node, whether it is in the dominating set, its closeness, and the credit that it gets for both."""
    adjacent = np.zeros((count, count), bool)
    for one, other in links:
        adjacent[one, other] = adjacent[other, one] = True
    dominating, close = dominating_set(adjacent), closeness(adjacent).round(3)
    return dominating, close, 1 + close + (dominating & adjacent.any(axis=1))


def queries(shown: list[Shown], links: tuple[tuple[int, int], ...]) -> list[RankedQuery]:
    """Support counts most. Closeness can add as much again, and so can being a link that holds the graph together."""
    dominating, close, credit = _places_in_graph(len(shown), links)
    users = [query.users for query in shown]
    return [
        RankedQuery(rank, shown[n].text, shown[n].is_phrase, users[n], bool(dominating[n]), float(close[n]))
        for rank, n in enumerate((-credit * users).argsort(kind="stable"), 1)
    ]


def pages(actions: Array, sessions: Sessions) -> list[Page]:
    clicks = actions.compress(actions["page"] >= 0)
    numbers, page = np.unique(clicks["page"], return_inverse=True)
    users = users_of(page, clicks, len(numbers))
    ranked = ~np.isnan(clicks["rank"])
    sums, counts = (np.bincount(page[ranked], weights, len(numbers)) for weights in (clicks["rank"][ranked], None))
    ranks = np.where(counts > 0, ratio(sums, counts).round(2), np.inf)
    best = sorted((-users[n], ranks[n], sessions.pages[numbers[n]]) for n in np.flatnonzero(users >= MIN_USERS))
    return [
        Page(rank, name, int(-support), float(place) if np.isfinite(place) else None)
        for rank, (support, place, name) in enumerate(best[:SHOWN_PAGES], 1)
    ]
