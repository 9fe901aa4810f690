"""Data pruning (sections 1.1 and 6.1): what is in a log but says nothing about the world."""

import numpy as np
from scipy.sparse import csr_array

from eventdetect.arrays import Array, count_users, ratio

SWARM_LIFT = 4.0
SWARM_SEARCHES = 50
FEW_QUERIES = 5
HABIT_SHARE = 0.05
PAIR_SHARE = 0.02
TOPIC_SHARE = 0.2
GAP_SHARE = 0.1


def robots(users: Array, days: Array, most_queries: int) -> Array:
    """The searches of users who, on some day, sent more different queries than a person would."""
    busy = (np.bincount(users) > most_queries)[users]
    visits, queries = np.unique(users[busy].astype(np.int64) * 31 + days[busy], return_counts=True)
    return np.isin(users, visits[queries > most_queries] // 31)


def swarms(hours: Array, queries: Array, holders: csr_array) -> Array:
    """The searches of hours that a crawler filled, taking a new user id for each request.

    Such an hour is several times busier than that day and that time of day predict, as an event's can be. But an
    event's searches mostly hold one phrase, or are a few queries.
    """
    counts = np.bincount(hours, minlength=31 * 24).reshape(31, 24)
    open_days = counts.any(axis=1)
    if not open_days.any():
        return np.zeros(0, bool)
    usual = np.median(counts[open_days], axis=0) + 1
    busyness = np.median((counts + 1) / usual, axis=1, keepdims=True)
    crowded = (counts > SWARM_LIFT * usual * np.maximum(busyness, 1)) & (counts >= SWARM_SEARCHES)
    swarm = np.zeros(counts.size, bool)
    for hour in np.flatnonzero(crowded):
        asked = np.bincount(queries[hours == hour], minlength=holders.shape[1])
        swarm[hour] = max((holders @ asked).max(initial=0), np.sort(asked)[-FEW_QUERIES:].sum()) < asked.sum() / 2
    return swarm[hours]


def navigational(texts: list[str], topics: Array, pages: Array, names: list[str], daily: Array) -> Array:
    """The topics that are used as an address: they spell the site that they lead to, and do so day after day.

    "kentucky derby" also leads to its own site, but only around the race, so it stays. `topics` and `pages` are those
    of each action, and `daily` has each topic's users on the days that the log has.
    """
    habitual = np.median(daily, axis=1) >= HABIT_SHARE * daily.max(axis=1)
    chosen = habitual[topics] & (pages >= 0)
    pairs = csr_array((np.ones(chosen.sum()), (topics[chosen], pages[chosen])), shape=(len(texts), len(names))).tocoo()
    own = [_spells(texts[topic], names[page]) for topic, page in zip(pairs.row, pairs.col, strict=True)]
    return np.asarray(np.bincount(pairs.row, pairs.data * own, len(texts)) > pairs.sum(axis=1) / 2)


def _spells(query: str, page: str) -> bool:
    host = page.split("://")[-1].split("/")[0].lower()
    return "." in host and f".{query.split('://')[-1].replace(' ', '').rstrip('/')}." in f".{host}."


def low_support(users: csr_array) -> csr_array:
    """Drop the query-page pairs that few of the query's users chose, from a matrix of queries by pages."""
    pairs = users.tocoo()
    kept = pairs.data >= PAIR_SHARE * users.sum(axis=1)[pairs.row]
    return csr_array((pairs.data[kept], (pairs.row[kept], pairs.col[kept])), shape=users.shape)


def multi_topic(topics: Array, actions: Array, visits: Array) -> Array:
    """The pages that many topics lead to: even the topic that sends them most sends a small share of their visits."""
    clicked = actions["page"] >= 0
    topics, clicks = topics[clicked], actions[clicked]
    visitors = clicks["user"] + clicks["time"].astype("datetime64[D]").astype(np.uint64)
    sent = count_users(topics, clicks["page"], visitors, (topics.max(initial=0) + 1, len(visits))).tocoo()
    most = np.zeros(len(visits))
    np.maximum.at(most, sent.col, sent.data)
    return most < TOPIC_SHARE * visits


def gaps(traffic: Array) -> Array:
    """The days that are missing from the log, or nearly so."""
    return ratio(traffic, np.median(traffic[traffic > 0]) if traffic.any() else traffic) < GAP_SHARE
