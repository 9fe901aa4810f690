"""Fitting a linear model over hashed features to answers that may themselves be guesses."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse

from eventdetect.news.classifiers.features import BUCKETS, features
from eventdetect.news.classifiers.linear import TEXTS_AT_ONCE, Model

PASSES, BATCH = 2, 128
CAUTION = 0.01  # AdaGrad's first sum of squares. It keeps a feature's first step small.
BIAS_FEATURE = 0.3  # The value of the feature that every text has.


def rows(texts: Sequence[str]) -> sparse.csr_array:
    """Each text's features, weighed as `Model` weighs them."""
    parts = []
    for start in range(0, len(texts), TEXTS_AT_ONCE):
        part = texts[start : start + TEXTS_AT_ONCE]
        buckets, offsets = (array.astype(np.int32) for array in features(part))
        lengths = np.diff(offsets)
        values = np.repeat(np.array([bool(text) for text in part]) / np.sqrt(lengths), lengths).astype(np.float32)
        parts.append(sparse.csr_array((values, buckets, offsets), (len(part), BUCKETS)))
    stacked = sparse.vstack(parts, "csr")
    stacked.sum_duplicates()
    return stacked


def fit(given: sparse.csr_array, answers: np.ndarray, shown: np.ndarray, link: Callable, rate: float) -> np.ndarray:
    """Regression by AdaGrad, with the bias as the last row. `shown` lists the rows of one pass, with any repeats."""
    given = sparse.hstack([given, np.full((given.shape[0], 1), BIAS_FEATURE, np.float32)], "csr")
    weights = np.zeros((BUCKETS + 1, answers.shape[1]), np.float32)
    squares = np.full(BUCKETS + 1, CAUTION, np.float32)
    random = np.random.default_rng(0)
    for _ in range(PASSES):
        for chosen in np.array_split(random.permutation(shown), len(shown) // BATCH):
            batch = given[chosen]
            used, columns = np.unique(batch.indices, return_inverse=True)
            batch = sparse.csr_array((batch.data, columns, batch.indptr), (len(chosen), len(used)))
            slopes = batch.T @ (link(batch @ weights[used]) - answers[chosen]).astype(np.float32)
            squares[used] += (slopes**2).sum(axis=1)
            weights[used] -= rate * slopes / np.sqrt(squares[used])[:, None]
    weights[-1] *= BIAS_FEATURE
    return weights


def rounded(weights: np.ndarray, steps: np.ndarray | int) -> Model:
    """Whole numbers, in which each column's typical weight is so many steps."""
    units = weights[:-1].std(axis=0).astype(float) / steps
    limits = np.iinfo(np.int8)
    whole = np.round(weights[:-1] / units).clip(limits.min, limits.max).astype(np.int8)
    return Model(whole, units, weights[-1].astype(float))
