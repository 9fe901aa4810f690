"""Which of a slot's profiles and events belong together.

It goes in rounds. Each group is judged against a few others, and the surest pairs merge. A group that has grown is
judged again, so a name that resembles no single trend can still join the match that thirty of them have made.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from eventdetect.arrays import Flags, Floats
from eventdetect.news.online.comparison import Comparison, Pairs
from eventdetect.news.online.rules import Rules

BY_WORDS, BY_TIME = 3, 2  # Each group is judged against so many with like words, and so many that are busy now.
UNRELATED = 0.05  # Lets a busy group be chosen by time although it shares no word.
ROUNDS = 8


class Ruling(NamedTuple):
    similarity: float
    evidence: Floats


Rulings = dict[int, dict[int, Ruling]]
"""For each group, its last ruling with each senior group."""


def group(groups: Comparison, rules: Rules) -> Rulings:
    """Merge groups until no pair is similar enough."""
    rulings: Rulings = defaultdict(dict)
    is_active = np.arange(len(groups.parts)) >= groups.events  # It holds a profile.
    has_changed = is_active.copy()
    for _ in range(ROUNDS):
        pairs = _pairs(groups, is_active, has_changed)
        grown = _merge_surest(pairs, rules, rulings)
        if not grown:
            break
        has_changed[:] = False
        has_changed[grown] = is_active[grown] = True
    return rulings


def _merge_surest(pairs: Pairs, rules: Rules, rulings: Rulings) -> list[int]:
    """One round. Returns the groups that grew."""
    similarity, evidence = rules.similarity(pairs)
    ruled = zip(pairs.one.tolist(), pairs.other.tolist(), map(Ruling, similarity.tolist(), evidence), strict=True)
    absorbed: set[int] = set()
    grown: set[int] = set()
    for small, large, ruling in sorted(ruled, key=lambda pair: -pair[2].similarity):
        senior, junior = sorted((small, large))
        if junior not in absorbed:
            rulings[junior][senior] = ruling
        # A ruling no longer holds once its smaller side has changed, or its larger side has gone into another.
        is_outdated = small in grown or small in absorbed or large in absorbed
        if ruling.similarity >= rules.settings.s_min and not is_outdated:
            pairs.groups.merge(senior, junior)
            absorbed.add(junior)
            grown.add(senior)
    return list(grown)


def _pairs(groups: Comparison, is_active: Flags, has_changed: Flags) -> Pairs:
    """The pairs worth judging, of which one side is new or has just grown."""
    count = len(groups.root)
    standing = np.flatnonzero(groups.root == np.arange(count))
    active = standing[is_active[standing], None]
    words = groups.cosines("words", active, standing) + groups.cosines("asked", active, standing) / 2
    words += groups.products["queries"][active, standing]
    background = groups.cosines("background", active, standing)
    busy = groups.products["hours"][active, standing] * groups.cosines("sections", active, standing)
    is_chosen, rows = np.zeros(words.shape, bool), np.arange(len(active))[:, None]
    for promise, most in (words + background / 4, BY_WORDS), (busy * (words + background + UNRELATED), BY_TIME):
        promise[active == standing] = 0
        best = np.argsort(-promise, kind="stable")[:, :most]
        is_chosen[rows, best] |= promise[rows, best] > 0
    row, column = np.nonzero(is_chosen & (has_changed[active] | has_changed[standing]))
    one, other = active[row, 0], standing[column]
    senior, junior = np.divmod(np.unique(np.minimum(one, other) * count + np.maximum(one, other)), count)
    is_junior_larger = groups.figures["sightings"][junior] > groups.figures["sightings"][senior]
    return Pairs(groups, np.where(is_junior_larger, senior, junior), np.where(is_junior_larger, junior, senior))
