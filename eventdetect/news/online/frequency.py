"""How rare a term is, and how much more than usual it is being written, as of each slot."""

from math import ceil

import numpy as np

from eventdetect.arrays import Floats, Ints
from eventdetect.news.online.index import Index
from eventdetect.settings.news import NewsSettings
from eventdetect.slots import HOURS, PER_DAY

# In a young or thin stream a story's own words are in much of the index, and must still weigh something.
IMAGINED_DOCUMENTS = 1000


class Counts:
    """For each of some slots, the documents of the `length` slots up to it, and how many of them hold each term."""

    def __init__(self, index: Index, slots: Ints, length: int) -> None:
        self.starts, ends = index.slots.searchsorted([slots - length, slots], "right")
        self.sizes = ends - self.starts
        terms, width = index.held_terms, len(index.vocabulary)
        left, right = index.held_offsets[[self.starts, ends]].tolist()
        self.frequency = np.empty((len(slots), width), np.int32)
        self.frequency[0] = np.bincount(terms[left[0] : right[0]], minlength=width)
        for n in range(1, len(slots)):
            self.frequency[n] = self.frequency[n - 1]
            np.add.at(self.frequency[n], terms[right[n - 1] : right[n]], np.int32(1))
            np.add.at(self.frequency[n], terms[left[n - 1] : left[n]], np.int32(-1))


class Frequencies:
    """Of some slots, in order. `when` is a place among them."""

    def __init__(self, index: Index, slots: Ints, settings: NewsSettings) -> None:
        lookback = settings.lookback_days * PER_DAY
        self.visible = Counts(index, slots, lookback)
        self.recent = Counts(index, slots, min(ceil(settings.t_max_hours / HOURS), lookback))
        recent, earlier = self.recent.sizes, self.visible.sizes - self.recent.sizes
        # It is scaled by documents and not by time, so that a gap in the feeds does not fake a burst.
        self._scale = recent / np.maximum(earlier, recent).clip(min=1)
        # With little history, every common word would seem to burst.
        self._trust = (earlier / recent.clip(min=1)).clip(max=1)

    def idf(self, when: Ints, terms: Ints) -> Floats:
        rarity: Floats = (self.visible.sizes[when] + IMAGINED_DOCUMENTS) / (self.visible.frequency[when, terms] + 1)
        return np.log(rarity)

    def usual(self, when: Ints, earlier: Ints) -> Floats:
        """How many recent documents to expect, from a count of earlier ones."""
        usual: Floats = earlier * self._scale[when]
        return usual

    def burst(self, when: Ints, terms: Ints) -> Floats:
        """How many times more often than usual each term has appeared of late."""
        recent = self.recent.frequency[when, terms]
        rise = (recent + 2) / (self.usual(when, self.visible.frequency[when, terms] - recent) + 2)
        burst: Floats = np.exp(np.log(rise) * self._trust[when])
        return burst
