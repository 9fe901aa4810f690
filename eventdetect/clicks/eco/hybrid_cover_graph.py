"""The hybrid cover graph (section 4): queries, joined by cover, similarity, session and name edges."""

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array, hstack, triu

from eventdetect.arrays import Array, incidence, ratio
from eventdetect.clicks.eco import association_rules, bipartite_graph, pruning, similarity
from eventdetect.clicks.eco.candidates import Candidates
from eventdetect.clicks.eco.phrases import keywords
from eventdetect.settings.stream import StreamSettings

EDGE = np.dtype([("first", np.int64), ("second", np.int64), ("kind", "U10"), ("weight", np.float64)])
HUB_QUERIES = 100  # A word or page that more queries share does not make them worth comparing.


def edges(nodes: Candidates, queries: Array, actions: Array, multi_topic: Array, settings: StreamSettings) -> Array:
    """The edges among the nodes, as an array of `EDGE`. `queries` says which of them each action belongs to."""
    clicks, texts, count = settings.clicks, nodes.texts, len(nodes.texts)
    words = similarity.respell(keywords(pa.array(texts, pa.string()), settings))
    pages = bipartite_graph.pair_users(queries, actions, (count, len(multi_topic)))
    lengths = np.sqrt(pages.multiply(pages).sum(axis=1))
    pages = pruning.low_support(pages)[:, np.flatnonzero(~multi_topic)]
    first, second = _sharing(hstack([incidence(words.texts, words.words, (count, len(words.vocabulary))), pages > 0]))
    # Pruned pages still count in the lengths, or one stray click in common would make two queries look alike.
    cover = ratio(pages[first].multiply(pages[second]).sum(axis=1), lengths[first] * lengths[second])
    similar = clicks.alpha * similarity.content(words, count, first, second)
    similar += (1 - clicks.alpha) * similarity.feedback(pages, first, second)
    rules = association_rules.rules(queries, actions, count, clicks.rule_support, clicks.rule_confidence)
    named = similarity.same_names(nodes.commonest if clicks.candidates == "phrases" else [], HUB_QUERIES)
    return np.concatenate(
        [
            _edges("cover", first, second, cover)[cover > 0],
            _edges("similarity", first, second, similar)[similar.round(9) >= round(1 / clicks.d_min, 9)],
            _edges("session", *rules),
            _edges("name", *named, np.ones(len(named[0]))),
        ]
    )


def _sharing(features: csr_array) -> tuple[Array, Array]:
    """The pairs of rows with a column in common, without ever looking at all pairs."""
    features = features.tocsc()[:, np.flatnonzero(features.sum(axis=0) <= HUB_QUERIES)]
    pairs = triu(features @ features.T, 1).tocoo()
    return pairs.row, pairs.col


def _edges(kind: str, first: Array, second: Array, weights: Array) -> Array:
    found = np.empty(len(first), EDGE)
    found["first"], found["second"], found["kind"], found["weight"] = first, second, kind, weights.round(6)
    return found
