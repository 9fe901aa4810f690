"""Small things that NumPy and SciPy make long to say."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

Array = NDArray[Any]


def encode(values: pa.Array | pa.ChunkedArray | Array) -> tuple[Array, pa.Array]:
    """A number for each value, and the distinct values. It hashes, so it is several times faster than `np.unique`."""
    encoded = pa.chunked_array([values] if isinstance(values, np.ndarray) else values).dictionary_encode()
    if not encoded.num_chunks:
        return np.zeros(0, np.int32), pa.array([], encoded.type.value_type)
    return np.concatenate([chunk.indices.to_numpy() for chunk in encoded.chunks]), encoded.chunks[-1].dictionary


def changes(*columns: Array) -> Array:
    """True at the first row, and at each row that differs from the one before it."""
    changed = np.ones(len(columns[0]), bool)
    changed[1:] = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    return changed


def runs(ordered: Array) -> Array:
    """Where each run of equal values begins, and where the last ends."""
    return np.flatnonzero(np.append(changes(ordered), True)).astype(np.int32)


def incidence(rows: Array, columns: Array, shape: tuple[int, int]) -> csr_array:
    """A matrix that is true at each (row, column), however often that pair is given."""
    return csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape)


def count_users(rows: Array, columns: Array, users: Array, shape: tuple[int, int]) -> csr_array:
    """A matrix of how many distinct users each (row, column) has."""
    order = np.lexsort((users, columns, rows))
    distinct = order[changes(rows[order], columns[order], users[order])]
    return csr_array((np.ones(len(distinct)), (rows[distinct], columns[distinct])), shape=shape)


def users_of(labels: Array, users: Array, count: int) -> Array:
    """How many distinct users each label has."""
    order = np.lexsort((users, labels))
    return np.bincount(labels[order][changes(labels[order], users[order])], minlength=count)


def groups(labels: Array) -> list[Array]:
    """The places of each label, in order of label."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(changes(labels[order]))[1:]) if len(labels) else []
