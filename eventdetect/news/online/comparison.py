"""A slot's profiles and the events that they might join, all compared with one another.

Every figure here is a sum over a group's parts, or their highest or lowest. So when two groups merge, their figures
are combined, and no text is compared again.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from math import exp

import numpy as np

from eventdetect.arrays import Flags, Floats, Ints
from eventdetect.news.online.events import Event
from eventdetect.news.online.vectors import Columns
from eventdetect.settings.beats import SECTIONS
from eventdetect.slots import HOURS, PER_DAY

SPORT = SECTIONS.index("sport")
STEPS_AN_HOUR = 2
_HOURS_AGO = np.arange(24 * STEPS_AN_HOUR) / STEPS_AN_HOUR
_HOURS_APART = np.abs(_HOURS_AGO[:, None] - _HOURS_AGO)
WITHIN_AN_HOUR, WITHIN_SIX_HOURS = np.exp(-_HOURS_APART), np.exp(-_HOURS_APART / 6)
TINY = 1e-12  # So that a group with no background has a cosine of 0.


class Comparison:
    """Groups, each of one part at first. They are in order of seniority, and the first `events` are live events."""

    def __init__(self, parts: Sequence[Event], events: int, slot: int) -> None:
        self.events, self.slot = events, slot
        self.parts = [[part] for part in parts]
        self.root: Ints = np.arange(len(parts))  # The group that holds each part.
        sums = {
            "sightings": [part.sightings for part in parts],
            "queries": [len(part.queries) for part in parts],
            "documents": [len(part.documents) for part in parts],
            "confidence": [part.confidence for part in parts],
            "sport": [part.sections[SPORT] for part in parts],
            "with headline": [part.with_headline for part in parts],
            "contests": [part.contests for part in parts],
        }
        highest = {
            "last": [part.last for part in parts],
            "reported": [part.members[-1].hour for part in parts],
            "volume": [part.volume for part in parts],
        }
        products = _products(parts, slot)
        # Stacked, so that a merge is a few operations. The dictionaries hold views of the stacks.
        self._products = np.array(list(products.values()))
        self._sums, self._highest = np.array(list(sums.values()), float), np.array(list(highest.values()), float)
        self.products: dict[str, Floats] = dict(zip(products, self._products, strict=True))
        self.figures: dict[str, Floats] = dict(zip(sums | highest, [*self._sums, *self._highest], strict=True))
        self.figures["first"] = np.array([part.first for part in parts], float)  # A senior group's is the lower.

    def merge(self, senior: int, junior: int) -> None:
        self._products[:, senior] += self._products[:, junior]
        self._products[:, :, senior] += self._products[:, :, junior]
        self._sums[:, senior] += self._sums[:, junior]
        self._highest[:, senior] = np.maximum(self._highest[:, senior], self._highest[:, junior])
        self.parts[senior] += self.parts[junior]
        self.root[self.root == junior] = senior

    def cosines(self, name: str, one: Ints, other: Ints) -> Floats:
        products = self.products[name]
        cosines: Floats = products[one, other] / np.sqrt(products[one, one] * products[other, other] + TINY)
        return cosines


@dataclass(frozen=True)
class Pairs:
    """Pairs of groups. In each, `one` has no more sightings than `other`."""

    groups: Comparison
    one: Ints
    other: Ints

    @property
    def small(self) -> dict[str, Floats]:
        return {name: figure[self.one] for name, figure in self.groups.figures.items()}

    @property
    def large(self) -> dict[str, Floats]:
        return self.turned.small

    @cached_property
    def turned(self) -> "Pairs":
        return Pairs(self.groups, self.other, self.one)

    @property
    def are_events(self) -> Flags:
        return np.maximum(self.one, self.other) < self.groups.events

    def product(self, name: str) -> Floats:
        return self.groups.products[name][self.one, self.other]

    def square(self, name: str) -> Floats:
        return self.groups.products[name][self.one, self.one]

    def share(self, name: str, of: Floats) -> Floats:
        """At most 1, although a merged group counts twice what two of its parts both hold."""
        return (self.product(name) / (of + TINY)).clip(max=1)

    def cosine(self, name: str) -> Floats:
        return self.groups.cosines(name, self.one, self.other)


def _products(parts: Sequence[Event], slot: int) -> dict[str, Floats]:
    """Dot products between all the parts. Only `mentions` has a direction: the row's queries in the column's words."""
    # Equation 8 in two halves: a query in two parts fades with the days since each of them last had it.
    queries = [{key: exp((seen.last - slot) / PER_DAY / 2) for key, seen in part.queries.items()} for part in parts]
    terms = Columns()  # The queries' terms come first, so they are the lowest columns.
    asked, asked_terms = terms.cells([part.asked for part in parts]), len(terms)
    words = terms.cells([part.centroid for part in parts])
    # Centroids have unit length, but in a merged group each counts for as much as its members add up to.
    lengths = np.array([part.length for part in parts])
    sections, topics = np.array([part.sections for part in parts]), np.array([part.topic for part in parts])
    arrivals = _arrivals(parts, slot)
    return {
        "words": words.products() * np.outer(lengths, lengths),
        "asked": asked.products(),
        "mentions": asked.dense(asked_terms) ** 2 @ np.sign(words.dense(asked_terms)).T,
        "background": Columns().cells([part.background for part in parts]).products(),
        "documents": Columns().cells([dict.fromkeys(part.documents, 1.0) for part in parts]).products(),
        "queries": Columns().cells(queries).products(),
        "sections": sections @ sections.T,
        "topic": topics @ topics.T,
        "hour": arrivals @ WITHIN_AN_HOUR @ arrivals.T,
        "hours": arrivals @ WITHIN_SIX_HOURS @ arrivals.T,
    }


def _arrivals(parts: Sequence[Event], slot: int) -> Floats:
    """Each part's sightings in each half hour of the last day."""
    hours = np.fromiter(chain.from_iterable(part.arrivals for part in parts), float)
    part = np.arange(len(parts)).repeat([len(part.arrivals) for part in parts])
    step, steps = ((slot * HOURS - hours) * STEPS_AN_HOUR).astype(int), len(_HOURS_AGO)
    cells = (part * steps + step)[step < steps]
    return np.bincount(cells, minlength=len(parts) * steps).reshape(len(parts), steps).astype(float)
