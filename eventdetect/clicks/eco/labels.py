"""Naming an event, and its queries, in words that enough people typed for them to be shown (promise 6)."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from heapq import nsmallest

import numpy as np

from eventdetect.arrays import Array, encode, users_of
from eventdetect.clicks.eco.window import Window
from eventdetect.settings.clicks import MIN_USERS
from eventdetect.text import UNSPACED, analyser

_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
LONGEST_WORDS = 6
MOST_QUERIES = 200  # Phrases are looked for in the commonest queries only.
SHOWN = 20


@dataclass(frozen=True)
class Shown:
    text: str
    is_phrase: bool
    rows: Array  # The searches that it stands for.


@dataclass(frozen=True)
class _Phrase:
    """A run of words, in all the spellings that have the same terms."""

    text: str  # Its commonest spelling.
    keywords: tuple[str, ...]
    queries: frozenset[str]


class Wordings:
    """What the users of some searches typed."""

    def __init__(self, window: Window, searches: Array, language: str) -> None:
        self._analyser, self._user = analyser(language), searches["user"]
        self._numbers, texts = encode(window.texts(searches["query"]))
        self._texts: list[str] = texts.to_pylist()
        counts = users_of(self._numbers, self._user, len(texts)).tolist()
        order = [(-count, len(text), text) for count, text in zip(counts, self._texts, strict=True)]
        commonest = nsmallest(MOST_QUERIES, range(len(texts)), order.__getitem__)
        self._rows = {self._texts[n]: np.flatnonzero(self._numbers == n) for n in commonest}
        self._users = {query: set(self._user[rows].tolist()) for query, rows in self._rows.items()}
        self._phrases = self._find_phrases()

    def label(self) -> str | None:
        """The phrase that most users typed, with credit for length and for being typed as a whole query."""

        def merit(phrase: _Phrase) -> tuple[float, int, str]:
            users = self._count(phrase.queries) + len(self._users.get(phrase.text, ()))
            return -users * min(len(phrase.keywords), 4) ** 0.7, -len(phrase.text), phrase.text

        return min(self._phrases, key=merit).text if self._phrases else None

    def shown(self, label: str) -> list[Shown]:
        """Whole queries, then phrases that speak for the queries too rare to show. One word alone says too little."""
        whole = [query for query, users in self._users.items() if len(users) >= MIN_USERS]
        shown = [Shown(query, False, self._rows[query]) for query in whole[:SHOWN]]
        rare = self._users.keys() - whole
        rarest = {n: f" {text} " for n, text in enumerate(self._texts) if text not in self._users}
        phrases = [p for p in self._phrases if (len(p.keywords) > 1 or p.text == label) and p.text not in whole]
        phrases.sort(key=lambda p: (len(p.keywords) == 1, -self._count(p.queries & rare), -len(p.text), p.text))
        for phrase in phrases:
            queries = phrase.queries & rare
            if len(shown) < SHOWN and self._count(queries) >= MIN_USERS:
                others = [n for n, text in rarest.items() if f" {phrase.text} " in text]
                rows = [np.flatnonzero(np.isin(self._numbers, others)), *(self._rows[query] for query in queries)]
                shown.append(Shown(phrase.text, True, np.concatenate(rows)))
                rare -= queries
                for n in others:
                    del rarest[n]
        return shown

    def shares(self) -> dict[str, float]:
        """The share of users who typed each of the commonest keywords and pairs of them."""
        short = [p for p in self._phrases if len(p.keywords) <= 2 and not p.text.isdigit()] or self._phrases
        commonest = nsmallest(SHOWN, ((-self._count(p.queries), " ".join(p.keywords)) for p in short))
        everyone = self._count(self._users)
        return {words: round(-users / everyone, 3) for users, words in reversed(commonest)}

    def _count(self, queries: Iterable[str]) -> int:
        return len(set[int]().union(*(self._users[query] for query in queries)))

    def _find_phrases(self) -> list[_Phrase]:
        holders = defaultdict[str, set[str]](set)
        for query in self._users:
            words = list(_WORD.finditer(query))
            holders[query].add(query)
            for n, first in enumerate(words):
                for last in words[n : n + LONGEST_WORDS]:
                    holders[query[first.start() : last.end()]].add(query)
        spellings = defaultdict[tuple[str, ...], list[str]](list)
        for text, terms in zip(holders, self._analyser.terms(list(holders)).to_pylist(), strict=True):
            spellings[tuple(terms)].append(text)
        phrases = []
        stop = self._analyser.stop_terms
        for terms, texts in spellings.items():
            users, text = min((-self._count(holders[text]), text) for text in texts)
            typed_alone = len(self._users.get(text, ())) >= MIN_USERS
            if terms and -users >= MIN_USERS and (typed_alone or not {terms[0], terms[-1]} & stop):
                queries = frozenset[str]().union(*(holders[text] for text in texts))
                phrases.append(_Phrase(text, tuple(term for term in terms if term not in stop) or terms[:1], queries))
        return phrases
