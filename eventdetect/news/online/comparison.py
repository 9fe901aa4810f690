"""A slot's profiles and the events that they might join, all compared with one another.

Every figure here is a sum over a group's parts, or their highest or lowest. So when two groups merge, their figures
are combined, and no text is compared again.
"""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from eventdetect.arrays import Array, Flags, Floats, Groups, Ints
from eventdetect.news.online.events import Event
from eventdetect.news.online.topics import Directions
from eventdetect.news.online.vectors import Vectors
from eventdetect.settings.beats import SECTIONS
from eventdetect.slots import HOURS, PER_DAY

SPORT = SECTIONS.index("sport")
DIRECTIONS = ("words", "asked", "topic")  # The products that choose pairs, as cosines.
PRODUCTS = (*DIRECTIONS, "sections", "mentions", "documents", "queries", "hour", "hours")
STEPS_AN_HOUR = 2
_HOURS_AGO = np.arange(24 * STEPS_AN_HOUR, dtype=np.float32) / STEPS_AN_HOUR
_HOURS_APART = np.abs(_HOURS_AGO[:, None] - _HOURS_AGO)
WITHIN_AN_HOUR, WITHIN_SIX_HOURS = np.exp(-_HOURS_APART), np.exp(-_HOURS_APART / 6)
TINY = 1e-12  # So that a group with no topic has a cosine of 0.


class Comparison:
    """Groups, each of one part at first. They are in order of seniority, and the first `events` are live events."""

    def __init__(self, parts: Sequence[Event], events: int, slot: int, topics: Directions) -> None:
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
        # Stacked, so that a merge is a few operations. The dictionaries hold views of the stacks.
        self._products = np.zeros((len(PRODUCTS), len(parts), len(parts)), np.float32)
        self.products: dict[str, Floats] = dict(zip(PRODUCTS, self._products, strict=True))
        for name, products in _products(parts, slot, topics):
            self.products[name][:] = products
        self._sums, self._highest = np.array(list(sums.values()), float), np.array(list(highest.values()), float)
        self.figures: dict[str, Floats] = dict(zip(sums | highest, [*self._sums, *self._highest], strict=True))
        self.figures["first"] = np.array([part.first for part in parts], float)  # A senior group's is the lower.

    def merge(self, senior: int, junior: int) -> None:
        self._products[:, senior] += self._products[:, junior]
        self._products[:, :, senior] += self._products[:, :, junior]
        self._sums[:, senior] += self._sums[:, junior]
        self._highest[:, senior] = np.maximum(self._highest[:, senior], self._highest[:, junior])
        self.parts[senior] += self.parts[junior]
        self.root[self.root == junior] = senior

    def cosines(self, rows: Ints) -> dict[str, Floats]:
        """Between some groups and all."""
        products = self._products[: len(DIRECTIONS)]
        scales = 1 / np.sqrt(products.diagonal(axis1=1, axis2=2) + TINY)
        return dict(zip(DIRECTIONS, products.take(rows, 1) * scales[:, rows, None] * scales[:, None], strict=True))

    def between(self, one: Ints, other: Ints) -> dict[str, Floats]:
        products = self._products.reshape(len(PRODUCTS), -1).take(one * len(self.parts) + other, 1)
        return dict(zip(PRODUCTS, products.astype(float), strict=True))


class Side:
    """One group of each pair."""

    def __init__(self, groups: Comparison, own: Ints, opposite: Ints) -> None:
        self.figures = {name: figure[own] for name, figure in groups.figures.items()}
        self.products, self.squares = groups.between(own, opposite), groups.between(own, own)

    def __getitem__(self, figure: str) -> Floats:
        return self.figures[figure]

    def share(self, name: str, of: Floats) -> Floats:
        """At most 1, although a merged group counts twice what two of its parts both hold."""
        return np.minimum(self.products[name] / (of + TINY), 1)


class Pairs:
    """Pairs of groups. In each, `one` is the `small` side: it has no more sightings than `other`."""

    def __init__(self, groups: Comparison, one: Ints, other: Ints) -> None:
        self.groups, self.one, self.other = groups, one, other
        self.small, self.large = Side(groups, one, other), Side(groups, other, one)
        self.are_events: Flags = np.maximum(one, other) < groups.events

    def product(self, name: str) -> Floats:
        return self.small.products[name]

    def cosine(self, name: str) -> Floats:
        return self.product(name) / np.sqrt(self.small.squares[name] * self.large.squares[name] + TINY)


def _products(parts: Sequence[Event], slot: int, topics: Directions) -> Iterator[tuple[str, Array]]:
    """Dot products between all the parts. Only `mentions` has a direction: the row's queries in the column's words."""
    words, asked = Vectors.of([part.centroid for part in parts]), Vectors.of([part.asked for part in parts])
    yield "words", words.products(words)
    yield "asked", asked.products(asked)
    yield "mentions", asked.weighing(asked.weights**2).products(words.weighing(np.sign(words.weights)))

    held = [part.documents for part in parts]
    holders = Groups.of_lists(held).of
    documents = Vectors(holders, np.fromiter(chain(*held), int, len(holders)), np.ones(len(holders)), len(parts))
    yield "documents", documents.products(documents)

    # Equation 8 in two halves: a query in two parts fades with the days since each of them last had it.
    interests = [interest for part in parts for interest in part.queries.values()]
    fading = np.exp((np.array([interest.last for interest in interests]) - slot) / PER_DAY / 2)
    askers = Groups.of_lists([part.queries for part in parts]).of
    queries = Vectors(askers, np.array([interest.term for interest in interests]), fading, len(parts))
    yield "queries", queries.products(queries)

    if not any(part.with_headline for part in parts):  # The rest is evidence only about such trends.
        return
    sections = np.array([part.sections for part in parts], np.float32)
    yield "sections", sections @ sections.T
    yield "topic", topics @ topics.T
    arrivals = _arrivals(parts, slot)
    yield "hour", arrivals @ WITHIN_AN_HOUR @ arrivals.T
    yield "hours", arrivals @ WITHIN_SIX_HOURS @ arrivals.T


def _arrivals(parts: Sequence[Event], slot: int) -> Floats:
    """Each part's sightings in each half hour of the last day."""
    hours = np.fromiter(chain.from_iterable(part.arrivals for part in parts), float)
    part = Groups.of_lists([part.arrivals for part in parts]).of
    step, steps = ((slot * HOURS - hours) * STEPS_AN_HOUR).astype(int), len(_HOURS_AGO)
    cells = (part * steps + step)[step < steps]
    return np.bincount(cells, minlength=len(parts) * steps).reshape(len(parts), steps).astype(np.float32)
