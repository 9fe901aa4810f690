"""Arithmetic on many short runs of numbers laid end to end."""

from collections.abc import Iterator
from itertools import pairwise, starmap
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eventdetect.arrays import ratio

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]


def common(few: Ints, many: Ints) -> Ints:
    """Those of the few that are among the many, which must be sorted. The cost hardly grows with the many."""
    return few[many.take(np.searchsorted(many, few), mode="clip") == few] if len(many) else many


class Groups:
    """Items that each belong to one of `count` groups. An empty group's figures are 0."""

    def __init__(self, of: Ints, count: int) -> None:
        self.of, self.count = of, count
        self.sizes: Ints = np.bincount(of, minlength=count)

    def sum(self, values: NDArray[Any]) -> Floats:
        return np.bincount(self.of, values, self.count).astype(float, copy=False)

    def count_where(self, flags: Flags) -> Ints:
        return np.bincount(self.of[flags], minlength=self.count)

    def slices(self) -> Iterator[slice]:
        """Where each group lies, if the items are in order of group."""
        return starmap(slice, pairwise([0, *self.sizes.cumsum().tolist()]))

    def mean(self, values: NDArray[Any], weights: Floats | None = None) -> Floats:
        if weights is None:
            return ratio(self.sum(values), self.sizes)
        return ratio(self.sum(values * weights), self.sum(weights))

    def max(self, values: Floats) -> Floats:
        largest = np.full(self.count, -np.inf)
        np.maximum.at(largest, self.of, values)
        return np.where(self.sizes, largest, 0.0)

    def min(self, values: Floats) -> Floats:
        return 0.0 - self.max(-values)
