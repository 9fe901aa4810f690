"""Fitting a linear model over hashed features to answers that may themselves be guesses."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from eventdetect.news.classifiers.features import BUCKETS, features
from eventdetect.news.classifiers.linear import FOLDER, TEXTS_AT_ONCE

PASSES, BATCH = 2, 128
CAUTION = 0.01  # AdaGrad's first sum of squares. It keeps a feature's first step small.
BIAS_FEATURE = 0.3  # The value of the feature that every text has.


def rows(texts: Sequence[str]) -> sparse.csr_array:
    """Each text's features, weighed as `Model` weighs them."""
    parts = []
    for start in range(0, len(texts), TEXTS_AT_ONCE):
        part = texts[start : start + TEXTS_AT_ONCE]
        buckets, offsets = (array.astype(np.int32) for array in features(part))
        buckets, offsets = buckets.T.ravel(), offsets * len(buckets)
        lengths = np.diff(offsets)
        values = np.repeat(np.array([bool(text) for text in part]) / np.sqrt(lengths), lengths).astype(np.float32)
        parts.append(sparse.csr_array((values, buckets, offsets), (len(part), BUCKETS)))
    stacked = sparse.vstack(parts, "csr")
    stacked.sum_duplicates()
    return stacked


class Descent:
    """AdaGrad, which changes only the weights of the features that a batch has."""

    def __init__(self, weights: np.ndarray, rate: float) -> None:
        self.weights, self.rate, self.squares = weights, rate, np.full(len(weights), CAUTION, np.float32)

    def step(self, batch: sparse.csr_array, slopes_of: Callable) -> None:
        """`slopes_of` takes the batch's scores, and gives the slope of the loss at each."""
        is_used = np.zeros(len(self.weights), bool)
        is_used[batch.indices] = True
        used, column = np.flatnonzero(is_used), np.empty(len(is_used), np.int32)
        column[used] = np.arange(len(used))
        batch = sparse.csr_array((batch.data, column[batch.indices], batch.indptr), (batch.shape[0], len(used)))
        weights = self.weights.take(used, 0)
        slopes = batch.T @ slopes_of(batch @ weights).astype(np.float32)
        self.squares[used] += np.einsum("ij,ij->i", slopes, slopes)
        self.weights[used] = weights - slopes * (self.rate / np.sqrt(self.squares[used]))[:, None]


def batches(shown: np.ndarray, passes: int, size: int) -> Iterator[np.ndarray]:
    random = np.random.default_rng(0)
    for _ in range(passes):
        yield from np.array_split(random.permutation(shown), len(shown) // size)


def fit(given: sparse.csr_array, answers: np.ndarray, shown: np.ndarray, link: Callable, rate: float) -> np.ndarray:
    """Regression, with the bias as the last row. `shown` lists the rows of one pass, with any repeats."""
    given = sparse.hstack([given, np.full((given.shape[0], 1), BIAS_FEATURE, np.float32)], "csr")
    descent = Descent(np.zeros((given.shape[1], answers.shape[1]), np.float32), rate)
    for chosen in batches(shown, PASSES, BATCH):
        descent.step(given[chosen], lambda scores, chosen=chosen: link(scores) - answers[chosen])
    descent.weights[-1] *= BIAS_FEATURE
    return descent.weights


def fit_departures(given: sparse.csr_array, answers: np.ndarray, shown: np.ndarray, rate: float) -> np.ndarray:
    """How far each feature moves the log-odds of a yes from the usual. Words that it never saw then say nothing."""
    usual = logit(answers.mean())
    return fit(given, answers, shown, lambda scores: expit(scores + usual), rate)


def save(name: str, weights: np.ndarray, bias: np.ndarray, steps: float, coarseness: np.ndarray | int = 1) -> None:
    """As whole numbers, in which each column's typical weight is so many steps. Coarser ones make a smaller file."""
    units, limits = weights.std(axis=0).astype(float) / steps, np.iinfo(np.int8)
    whole = (np.round(weights / units / coarseness) * coarseness).clip(limits.min, limits.max).astype(np.int8)
    np.savez_compressed(FOLDER / f"{name}.npz", weights=whole, units=units, bias=bias.astype(float))
