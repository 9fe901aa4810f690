"""The index of documents: which hold a term, and how rare the term is as of a slot."""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array
from xxhash import xxh3_64_intdigest

from eventdetect.arrays import Flags, Floats, Groups, Ints, common, ranges
from eventdetect.text import Analyser

MAX_WORDS = 120  # Some feeds put the whole article in the snippet. Its opening says what it is about.
# In a young or thin stream a story's own words are in much of the index, and must still weigh something.
IMAGINED_DOCUMENTS = 1000
_NOTHING = np.empty(0, np.int32)


def analyse(documents: pa.Table, analyser: Analyser) -> pa.Table:
    """Replace the text of documents by what the index needs of it."""
    count = documents.num_rows
    texts = pa.chunked_array([*documents["title"].chunks, *documents["snippet"].chunks], pa.string())
    words = analyser.words(texts.combine_chunks())
    starts = words.offsets.to_numpy()
    # Each title, then its snippet.
    starts, lengths = starts[:-1].reshape(2, count), np.diff(starts).reshape(2, count).clip(max=MAX_WORDS)
    offsets = np.concatenate([[0], np.cumsum(lengths.sum(axis=0))]).astype(np.int32)
    joined = pa.ListArray.from_arrays(offsets, words.values.take(ranges(starts.T.ravel(), lengths.T.ravel())))
    kept = {name: documents[name] for name in ("id", "slot", "published", "mangled", "title")}
    return pa.table(
        kept | {"outlet": documents["outlet"].dictionary_encode(), "title_length": lengths[0], "words": joined}
    )


class SlidingCounts:
    """The documents of a run of slots that slides forward, and how many of them hold each term."""

    def __init__(self, slots: Ints, holdings: csr_array) -> None:
        self._slots, self._holdings = slots, holdings
        self.frequency = np.zeros(holdings.shape[1], np.int32)
        self.start = self.end = self.size = 0

    def move_to(self, slot: int, length: int) -> None:
        start, end = np.searchsorted(self._slots, [slot - length, slot], side="right").tolist()
        bounds, terms = self._holdings.indptr, self._holdings.indices
        np.add.at(self.frequency, terms[bounds[self.end] : bounds[end]], np.int32(1))
        np.add.at(self.frequency, terms[bounds[self.start] : bounds[start]], np.int32(-1))
        self.start, self.end, self.size = start, end, end - start


