"""Small models that read queries and headlines. `python -m benchmarks.classifiers` fits them.

Each answer depends on its own texts alone: not on their order, their repeats, or the rest of the batch.

>>> sections([(["arsenal"], ["Arsenal beat Chelsea 2-1 to reach the cup final"])], "en")
['sport']
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from eventdetect.arrays import ratio
from eventdetect.news.classifiers.linear import Scores, Stories, Story, Texts, shipped
from eventdetect.settings.beats import SECTIONS

TOPICS = 64  # The length of a topic's vector.
SECTION_QUERY_SHARE, TOPIC_QUERY_SHARE = 0.5, 0.8  # How much a story's queries count beside its headlines.
SURE = 0.4  # A section with a smaller chance is not given.
# Those it learned. What it saw of others was nearly all football, so it would call a Polish election sport.
LANGUAGES = ("de", "en", "es", "fr", "ja", "ko", "pt", "tr")


class Reading(NamedTuple):
    """One row for each story."""

    sections: Scores  # The chance of each of SECTIONS.
    happening: Scores  # The chance that it is about a happening, and is no routine look-up or filler.
    topics: Scores  # Of unit length. The nearer the product of two rows is to 1, the likelier they are one story.


def read(stories: Sequence[Story]) -> Reading:
    texts = Stories(stories)
    # "Lottery" says more in a query than in a headline, so this model has a column for each.
    of_queries, of_headlines = texts.means(shipped("happening").evidence(texts))
    topics = shipped("topics").of_stories(texts, TOPIC_QUERY_SHARE)
    return Reading(_section_chances(texts), _chances("happening", of_queries[:, 0] + of_headlines[:, 1]), _unit(topics))


def read_titles(titles: Sequence[str], in_full: bool) -> tuple[Scores, Scores, Scores]:
    """Each title's chance of being a report and, if it is read in full, its `happening` and its topic."""
    texts = Texts(titles)
    reports = _chances("reports", shipped("reports").evidence(texts)[:, 0])
    if not in_full:
        return reports, *unread(len(titles))[1:]
    happening = _chances("happening", shipped("happening").evidence(texts)[:, 1])
    return reports, happening, _unit(shipped("topics").evidence(texts))


def unread(count: int) -> Reading:
    """For stories that are not worth reading: no section, no topic, and even odds of a happening."""
    return Reading(np.zeros((count, len(SECTIONS))), np.full(count, 0.5), np.zeros((count, TOPICS)))


def sections(stories: Sequence[Story], language: str) -> list[str | None]:
    """Each story's section, or None where the model is unsure. The language is the stream's."""
    if language not in LANGUAGES:
        return [None] * len(stories)
    chances = _section_chances(Stories(stories))
    return [
        SECTIONS[best] if is_sure else None
        for best, is_sure in zip(chances.argmax(1), chances.max(1) >= SURE, strict=True)
    ]


def report_chances(titles: Sequence[str]) -> Scores:
    """The chance that each title says what happened, and is no preview, question, guide, live blog, list or video."""
    return read_titles(titles, in_full=False)[0]


def _chances(model: str, evidence: Scores) -> Scores:
    chances: Scores = expit(shipped(model).bias + evidence)
    return chances


def _unit(rows: Scores) -> Scores:
    return ratio(rows, np.linalg.norm(rows, axis=1, keepdims=True))


def _section_chances(stories: Stories) -> Scores:
    chances: Scores = softmax(shipped("sections").of_stories(stories, SECTION_QUERY_SHARE), axis=1)
    return chances
