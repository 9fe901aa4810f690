"""Vectors of terms. Each is kept packed in bytes, and many at once are unpacked to work on as arrays."""

import struct
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from eventdetect.arrays import Flags, Floats, Groups, Ints, best_in_groups, changes, ranges

Packed = bytes
"""One vector, as a run of `CELL`. A term is the lower half of its code: two terms in four billion are confused."""

CELL = np.dtype([("term", "<u4"), ("weight", "<f4")])


def as_dict(vector: Packed) -> dict[int, float]:
    return dict(struct.iter_unpack("<If", vector))


class Vectors(NamedTuple):
    """The cells of so many vectors."""

    rows: Ints
    terms: Ints
    weights: Floats
    height: int

    @classmethod
    def of(cls, packed: Sequence[Packed]) -> "Vectors":
        cells = np.frombuffer(b"".join(packed), CELL)
        rows = np.arange(len(packed)).repeat(np.fromiter(map(len, packed), int, len(packed)) // CELL.itemsize)
        return cls(rows, cells["term"].astype(int), cells["weight"].astype(float), len(packed))

    def packed(self) -> list[Packed]:
        """The cells must be in order of row."""
        cells = np.empty(len(self.rows), CELL)
        cells["term"], cells["weight"] = self.terms, self.weights
        whole, ends = cells.tobytes(), self.rows.searchsorted(np.arange(self.height + 1)) * CELL.itemsize
        return [whole[start:end] for start, end in pairwise(ends.tolist())]

    def only(self, cells: Ints | Flags) -> "Vectors":
        return Vectors(self.rows[cells], self.terms[cells], self.weights[cells], self.height)

    def lengths(self) -> Floats:
        return np.sqrt(np.bincount(self.rows, self.weights**2, self.height))

    def weighing(self, weights: Floats) -> "Vectors":
        return Vectors(self.rows, self.terms, weights, self.height)

    def unit(self) -> "Vectors":
        return self.weighing(self.weights / self.lengths()[self.rows])

    def plus(self, other: "Vectors") -> "Vectors":
        """The cells of both. `summed` adds them up."""
        rows, terms = np.concatenate([self.rows, other.rows]), np.concatenate([self.terms, other.terms])
        return Vectors(rows, terms, np.concatenate([self.weights, other.weights]), self.height)

    def summed(self) -> "Vectors":
        """With one cell for each term of a row, in order of row and term."""
        keys = self.rows << 32 | self.terms
        order = keys.argsort()
        is_first, place = changes(keys[order]), np.empty_like(order)
        place[order] = is_first.cumsum() - 1
        firsts = order[is_first]
        return Vectors(
            self.rows[firsts], self.terms[firsts], np.bincount(place, self.weights).astype(float), self.height
        )

    def heaviest(self, most: int) -> "Vectors":
        """Each row's heaviest terms, from the heaviest down.

        >>> Vectors(np.array([0, 0, 0, 1]), np.array([7, 8, 7, 8]), np.array([2.0, 3, 2, 1]), 2).heaviest(1)[:3]
        (array([0, 1]), array([7, 8]), array([4., 1.]))
        """
        sums = self.summed()
        return sums.only(best_in_groups(Groups(sums.rows, self.height), sums.weights, most))

    def meetings(self, other: "Vectors") -> tuple[Ints, Ints, Floats]:
        """For every two cells with the same term: our row, their row, and the product of their weights."""
        ours = self.terms.argsort()
        theirs = ours if other.terms is self.terms else other.terms.argsort()
        our_terms, their_terms = self.terms[ours], other.terms[theirs]
        starts = their_terms.searchsorted(our_terms)
        counts = their_terms.searchsorted(our_terms, "right") - starts
        ours, theirs = ours.repeat(counts), theirs[ranges(starts, counts)]
        return self.rows[ours], other.rows[theirs], self.weights[ours] * other.weights[theirs]

    def products(self, other: "Vectors") -> Floats:
        """The dot product of each of our rows with each of theirs.

        >>> both = Vectors(np.array([0, 0, 1]), np.array([7, 8, 8]), np.array([1.0, 2, 3]), 2)
        >>> both.products(both).tolist()
        [[5.0, 6.0], [6.0, 9.0]]
        """
        ours, theirs, products = self.meetings(other)
        totals = np.bincount(ours * other.height + theirs, products, self.height * other.height)
        return totals.astype(float, copy=False).reshape(self.height, other.height)


def sums(groups: Sequence[Sequence[Packed]], most: int) -> Vectors:
    """The heaviest terms of each group's sum."""
    return Vectors.of([b"".join(group) for group in groups]).heaviest(most)


def lower_half(codes: Ints) -> Ints:
    return codes & 0xFFFFFFFF
