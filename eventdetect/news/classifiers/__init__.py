"""Small models that read queries and headlines. `python -m benchmarks.classifiers` fits them.

Each answer depends on its own texts alone: not on their order, their repeats, or the rest of the batch.

>>> sections([(["arsenal"], ["Arsenal beat Chelsea 2-1 to reach the cup final"])], "en")
['sport']
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eventdetect.news.classifiers.linear import Scores, Story, shipped
from eventdetect.settings.beats import SECTIONS

TOPICS = 24  # The length of a topic's vector.
SURE = 0.4  # A section with a smaller chance is not given.
# Those it learned. What it saw of others was nearly all football, so it would call a Polish election sport.
LANGUAGES = ("de", "en", "es", "fr", "ja", "ko", "pt", "tr")


class Reading(NamedTuple):
    """One row for each story."""

    sections: Scores  # The chance of each of SECTIONS.
    happening: Scores  # The chance that it is about a happening, and is no routine look-up or filler.
    topics: Scores  # Of unit length. The nearer the product of two rows is to 1, the closer their subjects.


def read(stories: Sequence[Story]) -> Reading:
    by_section, happening, topics = np.hsplit(
        shipped("stories").of_stories(stories), [len(SECTIONS), len(SECTIONS) + 1]
    )
    odds = np.exp(by_section)
    return Reading(
        sections=odds / odds.sum(axis=1, keepdims=True),
        happening=_chances(happening),
        topics=topics / np.linalg.norm(topics, axis=1, keepdims=True),
    )


def unread(count: int) -> Reading:
    """For stories that are not worth reading: no section, no topic, and even odds of a happening."""
    return Reading(np.zeros((count, len(SECTIONS))), np.full(count, 0.5), np.zeros((count, TOPICS)))


def sections(stories: Sequence[Story], language: str) -> list[str | None]:
    """Each story's section, or None where the model is unsure. The language is the stream's."""
    if language not in LANGUAGES:
        return [None] * len(stories)
    return [SECTIONS[row.argmax()] if row.max() >= SURE else None for row in read(stories).sections]


def report_chances(titles: Sequence[str]) -> Scores:
    """The chance that each title says what happened, and is no preview, question, guide, live blog, list or video."""
    return _chances(shipped("reports").of_texts(titles))


def _chances(log_odds: Scores) -> Scores:
    chances: Scores = 1 / (1 + np.exp(-log_odds[:, 0]))
    return chances
