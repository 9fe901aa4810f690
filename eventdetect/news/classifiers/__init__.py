"""Small models that read queries and headlines in any language. `python -m benchmarks.classifiers` fits them.

Each answer depends on its own texts alone: not on their order, their repeats, or the rest of the batch.

>>> sections([(["arsenal"], ["Arsenal beat Chelsea 2-1 to reach the cup final"])])
['sport']
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eventdetect.news.classifiers.linear import Scores, Story, shipped
from eventdetect.settings.beats import SECTIONS

SURE = 0.3  # A section with a smaller chance is not given.


class Reading(NamedTuple):
    """One row for each story."""

    sections: Scores  # The chance of each of SECTIONS.
    happening: Scores  # The chance that it is about a happening, and is no routine look-up or filler.


def read(stories: Sequence[Story]) -> Reading:
    scores = shipped("stories").of_stories(stories)
    odds = np.exp(scores[:, : len(SECTIONS)])
    return Reading(odds / odds.sum(axis=1, keepdims=True), _chances(scores[:, len(SECTIONS)]))


def sections(stories: Sequence[Story]) -> list[str | None]:
    """Each story's section, or None where the model is unsure."""
    return [SECTIONS[row.argmax()] if row.max() >= SURE else None for row in read(stories).sections]


def report_chances(titles: Sequence[str]) -> Scores:
    """The chance that each title says what happened, and is no preview, question, guide, live blog, list or video."""
    return _chances(shipped("reports").of_texts(titles)[:, 0])


def _chances(log_odds: Scores) -> Scores:
    return np.reciprocal(1 + np.exp(-log_odds))
