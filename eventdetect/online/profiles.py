"""Temporal query profiles (definition 1): the newest documents that match each query of a slot, as vectors."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from eventdetect.online.arrays import Floats, Groups, Ints, ranges, ratio
from eventdetect.online.chart import Chart
from eventdetect.online.index import Index
from eventdetect.online.matching import Query
from eventdetect.settings.news import NewsSettings
from eventdetect.slots import HOURS, PER_DAY

TITLE_WEIGHT = 1.5


class Profiles:
    """All the profiles of one slot, side by side, so that each measure is one array operation.

    A *match* is one document in one profile. A *row* is a match that is no syndicated copy of another.
    A *cell* is one term in one profile. `vectors` is rows by cells, so it is block-diagonal: a block for each profile.
    """

    def __init__(self, chart: Chart, queries: Sequence[Query], slot: int, index: Index, settings: NewsSettings) -> None:
        self.queries, self.slot, self.index = queries, slot, index
        self.sightings = chart.by_slot[slot]
        history = [chart.history(sighting, settings.lookback_days * PER_DAY) for sighting in self.sightings]
        self.trending_hours, self.earlier_sightings = np.array(history, float).T
        self._select(settings)
        self._vectorise()

    def _select(self, settings: NewsSettings) -> None:
        index, count = self.index, len(self.queries)
        profile = np.arange(count).repeat([len(query.documents) for query in self.queries])
        documents = np.concatenate([query.documents for query in self.queries])
        visible = (np.concatenate([query.since for query in self.queries]) <= self.slot) & (documents >= index.start)

        oldest = self.slot * HOURS - settings.t_max_hours
        fresh = index.hours[documents] >= oldest
        self.fresh = np.bincount(profile[visible & fresh], minlength=count)
        all_fresh = np.count_nonzero(index.hours[index.start : index.end] >= oldest)
        # Scaled by documents and not by time, so gaps in the feeds and a short history do not fake a burst.
        scale = all_fresh / max(index.end - index.start - all_fresh, all_fresh, 1)
        self.usual: Floats = np.bincount(profile[visible & ~fresh], minlength=count) * scale

        chosen = np.flatnonzero(visible & fresh if settings.learned else visible)
        place = np.arange(len(chosen)) - np.searchsorted(profile[chosen], profile[chosen])
        chosen = chosen[place < settings.profile_size]
        self.matches, self.match_documents = Groups(profile[chosen], count), documents[chosen]

        headlines = index.headlines[self.match_documents] if settings.learned else self.match_documents
        numbered = np.unique(headlines, return_inverse=True)[1]
        _, firsts, self.row_of_match = np.unique(
            self.matches.of * len(chosen) + numbered, return_index=True, return_inverse=True
        )
        self.rows, self.documents = Groups(self.matches.of[firsts], count), self.match_documents[firsts]
        self.is_hit = np.concatenate([query.hit_since for query in self.queries])[chosen[firsts]] <= self.slot

    def _vectorise(self) -> None:
        index, width = self.index, len(self.index.vocabulary)
        starts = index.offsets[self.documents]
        lengths = index.offsets[self.documents + 1] - starts
        places, row = ranges(starts, lengths), np.arange(len(starts)).repeat(lengths)
        in_title = places < (starts + index.title_lengths[self.documents])[row]
        telling = ~index.is_stop[index.terms[places]]
        self.places, self.in_title, self.words = places[telling], in_title[telling], Groups(row[telling], len(starts))

        keys = self.rows.of[self.words.of] * width + index.terms[self.places]
        cells, firsts, self.cell_of_word = np.unique(keys, return_index=True, return_inverse=True)
        self.cells, self.terms = Groups(cells // width, len(self.queries)), cells % width
        self.spellings: Ints = index.words[self.places[firsts]]
        own = np.concatenate([n * width + query.own_terms for n, query in enumerate(self.queries)])
        self.is_own = np.isin(cells, own, kind="sort")

        offsets = np.concatenate([[0], self.words.sizes.cumsum()])
        counts = np.where(self.in_title, TITLE_WEIGHT, 1.0)
        vectors = csr_array((counts, self.cell_of_word.copy(), offsets), (len(starts), len(cells)))
        vectors.sum_duplicates()
        vectors.data = np.sqrt(vectors.data) * index.idf(self.terms)[vectors.indices]
        self.vectors = _unit_rows(vectors, vectors.data)

    @cached_property
    def ages(self) -> Floats:
        """Of each row, in hours."""
        return self.slot * HOURS - self.index.hours[self.documents]

    @cached_property
    def cosines(self) -> csr_array:
        """Between the different rows of each profile, without the query's own words, which all matches share."""
        rest = _unit_rows(self.vectors, self.vectors.data * ~self.is_own[self.vectors.indices])
        cosines = rest @ rest.T
        cosines.data[cosines.indices == row_numbers(cosines)] = 0
        return cosines

    def centroids(self, weights: Floats) -> Floats:
        """Equation 1, as a weighted mean: a value for each cell."""
        return ratio(weights @ self.vectors, self.rows.sum(weights)[self.cells.of])


def row_numbers(matrix: csr_array) -> Ints:
    """The row of each stored value."""
    return np.arange(matrix.shape[0]).repeat(np.diff(matrix.indptr))


def _unit_rows(pattern: csr_array, values: Floats) -> csr_array:
    rows = Groups(row_numbers(pattern), pattern.shape[0])
    unit = ratio(values, np.sqrt(rows.sum(values**2))[rows.of])
    return csr_array((unit, pattern.indices, pattern.indptr), pattern.shape)
