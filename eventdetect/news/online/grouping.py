"""Which of a slot's profiles and events belong together.

It goes in rounds. Each group is judged against a few others, and the surest pairs merge. A group that has grown is
judged again, so a name that resembles no single trend can still join the match that thirty of them have made.
"""

import numpy as np
from msgspec import Struct

from eventdetect.arrays import Flags, Floats, Ints, distinct
from eventdetect.news.online.comparison import Comparison, Pairs
from eventdetect.news.online.rules import Rules

BY_WORDS, BY_TIME = (
    3,
    1,
)  # Each group is judged against so many that are like it, and so many of its topic that are busy now.
ROUNDS = 8


class Ruling(Struct, gc=False):
    similarity: float
    case: int  # Its row in the evidence of all the rounds.


class Rulings:
    """For each group, its last ruling with each senior group."""

    def __init__(self, count: int) -> None:
        self.of: list[dict[int, Ruling]] = [{} for _ in range(count)]
        self.evidence: list[Floats] = []  # Of each round.


def group(groups: Comparison, rules: Rules) -> Rulings:
    """Merge groups until no pair is similar enough."""
    rulings = Rulings(len(groups.parts))
    is_active = np.arange(len(groups.parts)) >= groups.events  # It holds a profile.
    has_changed = is_active.copy()
    for _ in range(ROUNDS):
        grown = _merge_surest(_pairs(groups, is_active, has_changed), rules, rulings)
        if not grown:
            break
        has_changed[:] = False
        has_changed[grown] = is_active[grown] = True
    return rulings


def _merge_surest(pairs: Pairs, rules: Rules, rulings: Rulings) -> list[int]:
    """One round. Returns the groups that grew."""
    similarities, evidence = rules.similarity(pairs)
    order = (-similarities).argsort(kind="stable")
    columns = pairs.one[order], pairs.other[order], similarities[order], order + sum(map(len, rulings.evidence))
    rulings.evidence.append(evidence)
    absorbed: set[int] = set()
    grown: set[int] = set()
    s_min = rules.settings.s_min
    for small, large, similarity, case in zip(*(column.tolist() for column in columns), strict=True):
        senior, junior = (small, large) if small < large else (large, small)
        if junior not in absorbed:
            rulings.of[junior][senior] = Ruling(similarity, case)
        # A ruling no longer holds once its smaller side has changed, or its larger side has gone into another.
        if similarity >= s_min and not (small in grown or small in absorbed or large in absorbed):
            pairs.groups.merge(senior, junior)
            absorbed.add(junior)
            grown.add(senior)
    return list(grown)


def _pairs(groups: Comparison, is_active: Flags, has_changed: Flags) -> Pairs:
    """The pairs worth judging, of which one side is new or has just grown."""
    count = len(groups.root)
    is_standing = groups.root == np.arange(count)
    active = np.flatnonzero(is_standing & is_active)
    is_other = is_standing & (active[:, None] != np.arange(count))
    cosines = groups.cosines(active)
    words = cosines["words"] + cosines["asked"] / 2 + groups.products["queries"][active]
    by_words = _most_promising((words + cosines["topic"] / 2) * is_other, BY_WORDS)
    busy = np.sqrt(groups.products["hours"][active]) * cosines["topic"] * np.square(cosines["topic"])
    by_time = _most_promising(busy * is_other, BY_TIME)
    row, other = np.hstack([by_words, by_time])
    one = active[row]
    keys = np.minimum(one, other) * count + np.maximum(one, other)
    senior, junior = np.divmod(distinct(keys[has_changed[one] | has_changed[other]]), count)
    is_junior_larger = groups.figures["sightings"][junior] > groups.figures["sightings"][senior]
    return Pairs(groups, np.where(is_junior_larger, senior, junior), np.where(is_junior_larger, junior, senior))


def _most_promising(promise: Floats, most: int) -> Ints:
    """The rows and the columns of each row's few highest values, if they are above 0."""
    rows, chosen = np.arange(len(promise)), []
    for _ in range(most):
        best = promise.argmax(axis=1)
        chosen.append(np.where(promise[rows, best] > 0, best, -1))
        promise[rows, best] = 0
    columns = np.concatenate(chosen)
    return np.array([np.concatenate([rows] * most), columns])[:, columns >= 0]
