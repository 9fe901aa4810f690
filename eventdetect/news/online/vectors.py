"""Vectors of terms: one as a dictionary, and many as the cells of a matrix."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, count
from math import hypot
from typing import Any, NamedTuple

import numpy as np

from eventdetect.arrays import Floats, Ints

Vector = dict[str, float]


def add(total: Vector, more: Vector) -> Vector:
    for term, weight in more.items():
        total[term] = total.get(term, 0) + weight
    return total


def heaviest(vector: Vector, count: int) -> Vector:
    return {term: vector[term] for term in sorted(vector, key=vector.__getitem__, reverse=True)[:count]}


def unit(vector: Vector) -> Vector:
    length = hypot(*vector.values())
    return {term: weight / length for term, weight in vector.items()}


class Cells(NamedTuple):
    rows: Ints
    columns: Ints
    weights: Floats
    height: int

    def dense(self, width: int) -> Floats:
        """The first so many columns."""
        matrix, is_within = np.zeros((self.height, width)), self.columns < width
        matrix[self.rows[is_within], self.columns[is_within]] = self.weights[is_within]
        return matrix

    def products(self) -> Floats:
        """The dot product of every two rows. Only the few columns that rows share need to be multiplied.

        >>> Columns().cells([{"dam": 1, "flood": 2}, {"flood": 3}]).products().tolist()
        [[5.0, 6.0], [6.0, 9.0]]
        """
        is_shared = np.bincount(self.columns) > 1
        width = int(is_shared.sum())
        shared = self._replace(columns=np.where(is_shared, is_shared.cumsum() - 1, width)[self.columns]).dense(width)
        products = shared @ shared.T
        np.fill_diagonal(products, np.bincount(self.rows, self.weights**2, self.height))
        return products


class Columns(defaultdict[Any, int]):
    """Numbers terms in the order in which they are met."""

    def __init__(self) -> None:
        super().__init__(count().__next__)

    def cells(self, vectors: Sequence[Mapping[Any, float]]) -> Cells:
        rows = np.arange(len(vectors)).repeat(list(map(len, vectors)))
        columns = np.fromiter(map(self.__getitem__, chain.from_iterable(vectors)), int, len(rows))
        weights = np.fromiter(chain.from_iterable(vector.values() for vector in vectors), float, len(rows))
        return Cells(rows, columns, weights, len(vectors))
