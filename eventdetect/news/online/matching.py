"""Which documents match each query: its hits, and those of the index that hold all its words."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from eventdetect.arrays import Flags, Groups, Ints, best_in_groups, distinct, find, incidence
from eventdetect.news.online import phrases
from eventdetect.news.online.index import Index, codes
from eventdetect.news.online.phrases import Need
from eventdetect.text import Analyser

Hit = tuple[int, str, int, bool]
"""What a source returned: the slot, the query's key, the document's id, and whether it came attached to the query."""


class Queries:
    """The queries of a batch as terms. Each is known by its place in `keys`."""

    def __init__(self, keys: Sequence[str], index: Index, analyser: Analyser) -> None:
        self.numbers = {key: number for number, key in enumerate(keys)}
        split = analyser.words(analyser.fold(pa.array(keys, pa.string())))
        written = split.values.dictionary
        stems = dict(zip(written.to_pylist(), analyser.stems(written).to_pylist(), strict=True))
        needs: list[list[Need]] = []
        terms: list[list[str]] = []
        for query in (typed := split.to_pylist()):
            is_stop = [stems[word] in analyser.stop_terms for word in query]
            words = phrases.required(query, is_stop)
            needs.append([phrases.ways_to_write(word, query) for word in words] + phrases.name_pairs(query, is_stop))
            terms.append(list(dict.fromkeys(stems[word] for word in words)))

        self.terms = Groups.of_lists(terms)  # Those that a match must hold,
        self.term_codes = codes(list(chain.from_iterable(terms)))  # and their codes.
        self.needs = Groups.of_lists(needs)
        self.phrases = Groups.of_lists(list(chain.from_iterable(needs)))  # By need.
        words_of: dict[str, int] = defaultdict(count().__next__)
        listed = chain.from_iterable(chain.from_iterable(needs))
        numbered = np.array([(words_of[first], words_of[second], apart) for first, second, apart in listed], int)
        first, second, self.apart = numbered.reshape(-1, 3).T
        whole = np.array([words_of[word] for query in typed for word in query], int)
        spellings = pa.array(list(words_of), pa.string())
        term_of = index.numbers(codes(analyser.stems(spellings)))
        self.first, self.second = term_of[first], term_of[second]

        # Whatever spells a query, or a part of it.
        of_phrase = self.needs.of[self.phrases.of]
        owner, own = np.concatenate([Groups.of_lists(typed).of, of_phrase, of_phrase]), np.r_[whole, first, second]
        self._own_terms, self._own_spellings = (
            distinct(owner << 32 | term_of[own]),
            distinct(codes(spellings)[own] + owner),
        )

    def ask(self, queries: Ints, terms: Ints) -> Flags:
        """Whether each query has a term."""
        return find(self._own_terms, queries << 32 | terms)[0]

    def spell(self, queries: Ints, folded: Ints) -> Flags:
        """Whether each query has a word as it was typed, and not just its stem."""
        return find(self._own_spellings, folded + queries)[0]


class Matches:
    """The matches of all the queries of a batch, by query and then from the newest to the oldest."""

    def __init__(self, queries: Queries, hits: Sequence[Hit], index: Index) -> None:
        newest_first = np.lexsort((index.ids, -index.hours))
        age, width = newest_first.argsort(), max(len(index.ids), 1)
        asking, holding = _holding_all(queries, index)
        slots, asked, returned, is_attached = _known(hits, queries, index)
        keys, place = np.unique(
            np.append(asking * width + age[holding], asked * width + age[returned]), return_inverse=True
        )
        of_holding, of_hit = place[: len(holding)], place[len(holding) :]

        self.by_query = Groups(keys // width, len(queries.numbers))
        self.documents: Ints = newest_first[keys % width]
        # Whether each holds the query's words. An engine may match text that it does not return.
        self.is_shown = np.zeros(len(keys), bool)
        self.is_shown[of_holding] = True
        self.since = np.full(len(keys), np.iinfo(int).max)  # The slot from which each is a match.
        np.minimum.at(self.since, place, np.append(index.slots[holding], slots))
        self._attachments = distinct((slots * len(keys) + of_hit)[is_attached])

    def are_attached(self, matches: Ints, slots: Ints) -> Flags:
        """Whether a source listed each match beside its query, in that slot."""
        return find(self._attachments, slots * len(self.documents) + matches)[0]


def _holding_all(queries: Queries, index: Index) -> tuple[Ints, Ints]:
    """Queries, and the documents that meet all their needs. Only those that meet a query's rarest need are tested."""
    is_known = (queries.first != index.unknown) & (queries.second != index.unknown)
    ways = np.array([queries.first, queries.second, queries.apart])[:, is_known]
    shape = (index.unknown + 1, index.unknown + 1, ways[2].max(initial=0) + 1)
    different, way = np.unique(np.ravel_multi_index(tuple(ways), shape), return_inverse=True)
    held, need = index.holding(*np.unravel_index(different, shape)), queries.phrases.of[is_known]

    sizes = np.bincount(need, np.diff(held.indptr)[way], queries.phrases.count)
    is_rarest = np.isin(need, best_in_groups(queries.needs, 1 / (1 + sizes), 1))
    query, count = queries.needs.of[need], queries.needs.count
    likely = (incidence(query[is_rarest], way[is_rarest], (count, held.shape[0])) @ held).tocoo()
    asking, documents = likely.row.astype(int), likely.col.astype(int)

    case, tested = Groups(query, count).members(asking)
    is_met = _holds(held, way[tested], documents[case])
    met = distinct(case[is_met] * len(sizes) + need[tested[is_met]]) // max(len(sizes), 1)
    is_match = np.bincount(met, minlength=len(asking)) == queries.needs.sizes[asking]
    return asking[is_match], documents[is_match]


def _holds(held: csr_array, ways: Ints, documents: Ints) -> Flags:
    return held[ways, documents] if len(ways) else np.zeros(0, bool)


def _known(hits: Sequence[Hit], queries: Queries, index: Index) -> tuple[Ints, Ints, Ints, Flags]:
    """The slot, query, document and attachment of each hit whose document had been stored by its slot."""
    numbers = queries.numbers
    ours = [(slot, numbers[key], id, is_attached) for slot, key, id, is_attached in hits if key in numbers]
    slots, asked, ids, is_attached = np.array(ours, int).reshape(-1, 4).T
    documents = pc.index_in(pa.array(ids), pa.array(index.ids)).fill_null(-1).to_numpy()
    is_known = documents >= 0
    is_known[is_known] = index.slots[documents[is_known]] <= slots[is_known]
    return slots[is_known], asked[is_known], documents[is_known], is_attached[is_known] > 0
