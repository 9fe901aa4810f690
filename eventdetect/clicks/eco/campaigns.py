"""Telling a site's own campaign link, which sends a search for whoever follows it, from a search that people type."""

import numpy as np
from rapidfuzz.distance import OSA

from eventdetect.clicks.eco.labels import Shown, Wordings
from eventdetect.clicks.eco.sessions import Sessions
from eventdetect.clicks.eco.window import head_count, within

LETTERS_SENT = 100  # By all its users together. People could well type fewer without a difference.
QUIET_DAYS = 14
VARIED_SHARE = 0.05
SLIP_LETTERS = 2
TOP_PAGE_SHARE = 0.8


def is_link(label: str, wordings: Wordings, shown: list[Shown], days: slice, sessions: Sessions) -> bool:
    """A link is switched on, so nobody sent it just before. It is never misspelt, shortened or added to.

    And it opens a list, where people who name a thing mostly choose one page; or it has underscores for spaces.
    """
    query = next((query for query in shown if query.text == label and not query.is_phrase), None)
    if not query or (query.users * len(label) < LETTERS_SENT and "_" not in label):
        return False
    earlier = head_count(within(query.history, slice(days.start - QUIET_DAYS, days.start)))
    varied = sum(
        users
        for text, users in wordings.typed.items()
        if text != label
        and "_" not in text
        and (text in label or label in text or OSA.distance(text, label) <= SLIP_LETTERS)
    )
    if earlier + varied > VARIED_SHARE * query.users:
        return False
    clicks = sessions.of(query.history)[0]
    clicks = clicks[clicks["page"] >= 0]
    return "_" in label or bool(
        np.bincount(clicks["page"], clicks["weight"], 1).max() < TOP_PAGE_SHARE * clicks["weight"].sum()
    )
