"""Operations on whole arrays that both detectors, the analyser and the readers of files need."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray


def ranges(starts: NDArray[Any], lengths: NDArray[Any]) -> NDArray[np.int64]:
    """Every `range(start, start + length)`, joined."""
    numbers = np.arange(lengths.sum(), dtype=np.int64)
    numbers += np.repeat(starts + lengths - lengths.cumsum(), lengths)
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
    where = where.fill_null(False)
    return pc.replace_with_mask(texts, where, change(texts.filter(where)))


def change_non_ascii(texts: pa.Array, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    return change_where(texts, pc.invert(pc.string_is_ascii(texts)), change)
