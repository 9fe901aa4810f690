"""The nodes of the graph: every query with enough support, as in the paper, or the phrases that burst."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eventdetect.arrays import Array, encode, groups, ranges, runs, users_of
from eventdetect.clicks.eco import bursts, clustering
from eventdetect.clicks.eco.verdicts import Hurdles
from eventdetect.clicks.eco.window import SEARCH, Window
from eventdetect.settings.clicks import ClickSettings

BATCH_PHRASES = 4096
PART_SHARE = 0.8
COMMONEST_QUERIES = 3


@dataclass(frozen=True)
class Candidates:
    """No search belongs to two of them. The biggest come first."""

    texts: list[str]
    commonest: list[list[str]]  # The queries of each. The first is its text.
    searches: Array
    owners: Array  # For each search, the number of its candidate.


@dataclass(frozen=True)
class _Phrase:
    searches: Array
    votes: Array
    burst: bursts.Burst  # Its strongest.


def supported_queries(window: Window, settings: ClickSettings) -> Candidates:
    numbers, texts = encode(pa.chunked_array([month.queries for month in window.months]))
    searches = window.searches(np.arange(len(numbers)))
    owners = numbers[searches["query"]]
    users = users_of(owners, searches, len(texts))
    searches = searches[users[owners] >= settings.min_support]
    return _gather(window, [searches[rows] for rows in groups(numbers[searches["query"]])])


def bursting_phrases(window: Window, keys: Array, hurdles: Hurdles, settings: ClickSettings) -> Candidates:
    """The strongest phrase takes its searches, and the next must burst with those that are left.

    So "mother's day" explains the rise of "day", while "easter" takes its eggs, baskets and recipes with it.
    """

    def test(searches: Array) -> _Phrase | None:
        votes = bursts.daily_votes(searches, len(window.traffic))
        found = bursts.find(votes, window.traffic, hurdles.candidate, settings.min_lift)
        return _Phrase(searches, votes, found[0]) if found and round(votes.sum()) >= settings.min_support else None

    phrases = []
    for batch in np.array_split(keys, len(keys) // BATCH_PHRASES + 1):
        for key in batch[
            bursts.may_burst(window.daily_users(batch), window.traffic, hurdles.candidate, settings.min_lift)
        ]:
            if phrase := test(window.holding(key)):
                phrases.append(phrase)
    phrases.sort(key=lambda phrase: -phrase.burst.evidence)
    strong = [phrase for phrase in phrases if phrase.burst.evidence >= hurdles.event]
    # A phrase can only be part of another that holds its first search, so these are indexed by that search.
    firsts = np.array([phrase.searches["id"][0] for phrase in strong], np.int64)
    by_first = np.argsort(firsts)
    firsts = firsts[by_first]

    taken = np.zeros(window.size, bool)
    topics = []
    for rank, whole in enumerate(phrases):
        starts, stops = (np.searchsorted(firsts, whole.searches["id"], side) for side in ("left", "right"))
        inside = np.sort(by_first[ranges(starts, stops - starts)])
        parts = [strong[n] for n in inside[inside > rank]]
        apart = [part for part in parts if _keeps_own_time(part, whole, window.traffic, settings)]
        for phrase in (*apart, whole):
            left = phrase.searches[~taken[phrase.searches["id"]]]
            if len(left) == len(phrase.searches) or (len(left) and test(left)):
                taken[left["id"]] = True
                topics.append(left)
    return _gather(window, topics)


def _keeps_own_time(part: _Phrase, whole: _Phrase, traffic: Array, settings: ClickSettings) -> bool:
    """Whether a longer phrase is another topic than the rest of its word, as "just dance" is to "dance central"."""
    if part.burst.days == whole.burst.days:
        return False
    if part.searches["weight"].sum() > PART_SHARE * whole.searches["weight"].sum():
        return False
    inside = np.isin(whole.searches["id"], part.searches["id"], assume_unique=True)
    if inside.sum() < len(part.searches):
        return False
    votes = np.stack([part.votes, bursts.daily_votes(whole.searches[~inside], len(traffic))])
    return bool(clustering.evolution(votes, traffic, np.array([0]), np.array([1]))[0] < settings.evolution_min)


def _gather(window: Window, topics: list[Array]) -> Candidates:
    """Name each topic by its commonest query, and order them in a way that no order of rows can change."""
    searches = np.concatenate([np.empty(0, SEARCH), *topics])
    sizes = [topic["weight"].sum() for topic in topics]
    owners = np.repeat(np.arange(len(topics)), [len(topic) for topic in topics])
    rows = pa.table({"owner": owners, "text": window.texts(searches["query"]), "weight": searches["weight"].copy()})
    counted = rows.group_by(["owner", "text"]).aggregate([("weight", "sum")])
    counted = counted.append_column("length", pc.utf8_length(counted["text"]))
    counted = counted.sort_by(
        [("owner", "ascending"), ("weight_sum", "descending"), ("length", "ascending"), ("text", "ascending")]
    )
    bounds = pairwise(runs(counted["owner"].to_numpy()).tolist())
    commonest = [counted["text"][start : min(stop, start + COMMONEST_QUERIES)].to_pylist() for start, stop in bounds]
    texts = [queries[0] for queries in commonest]
    order = sorted(range(len(topics)), key=lambda n: (-sizes[n], texts[n]))
    return Candidates([texts[n] for n in order], [commonest[n] for n in order], searches, np.argsort(order)[owners])
