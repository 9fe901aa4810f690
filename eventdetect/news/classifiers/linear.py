"""A linear model over hashed features. Its file holds weights by bucket, and no text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from eventdetect.news.classifiers.features import features

FOLDER = Path(__file__).parent
QUERY_SHARE = 0.5  # How much a story's queries count beside its headlines.
TEXTS_AT_ONCE = 500  # Keeps the arrays in the processor's cache.

Story = tuple[Sequence[str], Sequence[str]]  # Queries and headlines.
Scores = NDArray[np.float64]


@dataclass(frozen=True)
class Model:
    """Scores are log-odds, with one column for each answer."""

    weights: NDArray[np.int8]  # Whole numbers add up to the same sum in any order, on any machine.
    units: Scores  # What a weight of 1 is worth in each column.
    bias: Scores

    def of_texts(self, texts: Sequence[str]) -> Scores:
        return self._evidence(texts) + self.bias

    def of_stories(self, stories: Sequence[Story]) -> Scores:
        """The mean evidence of each story's headlines, plus a share of that of its queries."""
        texts, shares, owners = [], [], []
        for number, (queries, headlines) in enumerate(stories):
            for group, share in ((queries, QUERY_SHARE), (headlines, 1)):
                if distinct := sorted(set(filter(None, group))):
                    texts += distinct
                    shares += [share / len(distinct)] * len(distinct)
                    owners += [number] * len(distinct)
        scores = np.tile(self.bias, (len(stories), 1))
        np.add.at(scores, np.array(owners, int), self._evidence(texts) * np.array(shares)[:, None])
        return scores

    def _evidence(self, texts: Sequence[str]) -> Scores:
        evidence = np.zeros((len(texts), len(self.bias)))
        for start in range(0, len(texts), TEXTS_AT_ONCE):
            buckets, offsets = features(texts[start : start + TEXTS_AT_ONCE])
            sums = np.add.reduceat(self.weights.take(buckets, axis=0), offsets[:-1], dtype=np.int32)
            evidence[start : start + TEXTS_AT_ONCE] = sums * self.units / np.sqrt(np.diff(offsets))[:, None]
        return evidence


@cache
def shipped(name: str) -> Model:
    with np.load(FOLDER / f"{name}.npz") as file:
        return Model(**file)
