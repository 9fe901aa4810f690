"""The nodes of the graph: every query with enough support, as in the paper, or the phrases that burst."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eventdetect.eco import bursts, clustering, pruning
from eventdetect.eco.arrays import Array, changes, count_users, encode, groups
from eventdetect.eco.log import SEARCH, Window
from eventdetect.eco.verdicts import Hurdles
from eventdetect.settings.clicks import ClickSettings

BATCH_PHRASES = 8192


@dataclass(frozen=True)
class Candidates:
    """No search belongs to two of them. The biggest come first."""

    texts: list[str]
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
    users = count_users(owners, np.zeros_like(owners), searches["user"], (len(texts), 1)).sum(axis=1)
    searches = searches[users[owners] >= settings.min_support]
    topics = (searches[rows] for rows in groups(numbers[searches["query"]]))
    return _gather(window, [topic for topic in topics if not pruning.navigational(topic, window.traffic)])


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
            if (phrase := test(window.holding(key))) and not pruning.navigational(phrase.searches, window.traffic):
                phrases.append(phrase)
    phrases.sort(key=lambda phrase: -phrase.burst.evidence)
    strong = [phrase for phrase in phrases if phrase.burst.evidence >= hurdles.event]

    taken = np.zeros(window.size, bool)
    topics = []
    for whole in phrases:
        for phrase in (*_other_topics(whole, strong, window, settings), whole):
            left = phrase.searches[~taken[phrase.searches["id"]]]
            if len(left) == len(phrase.searches) or (len(left) and test(left)):
                taken[left["id"]] = True
                topics.append(left)
    return _gather(window, topics)


def _other_topics(whole: _Phrase, strong: list[_Phrase], window: Window, settings: ClickSettings) -> list[_Phrase]:
    """The longer phrases inside a word that keep their own time, as "just dance" and "dance central" do."""
    if not strong or whole.burst.evidence < strong[-1].burst.evidence:
        return []
    ids = whole.searches["id"]
    ends = np.array([part.searches["id"][[0, -1]] for part in strong])
    parts = (strong[n] for n in np.flatnonzero(np.isin(ends, ids).all(axis=1)))
    found = []
    for part in parts:
        inside = np.isin(ids, part.searches["id"], assume_unique=True)
        if inside.sum() == len(part.searches) and inside.mean() < 0.8:
            votes = np.stack([part.votes, bursts.daily_votes(whole.searches[~inside], len(window.traffic))])
            if clustering.evolution(votes, window.traffic, np.array([0]), np.array([1]))[0] < settings.evolution_min:
                found.append(part)
    return found


def _gather(window: Window, topics: list[Array]) -> Candidates:
    """Name each topic by its commonest query, and order them in a way that no order of rows can change."""
    searches = np.concatenate([np.empty(0, SEARCH), *topics])
    sizes = [len(topic) for topic in topics]
    owners = np.repeat(np.arange(len(topics)), sizes)
    counts = pa.table({"owner": owners, "text": window.texts(searches["query"])}).group_by(["owner", "text"])
    counted = counts.aggregate([([], "count_all")])
    counted = counted.append_column("length", pc.utf8_length(counted["text"]))
    counted = counted.sort_by(
        [("owner", "ascending"), ("count_all", "descending"), ("length", "ascending"), ("text", "ascending")]
    )
    texts = counted["text"].filter(changes(counted["owner"].to_numpy())).to_pylist()
    order = sorted(range(len(topics)), key=lambda n: (-sizes[n], texts[n]))
    return Candidates([texts[n] for n in order], searches, np.argsort(order)[owners])
