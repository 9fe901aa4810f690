"""Operations on whole arrays, which NumPy, SciPy and Arrow make long to say."""

from collections.abc import Callable, Iterator, Sequence, Sized
from itertools import pairwise, starmap
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.sparse import csr_array

Array = NDArray[Any]
Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]


def ranges(starts: NDArray[Any], lengths: NDArray[Any]) -> NDArray[np.int64]:
    """Every `range(start, start + length)`, joined."""
    numbers = np.arange(lengths.sum(), dtype=np.int64)
    numbers += (starts + lengths - lengths.cumsum()).repeat(lengths)
    return numbers


def ratio(top: NDArray[Any], bottom: NDArray[Any]) -> NDArray[np.float64]:
    """A quotient that is 0 where there is nothing to divide by, or only a rounding error."""
    quotient = np.zeros(np.broadcast(top, bottom).shape)
    np.divide(top, bottom, out=quotient, where=bottom > 1e-12)
    return quotient


def change_where(texts: pa.Array, where: pa.Array, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Do slow work only on the texts that need it."""
    if not where.true_count:
        return texts
    changed = change(some := texts.filter(where))
    return texts if changed.equals(some) else pc.replace_with_mask(texts, where.fill_null(False), changed)


def change_non_ascii(texts: pa.Array, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    return change_where(texts, pc.invert(pc.string_is_ascii(texts)), change)


def encode(values: pa.Array | pa.ChunkedArray | Array) -> tuple[Array, pa.Array]:
    """A number for each value (-1 for null), and the distinct values. It hashes, so it is faster than `np.unique`."""
    encoded = pa.chunked_array([values] if isinstance(values, np.ndarray) else values).dictionary_encode()
    if not encoded.num_chunks:
        return np.zeros(0, np.int32), pa.array([], encoded.type.value_type)
    return np.concatenate([part.indices.fill_null(-1) for part in encoded.chunks]), encoded.chunks[-1].dictionary


def changes(*columns: Array) -> Array:
    """True at the first row, and at each row that differs from the one before it."""
    changed = np.zeros(len(columns[0]), bool)
    changed[:1] = True
    for column in columns:
        changed[1:] |= column[1:] != column[:-1]
    return changed


def runs(ordered: Array) -> Array:
    """Where each run of equal values begins, and where the last ends."""
    return np.flatnonzero(np.append(changes(ordered), True)).astype(np.int32)


def find(ordered: Array, keys: Array) -> tuple[Array, Array]:
    """Which keys are present in a sorted array, and where."""
    rows = ordered.searchsorted(keys)
    present = ordered.take(rows, mode="clip") == keys if len(ordered) else np.zeros(len(keys), bool)
    return present, rows[present]


def distinct(numbers: Ints) -> Ints:
    """In order. It is several times faster than `np.unique`."""
    ordered = np.sort(numbers)
    return ordered[changes(ordered)]


def incidence(rows: Array, columns: Array, shape: tuple[int, int]) -> csr_array:
    """A matrix that is true at each (row, column), however often that pair is given."""
    cells = distinct(rows.astype(np.int64) << 32 | columns)
    starts = cells.searchsorted(np.arange(shape[0] + 1) << 32)
    return csr_array((np.ones(len(cells), bool), cells.astype(np.int32), starts.astype(np.int32)), shape)


def count_users(rows: Array, columns: Array, people: Array, shape: tuple[int, int]) -> csr_array:
    """A matrix of how many distinct users each (row, column) has. `people` has the fields `user` and `weight`."""
    order = np.lexsort((people["user"], columns, rows))
    distinct = order[changes(rows[order], columns[order], people["user"][order])]
    return csr_array((people["weight"][distinct].astype(float), (rows[distinct], columns[distinct])), shape=shape)


def users_of(labels: Array, people: Array, count: int) -> Array:
    """How many distinct users each label has. `people` has the fields `user` and `weight`."""
    order = np.lexsort((people["user"], labels))
    distinct = order[changes(labels[order], people["user"][order])]
    return np.bincount(labels[distinct], people["weight"][distinct], count).astype(np.int64)


def groups(labels: Array) -> list[Array]:
    """The places of each label, in order of label."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(changes(labels[order]))[1:]) if len(labels) else []


class Groups:
    """Items that each belong to one of `count` groups. An empty group's figures are 0."""

    def __init__(self, of: Ints, count: int) -> None:
        self.of, self.count = of, count
        self.sizes: Ints = np.bincount(of, minlength=count)

    @classmethod
    def of_lists(cls, lists: Sequence[Sized]) -> "Groups":
        """For the items of these lists, joined."""
        return cls(np.arange(len(lists)).repeat(np.fromiter(map(len, lists), int, len(lists))), len(lists))

    def members(self, chosen: Ints) -> tuple[Ints, Ints]:
        """The items of each chosen group, if all are in order of group: its place in `chosen`, and theirs."""
        sizes = self.sizes[chosen]
        return np.arange(len(chosen)).repeat(sizes), ranges(self.sizes.cumsum()[chosen] - sizes, sizes)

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


def best_in_groups(groups: Groups, values: Floats, most: int) -> Ints:
    """The places of each group's `most` highest values, by group and then from the highest down. None is negative."""
    # The bits of such numbers are in the numbers' own order, and one key sorts several times faster than two.
    order: Ints = ((groups.of << 32) - values.astype(np.float32).view(np.int32)).argsort(kind="stable")
    is_best: Flags = np.arange(len(order)) - (groups.sizes.cumsum() - groups.sizes).repeat(groups.sizes) < most
    return order[is_best]
