"""Fitting a linear model over hashed features to answers that may be chances."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse, special

from benchmarks.classifiers_data import Example
from eventdetect.news.classifiers.features import BUCKETS, features
from eventdetect.news.classifiers.linear import QUERY_SHARE, TEXTS_AT_ONCE, Model

BATCH = 128
LARGEST_WEIGHT = 127


def rows(examples: Sequence[Example]) -> sparse.csr_array:
    """The features as `Model.of_stories` weighs them."""

    def scaled(texts: list[str]) -> sparse.csr_array:
        buckets, offsets = features(texts)
        lengths = np.diff(offsets)
        values = np.repeat(np.array([bool(text) for text in texts]) / np.sqrt(lengths), lengths).astype(np.float32)
        counts = sparse.csr_array((values, buckets.astype(np.int32), offsets.astype(np.int32)), (len(texts), BUCKETS))
        counts.sum_duplicates()
        return counts

    parts = (examples[start : start + TEXTS_AT_ONCE] for start in range(0, len(examples), TEXTS_AT_ONCE))
    return sparse.vstack(
        [scaled([e.title for e in part]) + QUERY_SHARE * scaled([e.query for e in part]) for part in parts], "csr"
    )


def chances(scores: np.ndarray) -> np.ndarray:
    return special.expit(scores) if scores.shape[1] == 1 else special.softmax(scores, axis=1)


def fit(given: sparse.csr_array, answers: np.ndarray, counts: np.ndarray, passes: int, rate: float) -> np.ndarray:
    """Logistic regression by AdaGrad. Each row is shown `counts` times a pass. The last row of the result is the bias."""
    given = sparse.hstack([given, np.full((len(answers), 1), 0.3, np.float32)], "csr")
    weights = np.zeros((BUCKETS + 1, answers.shape[1]), np.float32)
    squares = np.full(BUCKETS + 1, 0.01, np.float32)
    random = np.random.default_rng(0)
    for _ in range(passes):
        order = random.permutation(np.repeat(np.arange(len(answers)), counts))
        for start in range(0, len(order), BATCH):
            chosen = order[start : start + BATCH]
            batch = given[chosen]
            used, columns = np.unique(batch.indices, return_inverse=True)
            batch = sparse.csr_array((batch.data, columns, batch.indptr), (len(chosen), len(used)))
            slopes = batch.T @ (chances(batch @ weights[used]) - answers[chosen]).astype(np.float32)
            squares[used] += (slopes**2).sum(axis=1)
            weights[used] -= rate * slopes / np.sqrt(squares[used])[:, None]
    weights[-1] *= 0.3
    return weights


def rounded(weights: np.ndarray) -> Model:
    units = np.abs(weights[:-1]).max(axis=0).astype(float) / LARGEST_WEIGHT
    return Model(np.round(weights[:-1] / units).astype(np.int8), units, weights[-1].astype(float))
