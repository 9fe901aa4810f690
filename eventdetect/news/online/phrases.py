"""What a document must hold to match a query. "superbowl" matches "Super Bowl", and "The Who" needs its "The"."""

import re
from functools import lru_cache
from itertools import pairwise

from eventdetect.text import UNSPACED

Phrase = tuple[str, str, int]
"""Two words, the second so many places after the first. A single word is itself twice, 0 apart."""

Need = list[Phrase]
"""Any one of these will do."""

_VERSUS = ("v", "vs", "versus", "x")
_CONTEST = re.compile(rf"\S (?:{'|'.join(_VERSUS)}|[-–])\.? \S|\w対\w|\s対\s")
_YEAR, _PAIR = re.compile(r"20\d\d"), re.compile(f"[{UNSPACED}]{{2}}")
_NEAR = 3  # Words that are this far apart may still be one phrase: "WhatsApp down" and "WhatsApp is still down".
_SHORTEST_PART, _LONGEST_COMPOUND = 3, 20


def is_contest(key: str) -> bool:
    """Whether a query sets two sides against each other.

    >>> [is_contest(key) for key in ("spain vs argentina", "giants - dbacks", "brasil x japão", "x files")]
    [True, True, True, False]
    """
    return bool(_CONTEST.search(key))


def required(query: list[str], is_stop: list[bool]) -> list[str]:
    """Reports of "Everton vs Arsenal", "Grammys 2023" or "Indiana Jones 5" seldom hold the "vs" or the number."""
    telling = [word for word, stop in zip(query, is_stop, strict=True) if not (stop or word in _VERSUS)]
    words = [word for word in telling if not _YEAR.fullmatch(word)] or telling or query
    if len(named := [word for word in words if len(word) > 1 or not word.isdecimal()]) > 1:  # "Channel 4" needs it.
        words = named
    # Of the overlapping pairs of an unspaced script, those between two others may bridge words that reports part.
    kept = words[:1]
    for word, following in pairwise([*words[1:], ""]):
        if not (word == kept[-1][1:] + following[:1] and _PAIR.fullmatch(word)):
            kept.append(word)
    return kept


def ways_to_write(word: str, query: list[str]) -> Need:
    """As it is, split in two, or joined to its neighbour."""
    return [*_splits(word), *((a + b, a + b, 0) for a, b in pairwise(query) if word in (a, b))]


def name_pairs(query: list[str], is_stop: list[bool]) -> list[Need]:
    """Words that must be close, because a stop word is part of a name: "The Who", "Soccer AM"."""
    if not any(is_stop):
        return []
    pairs = [
        [(first, second, apart) for apart in range(1, 2 if stop else _NEAR + 1)]
        for (first, second), stop in zip(pairwise(query), is_stop, strict=False)
    ]
    if all(is_stop):
        return pairs
    if is_stop[-1] and 1 in (is_stop.count(True), is_stop.count(False)):  # Or "Talk to Me" would match any talk.
        return pairs[-1:]
    return pairs[:1] if is_stop[0] and is_stop.count(True) == 1 else []


@lru_cache(2**15)
def _splits(word: str) -> Need:
    cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1) if len(word) <= _LONGEST_COMPOUND else ()
    return [(word, word, 0), *((word[:cut], word[cut:], 1) for cut in cuts)]
