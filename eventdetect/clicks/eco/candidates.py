"""The nodes of the graph: every query with enough support, as in the paper, or the phrases that burst."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import triu

from eventdetect.arrays import Array, encode, find, groups, incidence, runs, users_of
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
    searches = window.on_days(slice(None))
    owners = numbers[searches["query"]]
    users = users_of(owners, searches, len(texts))
    searches = searches[users[owners] >= settings.min_support]
    return _gather(window, [searches[rows] for rows in groups(numbers[searches["query"]])])


def bursting_phrases(window: Window, keys: Array, hurdles: Hurdles, settings: ClickSettings) -> Candidates:
    """The strongest phrase takes its searches, and the next must burst with those that are left.

    So "mother's day" explains the rise of "day", while "easter" takes its eggs, baskets and recipes with it.
    """

    def bursting(searches: Array, owners: Array, count: int) -> Iterator[_Phrase]:
        daily = bursts.daily_votes(searches, owners, (count, len(window.traffic)))
        bounds = owners.searchsorted(np.arange(count + 1))
        for n in np.flatnonzero(daily.sum(axis=1).round() >= settings.min_support):
            if found := bursts.find(daily[n], window.traffic, hurdles.candidate, settings.min_lift):
                yield _Phrase(searches[bounds[n] : bounds[n + 1]].copy(), daily[n], found[0])

    phrases: list[_Phrase] = []
    for batch in np.array_split(keys, len(keys) // BATCH_PHRASES + 1):
        passed = bursts.may_burst(window.daily_users(batch), window.traffic, hurdles.candidate, settings.min_lift)
        phrases += bursting(*window.holding(batch[passed]), passed.sum())
    phrases.sort(key=lambda phrase: -phrase.burst.evidence)
    apart = _parts_with_own_time(phrases, window.traffic, hurdles, settings) if phrases else {}

    taken = np.zeros(window.size, bool)
    topics = []
    for rank, whole in enumerate(phrases):
        for phrase in (*apart.get(rank, ()), whole):
            left = phrase.searches.compress(~taken[phrase.searches["id"]])
            if len(left) == len(phrase.searches) or (len(left) and any(bursting(left, np.zeros(len(left), int), 1))):
                taken[left["id"]] = True
                topics.append(left)
    return _gather(window, topics)


def _parts_with_own_time(
    phrases: list[_Phrase], traffic: Array, hurdles: Hurdles, settings: ClickSettings
) -> dict[int, list[_Phrase]]:
    """For a phrase's rank, the parts that are other topics than the rest, as "just dance" is to "dance central".

    A part is a weaker phrase whose searches all hold this one too.
    """
    lengths = np.array([len(phrase.searches) for phrase in phrases])
    owners = np.arange(len(phrases)).repeat(lengths)
    searches = np.concatenate([phrase.searches for phrase in phrases])
    _, firsts, search = np.unique(searches["id"], return_index=True, return_inverse=True)
    holds = incidence(owners, search, (len(phrases), len(firsts)))
    shared = triu(holds.astype(np.int32) @ holds.T, 1).tocoo()
    whole, part = (side[shared.data == lengths[shared.col]].astype(int) for side in (shared.row, shared.col))

    sizes = np.bincount(owners, searches["weight"])
    is_strong = np.array([phrase.burst.evidence >= hurdles.event for phrase in phrases])
    days = np.array([(phrase.burst.days.start, phrase.burst.days.stop) for phrase in phrases])
    kept = is_strong[part] & (sizes[part] <= PART_SHARE * sizes[whole]) & (days[part] != days[whole]).any(axis=1)
    whole, part = whole[kept], part[kept]

    # Without a part, only its own users vote otherwise. A word such as "news" is too large to count anew for each.
    user, users = encode(searches["user"].copy())
    users_of_parts = incidence(owners, user, (len(phrases), len(users)))[part]
    pair, theirs = (users_of_parts @ incidence(user, search, (len(users), len(firsts)))).nonzero()
    held = owners * len(firsts) + search
    in_whole, in_part = (find(held, side[pair] * len(firsts) + theirs)[0] for side in (whole, part))
    with_part, without_part = (
        bursts.daily_votes(searches.take(firsts[theirs[some]]), pair[some], (len(part), len(traffic)))
        for some in (in_whole, in_whole & ~in_part)
    )
    votes, pairs = np.stack([phrase.votes for phrase in phrases]), np.arange(len(part))
    series = np.vstack([votes[part], votes[whole] - with_part + without_part])
    is_apart = clustering.evolution(series, traffic, pairs, pairs + len(pairs)) < settings.evolution_min
    apart = defaultdict[int, list[_Phrase]](list)
    for rank, its_part in sorted(zip(whole[is_apart].tolist(), part[is_apart].tolist(), strict=True)):
        apart[rank].append(phrases[its_part])
    return apart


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
