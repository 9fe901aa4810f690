"""Linear models over hashed features. Their files hold weights by bucket, and no text."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from eventdetect.news.classifiers.features import features

FOLDER = Path(__file__).parent
TEXTS_AT_ONCE = 200  # Keeps the arrays in the processor's cache.

Story = tuple[Sequence[str], Sequence[str]]  # Queries and headlines.
Scores = NDArray[np.float64]


class Texts:
    """The features of some texts, found once for all the models that read them."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.parts = [features(texts[start : start + TEXTS_AT_ONCE]) for start in range(0, len(texts), TEXTS_AT_ONCE)]


class Stories(Texts):
    """The distinct texts of some stories."""

    def __init__(self, stories: Sequence[Story]) -> None:
        numbers: dict[str, int] = {}
        groups = [sorted(set(filter(None, group))) for story in stories for group in story]
        members = [numbers.setdefault(text, len(numbers)) for group in groups for text in group]
        sizes = np.fromiter(map(len, groups), int, len(groups))
        shares = 1 / sizes.repeat(sizes), members, np.append(0, sizes.cumsum())
        self._means = csr_array(shares, (len(groups), len(numbers)))
        super().__init__(list(numbers))

    def means(self, evidence: Scores) -> tuple[Scores, Scores]:
        """Over each story's queries, and over its headlines."""
        both = self._means @ evidence
        return both[::2], both[1::2]


@dataclass(frozen=True)
class Model:
    """Scores have one column for each answer."""

    weights: NDArray[np.int8]  # Whole numbers add up to the same sum in any order, on any machine.
    units: Scores  # What a weight of 1 is worth in each column.
    bias: Scores

    def evidence(self, texts: Texts) -> Scores:
        """A row for each text, without the bias."""
        found = [np.zeros((0, self.weights.shape[1]))]
        for buckets, offsets in texts.parts:
            of_words = self.weights.take(buckets, axis=0).sum(axis=0, dtype=np.int16)
            sums = np.add.reduceat(of_words, offsets[:-1], dtype=np.int32)
            found.append(sums * self.units / np.sqrt(np.diff(offsets) * len(buckets))[:, None])
        return np.vstack(found)

    def of_stories(self, stories: Stories, query_share: float) -> Scores:
        """The mean evidence of each story's headlines, plus a share of that of its queries."""
        of_queries, of_headlines = stories.means(self.evidence(stories))
        return self.bias + of_headlines + query_share * of_queries


@cache
def shipped(name: str) -> Model:
    with np.load(FOLDER / f"{name}.npz") as file:
        return Model(**file)
