"""Which documents match a query: its hits, and those of the index that hold all its words."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise

import numpy as np
import pyarrow as pa

from eventdetect.arrays import Flags, Ints, common
from eventdetect.news.online.index import Index
from eventdetect.text import UNSPACED, Analyser

Hits = Mapping[str, list[tuple[int, int, bool]]]
"""For each query key, what sources returned for it: the slot, the document's id, and whether it came attached."""

_VERSUS = re.compile(r"vs?|versus|x")
_CONTEST = re.compile(rf"\S (?:{_VERSUS.pattern}|[-–])\.? \S|\w対\w|\s対\s")
_YEAR, _DIGIT = re.compile(r"20\d\d"), re.compile(r"\d")
_PAIR = re.compile(f"[{UNSPACED}]{{2}}")
_NEAR = 3  # Words that are this far apart may still be one phrase: "WhatsApp down" and "WhatsApp is still down".
_SHORTEST_PART, _LONGEST_COMPOUND = 3, 20


@dataclass(frozen=True, slots=True)
class MatchedQuery:
    """A query's terms, and its matches from newest to oldest."""

    terms: tuple[str, ...]  # Those that a match must hold.
    own_terms: Ints  # Every term of the index that spells the query, or a part of it.
    spellings: frozenset[str]  # Its words, folded but not stemmed.
    documents: Ints
    since: Ints  # The slot from which each is a match.
    is_shown: Flags  # Whether each holds the query's words. An engine may match text that it does not return.
    attached: dict[int, list[int]]  # For each slot, the places in `documents` of the headlines listed beside it.


def match(keys: Collection[str], hits: Hits, index: Index, analyser: Analyser) -> dict[str, MatchedQuery]:
    """Match each query against the whole index at once."""
    words = dict(zip(keys, analyser.words(analyser.fold(pa.array(keys, pa.string()))).to_pylist(), strict=True))
    spellings = list({spelling for query in words.values() for spelling in _spellings(query)})
    stems = dict(zip(spellings, analyser.stems(pa.array(spellings, pa.string())).to_pylist(), strict=True))
    rows = {document: row for row, document in enumerate(index.ids.tolist())} if hits else {}

    def holding(word: str, query: list[str]) -> Ints:
        """A word also matches split in two, or joined to its neighbour: "superbowl" and "super bowl"."""
        others = [index.holding(stems[a + b]) for a, b in pairwise(query) if word in (a, b)]
        others += [index.holding_pair(stems[a], stems[b]) for a, b in _splits(word)]
        return reduce(np.union1d, filter(len, others), index.holding(stems[word]))

    queries = {}
    for key, query in words.items():
        is_stop = [stems[word] in analyser.stop_terms for word in query]
        required = _required(query, is_stop)
        postings = [holding(word, query) for word in required]
        postings += [index.holding_pair(stems[a], stems[b], apart) for a, b, apart in _name_pairs(query, is_stop)]
        local = reduce(common, sorted(postings, key=len) or [index.holding("")])
        found = ((slot, rows[id], is_attached) for slot, id, is_attached in hits.get(key, ()) if id in rows)
        returned = [hit for hit in found if index.slots[hit[1]] <= hit[0]]
        queries[key] = MatchedQuery(
            tuple(dict.fromkeys(stems[word] for word in required)),
            np.array(index.known({stems[spelling] for spelling in _spellings(query)}), int),
            frozenset(_spellings(query)),
            *_newest_first(local, returned, index),
        )
    return queries


def is_contest(key: str) -> bool:
    """Whether a query sets two sides against each other.

    >>> [is_contest(key) for key in ("spain vs argentina", "giants - dbacks", "brasil x japão", "x files")]
    [True, True, True, False]
    """
    return bool(_CONTEST.search(key))


def _required(query: list[str], is_stop: list[bool]) -> list[str]:
    """Reports of "Everton vs Arsenal", "Grammys 2023" or "Indiana Jones 5" seldom hold the "vs" or the number."""
    telling = [word for word, stop in zip(query, is_stop, strict=True) if not (stop or _VERSUS.fullmatch(word))]
    words = [word for word in telling if not _YEAR.fullmatch(word)] or telling or query
    if len(named := [word for word in words if not _DIGIT.fullmatch(word)]) > 1:  # "Channel 4" needs its digit.
        words = named
    # Of the overlapping pairs of an unspaced script, those between two others may bridge words that reports part.
    required = words[:1]
    for word, following in pairwise([*words[1:], ""]):
        if not (_PAIR.fullmatch(word) and word == required[-1][1:] + following[:1]):
            required.append(word)
    return required


def _name_pairs(query: list[str], is_stop: list[bool]) -> list[tuple[str, str, int]]:
    """Words that must be close, and how close, because a stop word is part of a name: "The Who", "Soccer AM"."""
    pairs = [
        (first, second, 1 if stop else _NEAR) for (first, second), stop in zip(pairwise(query), is_stop, strict=False)
    ]
    if all(is_stop):
        return pairs
    if is_stop[-1] and 1 in (is_stop.count(True), is_stop.count(False)):  # Or "Talk to Me" would match any talk.
        return pairs[-1:]
    return pairs[:1] if is_stop[0] and is_stop.count(True) == 1 else []


def _splits(word: str) -> list[tuple[str, str]]:
    cuts = range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1) if len(word) <= _LONGEST_COMPOUND else ()
    return [(word[:cut], word[cut:]) for cut in cuts]


def _spellings(query: list[str]) -> list[str]:
    parts = (part for word in query for split in _splits(word) for part in split)
    return [*query, *(a + b for a, b in pairwise(query)), *parts]


def _newest_first(
    local: Ints, returned: list[tuple[int, int, bool]], index: Index
) -> tuple[Ints, Ints, Flags, dict[int, list[int]]]:
    documents, since, is_shown = local, index.slots[local], np.ones(len(local), bool)
    if returned:
        slots, rows, _ = np.array(returned).T
        documents = np.union1d(local, rows)
        is_shown = np.isin(documents, local)
        since = np.where(is_shown, index.slots[documents], slots.max())
        np.minimum.at(since, np.searchsorted(documents, rows), slots)
    order = np.lexsort((index.ids[documents], -index.hours[documents]))
    attached: dict[int, list[int]] = {}
    places = {row: place for place, row in enumerate(documents[order].tolist())} if returned else {}
    for slot, row, is_attached in returned:
        if is_attached:
            attached.setdefault(slot, []).append(places[row])
    return documents[order], since[order], is_shown[order], attached
