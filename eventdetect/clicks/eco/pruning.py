"""Data pruning (sections 1.1 and 6.1): what is in a log but says nothing about the world."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.ndimage import median_filter
from scipy.sparse import csr_array

from eventdetect.arrays import Array, changes, count_users

KEYSTROKE_SECONDS = 10
KEYSTROKE_SHARE = 0.05  # Of a log's rows, for it to count as searching while its users type.
SAMPLE_ROWS = 50_000
CROWDED_LIFT = 4.0
CROWDED_SEARCHES = 50
FEW_QUERIES = 5
HABIT_SHARE = 0.05
PAIR_SHARE = 0.02
TOPIC_SHARE = 0.2
STORY_SPREAD = 0.05
GAP_SHARE = 0.1
NEARBY_DAYS = 7
STRAY_USERS = 5


def keystrokes(users: Array, user: Array, second: Array, queries: pa.Array, query: Array) -> Array:
    """The rows that a search box sent while its user was still typing: the next, moments later, adds or drops letters.

    Most logs have none, which a sample of the users shows at a fraction of the cost.
    """

    def among(rows: Array) -> tuple[Array, bool]:
        length = pc.utf8_length(queries.take(query[rows])).to_numpy()
        rows = rows[np.lexsort((query[rows], length, second[rows], user[rows]))]
        is_new = changes(user[rows], second[rows], query[rows])
        this, following = rows[is_new][:-1], rows[is_new][1:]
        soon = (user[this] == user[following]) & (second[following] - second[this] <= KEYSTROKE_SECONDS)
        soon &= query[this] != query[following]
        sides = (queries.take(query[side[soon]]).to_pylist() for side in (this, following))
        pairs = list(zip(*sides, strict=True))
        replaced = np.zeros(is_new.sum(), bool)
        replaced[:-1][soon] = [new.startswith(old) or old.startswith(new) for old, new in pairs]
        within_words = sum(is_cut_short(old, new) for old, new in pairs)
        return rows[replaced[np.cumsum(is_new) - 1]], within_words > KEYSTROKE_SHARE * len(replaced)

    one_in = len(user) // SAMPLE_ROWS + 1
    unfinished, is_common = among(np.flatnonzero((users % one_in == 0)[user]))
    if not is_common:
        return unfinished[:0]
    return unfinished if one_in == 1 else among(np.arange(len(user)))[0]


def is_cut_short(text: str, longer: str) -> bool:
    """Whether a text is the start of another, and stops inside a word."""
    return longer.startswith(text) and longer[len(text) : len(text) + 1].isalnum()


def robots(users: Array, days: Array, most_queries: int) -> Array:
    """The searches of users who, on some day, sent more different queries than a person would."""
    busy = (np.bincount(users) > most_queries)[users]
    visits, queries = np.unique(users[busy].astype(np.int64) * 31 + days[busy], return_counts=True)
    return np.isin(users, visits[queries > most_queries] // 31)


def crawlers(hours: Array, users: Array, queries: Array, holders: csr_array) -> Array:
    """The searches of a crawler that takes a new user id for each request.

    It makes an hour several times busier than that day and that time of day predict, as an event can. But an event
    also crowds it with users who are seen on other days, or its searches mostly hold one phrase or are a few queries.
    """
    counts = np.bincount(hours, minlength=31 * 24).reshape(31, 24)
    if np.count_nonzero(counts.any(axis=0)) < 2:  # The log gives days, not times.
        return np.zeros(len(hours), bool)
    usual = np.median(counts[counts.any(axis=1)], axis=0) + 1
    expected = usual * np.maximum(np.median((counts + 1) / usual, axis=1, keepdims=True), 1)
    crowded = ((counts > CROWDED_LIFT * expected) & (counts >= CROWDED_SEARCHES)).ravel()
    if not crowded.any():
        return np.zeros(len(hours), bool)

    days_seen = np.zeros(users.max() + 1, np.int32)  # A bit for each day.
    np.bitwise_or.at(days_seen, users, 1 << (hours // 24).astype(np.int32))
    returning = np.bitwise_count(days_seen)[users] > 1
    usually_returning = returning[~crowded[hours]].mean() * expected.ravel()
    enough = np.maximum(CROWDED_LIFT * usually_returning, CROWDED_SEARCHES)
    crowded &= np.bincount(hours[returning], minlength=counts.size) < enough
    for hour in np.flatnonzero(crowded):
        asked = np.bincount(queries[hours == hour], minlength=holders.shape[1])
        commonest = max((holders @ asked).max(initial=0), np.sort(asked)[-FEW_QUERIES:].sum())
        crowded[hour] = commonest < asked.sum() / 2
    return np.asarray(crowded[hours] & ~returning)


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


def multi_topic(topics: Array, actions: Array, visits: Array, spread: Array) -> Array:
    """The pages that many topics lead to: even the topic that sends them most sends a small share of their visits.

    A page whose visits all came at once is one story under many names. `spread` is a share of the log's days.
    """
    clicked = actions["page"] >= 0
    topics, clicks = topics[clicked], actions[clicked]
    clicks["user"] += clicks["time"].astype("datetime64[D]").astype(np.uint64)  # A user counts once on each day.
    sent = count_users(topics, clicks["page"], clicks, (topics.max(initial=0) + 1, len(visits))).tocoo()
    most = np.zeros(len(visits))
    np.maximum.at(most, sent.col, sent.data)
    return np.asarray((most < TOPIC_SHARE * visits) & (spread > STORY_SPREAD))


def gaps(day_users: Array) -> Array:
    """The days that are missing from the log, or nearly so, and those that only a few wrong dates put there.

    A day is compared with the days around it, so a lasting change in traffic makes no gap.
    """
    logged = day_users[day_users > 0]
    missing = day_users == 0
    if len(logged):
        dip = logged < GAP_SHARE * median_filter(logged, NEARBY_DAYS, mode="mirror")
        stray = logged < min(STRAY_USERS, GAP_SHARE * np.quantile(logged, 0.75))
        missing[~missing] = dip | stray
    return np.asarray(missing)