class Index:
    """Analysed documents in order of slot. It may hold later slots too; `move_to` says what may be seen."""

    def __init__(self, documents: pa.Table, analyser: Analyser) -> None:
        self.ids: Ints = documents["id"].to_numpy()
        self.slots: Ints = documents["slot"].to_numpy()
        self.hours: Floats = documents["published"].to_numpy() / 3600
        self.title_lengths: Ints = documents["title_length"].to_numpy()
        self.titles = documents["title"].combine_chunks()
        self.is_mangled: Flags = documents["mangled"].to_numpy()

        outlets = documents["outlet"].combine_chunks()
        self.outlets: Ints = outlets.indices.to_numpy()
        self.outlet_names = outlets.dictionary.to_numpy(zero_copy_only=False)

        words = documents["words"].combine_chunks()
        self.offsets: Ints = words.offsets.to_numpy() - words.offsets[0].as_py()
        spellings = words.flatten()
        self.words: Ints = spellings.indices.to_numpy()
        self.spellings = spellings.dictionary.to_numpy(zero_copy_only=False)
        folded = analyser.fold(spellings.dictionary).dictionary_encode()
        self.folded = folded.dictionary.to_numpy(zero_copy_only=False)[folded.indices]
        initials = pc.utf8_slice_codeunits(spellings.dictionary, 0, 1)
        self.lower_case: Flags = pc.utf8_is_lower(initials).to_numpy(zero_copy_only=False)

        # Terms are numbered alphabetically, so sums and ties come out the same whatever else the index holds.
        stems = analyser.stems(folded.dictionary)
        vocabulary = stems.unique().sort()
        self.vocabulary = vocabulary.to_numpy(zero_copy_only=False)
        self.numbers: dict[str, int] = {term: number for number, term in enumerate(self.vocabulary)}
        self.terms: Ints = pc.index_in(stems, vocabulary).to_numpy()[folded.indices][self.words]
        self.is_stop = np.zeros(len(vocabulary), bool)
        self.is_stop[self.known(analyser.stop_terms)] = True
        self.headlines = self._hash_headlines()

        shape = (len(self.ids), len(vocabulary))
        self._postings = csr_array((np.ones(len(self.terms), bool), self.terms, self.offsets), shape).tocsc()
        self._postings.sum_duplicates()
        holdings = self._postings.tocsr()
        self.visible, self.recent = SlidingCounts(self.slots, holdings), SlidingCounts(self.slots, holdings)

    def move_to(self, slot: int, lookback: int, recent: int) -> None:
        """See only the last `lookback` slots up to this one. Slots must not go back."""
        self.visible.move_to(slot, lookback)
        self.recent.move_to(slot, min(recent, lookback))

    def idf(self, terms: Ints) -> Floats:
        return self._idf(self.visible.frequency[terms])

    def rarity(self, terms: Collection[str]) -> Floats:
        """The same, for terms that the index may lack."""
        frequency = [self.visible.frequency[self.numbers[term]] if term in self.numbers else 0 for term in terms]
        return self._idf(np.array(frequency, int))

    def _idf(self, frequency: Ints) -> Floats:
        rarity: Floats = (self.visible.size + IMAGINED_DOCUMENTS) / (frequency + 1)
        return np.log(rarity)

    def usual(self, earlier: Ints) -> Floats:
        """How many recent documents to expect, from a count of earlier ones.

        It is scaled by documents and not by time, so that a gap in the feeds does not fake a burst.
        """
        scale = self.recent.size / max(self.visible.size - self.recent.size, self.recent.size, 1)
        return earlier.astype(np.float64) * scale

    def burst(self, terms: Ints) -> Floats:
        """How many times more often than usual each term has appeared of late."""
        recent: Ints = self.recent.frequency[terms]
        # With little history, every common word would seem to burst.
        trust = min((self.visible.size - self.recent.size) / max(self.recent.size, 1), 1)
        return ((recent + 2) / (self.usual(self.visible.frequency[terms] - recent) + 2)) ** trust

    def known(self, terms: Collection[str]) -> list[int]:
        return [self.numbers[term] for term in terms if term in self.numbers]

    def holding(self, term: str) -> Ints:
        """The documents that hold a term, in order."""
        if (number := self.numbers.get(term)) is None:
            return _NOTHING
        return self._postings.indices[self._postings.indptr[number] : self._postings.indptr[number + 1]]  # type: ignore[no-any-return]

    def holding_pair(self, first: str, second: str, apart: int = 1) -> Ints:
        """The documents in which one term comes before the other, at most so many words apart."""
        if first not in self.numbers or second not in self.numbers:
            return _NOTHING
        both = common(*sorted((self.holding(first), self.holding(second)), key=len))
        if not len(both):
            return both
        lengths = self.offsets[both + 1] - self.offsets[both]
        terms, holder = self.terms[ranges(self.offsets[both], lengths)], both.repeat(lengths)
        is_first, is_second = terms == self.numbers[first], terms == self.numbers[second]
        found = (holder[n:][is_first[:-n] & is_second[n:] & (holder[:-n] == holder[n:])] for n in range(1, apart + 1))
        return np.unique(np.concatenate(list(found)))

    def title_terms(self, documents: Ints) -> list[tuple[str, ...]]:
        lengths = self.title_lengths[documents]
        terms, title = self.terms[ranges(self.offsets[documents], lengths)], np.arange(len(documents)).repeat(lengths)
        telling = self.vocabulary[terms[~self.is_stop[terms]]].tolist()
        parts = Groups(title[~self.is_stop[terms]], len(documents)).slices()
        return [tuple(dict.fromkeys(telling[part])) for part in parts]

    def _hash_headlines(self) -> Ints:
        """Equal for syndicated copies: documents whose titles have the same terms. An untitled one is no copy."""
        hashes = np.fromiter((xxh3_64_intdigest(term.encode()) for term in self.vocabulary), np.uint64)
        titles = hashes[self.terms[ranges(self.offsets[:-1], self.title_lengths)]]
        sums = np.concatenate([np.zeros(1, np.uint64), titles.cumsum()])
        ends = self.title_lengths.cumsum()
        return np.where(self.title_lengths, (sums[ends] - sums[ends - self.title_lengths]).view(np.int64), self.ids)
