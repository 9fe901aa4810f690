"""Temporal query profiles as vectors."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from eventdetect.arrays import Flags, Floats, Groups, Ints, best_in_groups, ranges, ratio
from eventdetect.news import classifiers
from eventdetect.news.online.selection import Selection
from eventdetect.news.online.vectors import Vectors, lower_half
from eventdetect.slots import HOURS

TITLE_WEIGHT = NAME_WEIGHT = 1.5
TITLES_READ = 4


class Profiles:
    """All the profiles of a few slots, side by side, so that each measure is one array operation.

    `matches` groups documents by profile, and `rows` does so without syndicated copies. `words` groups words by row.
    `cells` groups terms by profile. `vectors` is rows by cells, so it is block-diagonal: a block for each profile.
    """

    def __init__(self, chosen: Selection, stories: Ints) -> None:
        """Documents with the same number in `stories` are one row."""
        self.chosen, self.index, self.sightings, count = chosen, chosen.index, chosen.sightings, len(chosen.sightings)
        self.matches, self.match_documents = Groups(chosen.profile, count), chosen.documents
        self.query_bursts = (np.maximum(chosen.recent, self.matches.sizes) + 0.5) / (chosen.usual + 0.5)
        self.query_lengths: Ints = chosen.queries.terms.sizes[chosen.query]

        firsts, self.row_of_match = chosen.rows(stories)
        self.rows, self.documents = Groups(chosen.profile[firsts], count), chosen.documents[firsts]
        self.is_shown: Flags = chosen.is_shown[firsts]
        self.is_attached: Flags = np.bincount(self.row_of_match, chosen.is_attached, len(firsts)) > 0
        self.has_own_headline: Flags = self.rows.count_where(self.is_attached) > 0
        self.days_old: Floats = (chosen.slots[self.rows.of] * HOURS - self.index.hours[self.documents]) / 24

        self._gather_words()
        self.term_bursts = chosen.frequencies.burst(chosen.when[self.cells.of], self.terms)
        self.vectors = self._weigh_terms()
        self.cosines = self._compare_rows()

    def _gather_words(self) -> None:
        index = self.index
        starts = index.offsets[self.documents]
        lengths = index.offsets[self.documents + 1] - starts
        places, row = ranges(starts, lengths), np.arange(len(starts)).repeat(lengths)
        telling = np.flatnonzero(~index.is_stop[index.terms[places]])
        places, row = places[telling], row[telling]
        self.words = Groups(row, len(starts))
        self.word_spellings: Ints = index.words[places]
        self.in_title: Flags = places < (starts + index.title_lengths[self.documents])[row]

        cells, self.cell_of_word = np.unique(self.rows.of[row] << 32 | index.terms[places], return_inverse=True)
        self.cells, self.terms = Groups(cells >> 32, self.rows.count), lower_half(cells)
        # The cells of each query's own words.
        self.is_asked = self.chosen.queries.ask(self.chosen.query[self.cells.of], self.terms)

    def _weigh_terms(self) -> csr_array:
        offsets = np.concatenate([[0], self.words.sizes.cumsum()])
        counts = np.where(self.in_title, TITLE_WEIGHT, 1.0)
        vectors = csr_array((counts, self.cell_of_word.copy(), offsets), (len(self.documents), len(self.terms)))
        vectors.sum_duplicates()
        # Terms that are bursting say which happening this is; the merely rare ones only say which subject.
        weights = self.chosen.frequencies.idf(self.chosen.when[self.cells.of], self.terms) * np.sqrt(self.term_bursts)
        in_lower_case = np.bincount(self.cell_of_word, self.index.lower_case[self.word_spellings], len(self.terms))
        weights[in_lower_case == 0] *= NAME_WEIGHT
        return _unit_rows(vectors, np.sqrt(vectors.data) * weights[vectors.indices])

    def _compare_rows(self) -> csr_array:
        """Between the different rows of each profile, without the query's own words, which all matches share."""
        rest = _unit_rows(self.vectors, self.vectors.data * ~self.is_asked[self.vectors.indices]).copy()
        rest.eliminate_zeros()
        cosines = rest @ rest.T
        cosines.data[cosines.indices == by_row(cosines).of] = 0
        return cosines

    @cached_property
    def reading(self) -> classifiers.Reading:
        """What each query and its most typical titles seem to be about, by their words.

        It is evidence only about trends that came with a headline, so a slot without one is not read.
        """
        is_read = np.isin(self.chosen.when, self.chosen.when[self.has_own_headline])
        if not is_read.any():
            return classifiers.unread(self.rows.count)
        rows = best_in_groups(self.rows, self.is_attached + self.mean_cosine(np.ones(len(self.documents))), TITLES_READ)
        titles = self.index.titles.take(self.documents[rows]).to_pylist()
        parts = zip(self.sightings, Groups(self.rows.of[rows], self.rows.count).slices(), strict=True)
        reading = classifiers.read([([sighting.query], titles[part]) for sighting, part in parts])
        for answers, blank in zip(reading, classifiers.unread(1), strict=True):
            answers[~is_read] = blank
        return reading

    def mean_cosine(self, weights: Floats) -> Floats:
        """Between each row and the others of its profile."""
        return ratio(self.cosines @ weights, self.rows.sum(weights)[self.rows.of] - weights)

    def centroids(self, weights: Floats) -> Floats:
        """Equation 1, as a weighted mean of rows: a value for each cell."""
        return ratio(weights @ self.vectors, self.rows.sum(weights)[self.cells.of])

    def query_vectors(self) -> Vectors:
        """Each query's terms, of unit length, with the rare ones heavier."""
        profile, held = self.chosen.queries.terms.members(self.chosen.query)
        terms = self.chosen.queries.term_codes[held]
        rarity = self.chosen.frequencies.idf(self.chosen.when[profile], self.index.numbers(terms))
        return Vectors(profile, lower_half(terms), rarity, self.rows.count).unit()

    def cell_spellings(self) -> Ints:
        """A way in which each cell's term was written: the last, since snippets are not in Title Case."""
        last = np.zeros(len(self.terms), int)
        np.maximum.at(last, self.cell_of_word, np.arange(len(self.cell_of_word)))
        return self.word_spellings[last]


def by_row(matrix: csr_array) -> Groups:
    """A matrix's stored values, grouped by row."""
    return Groups(np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr)), matrix.shape[0])


def _unit_rows(pattern: csr_array, values: Floats) -> csr_array:
    rows = by_row(pattern)
    unit = ratio(values, np.sqrt(rows.sum(values**2))[rows.of])
    return csr_array((unit, pattern.indices, pattern.indptr), pattern.shape)
