"""The index of documents: their words as numbers, and which of them hold a word or a pair of words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array
from xxhash import xxh3_64_intdigest

from eventdetect.arrays import Flags, Floats, Ints, distinct, incidence, ranges
from eventdetect.text import Analyser

MAX_WORDS = 120  # Some feeds put the whole article in the snippet. Its opening says what it is about.


def codes(texts: pa.Array | Sequence[str]) -> Ints:
    """A number for each text, which is the same in every index."""
    encoded = pa.array(texts, pa.string()).cast(pa.binary()).to_pylist()
    return np.fromiter(map(xxh3_64_intdigest, encoded), np.uint64, len(encoded)).view(np.int64)


@dataclass(frozen=True)
class Analysed:
    """Documents whose text is replaced by what the index needs of it."""

    documents: pa.Table
    spellings: pa.Table  # Each distinct word as written.
    words: Ints  # Each title, then its snippet, as rows of `spellings`.
    vocabulary: Ints  # The codes of its terms.
    holdings: csr_array  # Documents by those terms.


def analyse(documents: pa.Table, analyser: Analyser) -> Analysed:
    texts = pa.chunked_array([*documents["title"].chunks, *documents["snippet"].chunks], pa.string())
    split = analyser.words(texts.combine_chunks())
    offsets, written = split.offsets.to_numpy(), split.values.dictionary
    starts, lengths = offsets[:-1].reshape(2, -1), np.diff(offsets).reshape(2, -1).clip(max=MAX_WORDS)
    words = split.values.indices.to_numpy()

    folded = analyser.fold(written).dictionary_encode()
    vocabulary, terms = np.unique(codes(analyser.stems(folded.dictionary)), return_inverse=True)
    terms = terms.astype(np.int32)[folded.indices]
    spellings = {
        "written": written,
        "folded": codes(folded.dictionary)[folded.indices],
        "term": terms,
        "lower_case": pc.utf8_is_lower(pc.utf8_slice_codeunits(written, 0, 1)),
    }
    # Equal for syndicated copies: documents whose titles have the same terms. An untitled one is no copy.
    in_titles = vocabulary[terms[words[ranges(starts[0], lengths[0])]]]
    sums, ends = np.append(0, in_titles.cumsum()), lengths[0].cumsum()
    headlines = np.where(lengths[0], sums[ends] - sums[ends - lengths[0]], documents["id"])
    kept = {name: documents[name] for name in ("id", "slot", "published", "mangled", "title", "outlet")}
    words, totals = words[ranges(starts.T.ravel(), lengths.T.ravel())], lengths.sum(axis=0)
    return Analysed(
        pa.table(kept | {"title_length": lengths[0], "length": totals, "headline": headlines}),
        pa.table(spellings),
        words,
        vocabulary,
        incidence(np.arange(len(totals)).repeat(totals), terms[words], (len(totals), len(vocabulary))),
    )


class Index:
    """Analysed documents in order of slot. It may hold later slots too; `frequency` says what a slot may see."""

    def __init__(self, parts: Sequence[Analysed], analyser: Analyser) -> None:
        documents = pa.concat_tables(part.documents for part in parts)
        self.ids: Ints = documents["id"].to_numpy()
        self.slots: Ints = documents["slot"].to_numpy()
        self.hours: Floats = documents["published"].to_numpy() / 3600
        self.headlines: Ints = documents["headline"].to_numpy()
        self.title_lengths: Ints = documents["title_length"].to_numpy()
        self.titles = documents["title"].combine_chunks()
        self.is_mangled: Flags = documents["mangled"].to_numpy() > 0
        outlets = documents["outlet"].combine_chunks().dictionary_encode()
        self.outlets: Ints = outlets.indices.to_numpy()
        self.outlet_names = outlets.dictionary.to_numpy(zero_copy_only=False)

        spellings = pa.concat_tables(part.spellings for part in parts)
        self.spellings = spellings["written"].combine_chunks()
        self.folded: Ints = spellings["folded"].to_numpy()
        self.lower_case: Flags = spellings["lower_case"].to_numpy()
        firsts = np.cumsum([0, *(part.spellings.num_rows for part in parts)]).tolist()
        self.words: Ints = np.concatenate([part.words + first for part, first in zip(parts, firsts, strict=False)])

        # Terms are numbered in order of code, so sums and ties come out the same whatever else the index holds.
        # The last number stands for any term that no document has.
        self.vocabulary = distinct(np.concatenate([*(part.vocabulary for part in parts), [np.iinfo(np.int64).max]]))
        self.unknown = len(self.vocabulary) - 1
        self.is_stop = np.zeros(len(self.vocabulary), bool)
        self.is_stop[self.numbers(codes(list(analyser.stop_terms)))] = True
        numbered = [(part, self.numbers(part.vocabulary).astype(np.int32)) for part in parts]
        self.terms: Ints = np.concatenate([ours[part.spellings["term"]].take(part.words) for part, ours in numbered])
        # The same without a document's repeats.
        self.held_terms: Ints = np.concatenate([ours.take(part.holdings.indices) for part, ours in numbered])
        self.held_offsets: Ints = np.concatenate([[0], *(np.diff(part.holdings.indptr) for part in parts)]).cumsum()

        lengths = documents["length"].to_numpy()
        self.offsets: Ints = np.append(0, lengths.cumsum())
        self._document_of_word = np.arange(len(lengths), dtype=np.int32).repeat(lengths)

    def numbers(self, terms: Ints) -> Ints:
        """Of terms that are given by their codes."""
        places = self.vocabulary.searchsorted(terms)
        return np.where(self.vocabulary[places] == terms, places, self.unknown)

    def holding(self, first: Ints, second: Ints, apart: Ints) -> csr_array:
        """Pairs by documents: true where the second term is so many words after the first. One word is 0 apart."""
        is_wanted = np.zeros(len(self.vocabulary), bool)
        is_wanted[first] = is_wanted[second] = True
        places = np.flatnonzero(is_wanted[self.terms])
        by_term = incidence(self.terms[places], places, (len(self.vocabulary), len(self.terms)))
        counts = np.diff(by_term.indptr)

        is_first_rarer = counts[first] <= counts[second]
        rarer, other = np.where(is_first_rarer, [first, second], [second, first])
        pair, found = np.arange(len(first)).repeat(counts[rarer]), by_term[rarer].indices
        documents, beside = self._document_of_word[found], found + np.where(is_first_rarer, apart, -apart)[pair]
        is_held = (self.offsets[documents] <= beside) & (beside < self.offsets[documents + 1])
        is_held &= self.terms.take(beside, mode="clip") == other[pair]
        return incidence(pair[is_held], documents[is_held], (len(first), len(self.ids)))

    def title_terms(self, documents: Ints) -> tuple[Ints, Ints]:
        """Each telling term of these titles, once: its place in `documents`, and its code."""
        lengths = self.title_lengths[documents]
        terms, title = self.terms[ranges(self.offsets[documents], lengths)], np.arange(len(documents)).repeat(lengths)
        title, terms = np.divmod(
            distinct((title * len(self.vocabulary) + terms)[~self.is_stop[terms]]), len(self.vocabulary)
        )
        return title, self.vocabulary[terms]
