"""Naming an event, and its queries, in words that enough people typed for them to be shown (promise 6)."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from heapq import nsmallest
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eventdetect.arrays import Array, encode, users_of
from eventdetect.clicks.eco.pruning import is_cut_short
from eventdetect.clicks.eco.window import Window, head_count
from eventdetect.settings.clicks import MIN_USERS
from eventdetect.text import UNSPACED, analyser

_WORD = re.compile(rf"[{UNSPACED}]|[^\s{UNSPACED}]+")
LONGEST_WORDS = 6
MOST_QUERIES = 200  # Phrases are looked for in the commonest queries only.
SHOWN = 20
CREDITED_WORDS = 4  # A longer label gets no more credit,
LENGTH_CREDIT = 0.7  # and credit grows as this power of its keywords.
FINISHED_SHARE = 0.25  # If this share of a phrase's users went on to finish its last word, it was not a word.


@dataclass(frozen=True)
class Shown:
    text: str
    is_phrase: bool
    users: int
    rows: Array  # The event's searches that it stands for.
    history: Array  # The searches of the same queries, on any day of the window.


@dataclass(frozen=True)
class _Phrase:
    """A run of words, in all the spellings that have the same terms."""

    text: str  # Its commonest spelling.
    keywords: tuple[str, ...]
    queries: frozenset[str]


class Vocabulary:
    """The texts of some queries, and the terms of their words. Looking them up for each event would take far longer."""

    def __init__(self, language: str, window: Window, queries: Array) -> None:
        self._analyser, self._terms = analyser(language), dict[str, list[str]]()
        self.stop_terms = self._analyser.stop_terms
        self._queries = queries  # In order.
        self._numbers, texts = encode(window.texts(queries))
        self._texts: list[str] = texts.to_pylist()
        self._learn(pc.ascii_split_whitespace(texts).flatten().unique().to_pylist())

    def texts(self, queries: Array) -> tuple[Array, list[str]]:
        """A number for each of some queries, and the distinct texts that these stand for."""
        numbers = self._numbers[self._queries.searchsorted(queries)]
        distinct = np.unique(numbers)
        return distinct.searchsorted(numbers), [self._texts[n] for n in distinct.tolist()]

    def terms(self, texts: Iterable[str]) -> list[tuple[str, ...]]:
        words = [text.split(" ") for text in texts]
        if unknown := set(chain(*words)).difference(self._terms):  # Pieces of text that has no spaces.
            self._learn(list(unknown))
        return [tuple(chain(*map(self._terms.__getitem__, its_words))) for its_words in words]

    def _learn(self, words: list[str]) -> None:
        self._terms.update(zip(words, self._analyser.terms(words).cast(pa.list_(pa.string())).to_pylist(), strict=True))


class Wordings:
    """What the users of a topic typed. `during` says which of its searches are the event's."""

    def __init__(self, window: Window, topic: Array, during: Array, vocabulary: Vocabulary) -> None:
        self._topic, self._searches = topic, (searches := topic.compress(during))
        self._vocabulary, self._user = vocabulary, searches["user"]
        self._may_be_unfinished = window.may_hold_keystrokes
        self._weights = None  # Counting is much faster without them.
        if window.counted == "searches":
            self._weights = dict(zip(self._user.tolist(), searches["weight"].tolist(), strict=True))
        self._topic_numbers, self._texts = vocabulary.texts(topic["query"])
        self._numbers = self._topic_numbers[during]
        counts = users_of(self._numbers, searches, len(self._texts)).tolist()
        order = [(-count, len(text), text) for count, text in zip(counts, self._texts, strict=True)]
        commonest = nsmallest(MOST_QUERIES, (n for n, count in enumerate(counts) if count), order.__getitem__)
        self._rows = {self._texts[n]: (self._numbers == n).nonzero()[0] for n in commonest}
        self._users = {query: set(self._user[rows].tolist()) for query, rows in self._rows.items()}
        self.typed = {self._texts[n]: counts[n] for n in commonest}  # The users of each, as a whole query.
        self._phrases = self._find_phrases()

    def label(self) -> str | None:
        """The phrase that most users typed, with credit for length and for being typed as a whole query."""

        def merit(phrase: _Phrase) -> tuple[float, int, str]:
            users = self._count(phrase.queries) + self.typed.get(phrase.text, 0)
            return -users * min(len(phrase.keywords), CREDITED_WORDS) ** LENGTH_CREDIT, -len(phrase.text), phrase.text

        finished = (phrase for phrase in sorted(self._phrases, key=merit) if not self._is_unfinished(phrase))
        return next((phrase.text for phrase in finished), None)

    def _is_unfinished(self, phrase: _Phrase) -> bool:
        """With search-as-you-type, people stop at "dead isl" once they see the result."""
        return self._may_be_unfinished and FINISHED_SHARE * self._count(phrase.queries) <= self._count(
            query for other in self._phrases if is_cut_short(phrase.text, other.text) for query in other.queries
        )

    def shown(self, label: str) -> list[Shown]:
        """Whole queries, then phrases that speak for the queries too rare to show. One word alone says too little."""
        whole = [query for query, users in self.typed.items() if users >= MIN_USERS]
        shown = [self._show(query, False, self._rows[query]) for query in whole[:SHOWN]]
        rare = self._users.keys() - whole
        rarest = {n: f" {text} " for n, text in enumerate(self._texts) if text not in self._users}
        phrases = [p for p in self._phrases if (len(p.keywords) > 1 or p.text == label) and p.text not in whole]
        phrases.sort(key=lambda p: (len(p.keywords) == 1, -self._count(p.queries & rare), -len(p.text), p.text))
        for phrase in phrases:
            queries = phrase.queries & rare
            if len(shown) < SHOWN and self._count(queries) >= MIN_USERS:
                others = [n for n, text in rarest.items() if f" {phrase.text} " in text]
                rows = [np.flatnonzero(np.isin(self._numbers, others)), *(self._rows[query] for query in queries)]
                shown.append(self._show(phrase.text, True, np.concatenate(rows)))
                rare -= queries
                for n in others:
                    del rarest[n]
        return shown

    def _show(self, text: str, is_phrase: bool, rows: Array) -> Shown:
        is_its_query = np.zeros(len(self._texts), bool)
        is_its_query[self._numbers[rows]] = True
        users = head_count(self._searches[rows]) if is_phrase else self.typed[text]
        return Shown(text, is_phrase, users, rows, self._topic.compress(is_its_query[self._topic_numbers]))

    def shares(self) -> dict[str, float]:
        """The share of users who typed each of the commonest keywords and pairs of them."""
        short = [p for p in self._phrases if len(p.keywords) <= 2 and not p.text.isdigit()] or self._phrases
        commonest = nsmallest(SHOWN, ((-self._count(p.queries), " ".join(p.keywords)) for p in short))
        everyone = self._count(self._users)
        return {words: round(-users / everyone, 3) for users, words in reversed(commonest)}

    def _count(self, queries: Iterable[str]) -> int:
        users = set[int]().union(*(self._users[query] for query in queries))
        return len(users) if self._weights is None else sum(map(self._weights.__getitem__, users))

    def _find_phrases(self) -> list[_Phrase]:
        holders = defaultdict[str, set[str]](set)
        for query in self._users:
            words = list(_WORD.finditer(query))
            holders[query].add(query)
            for n, first in enumerate(words):
                for last in words[n : n + LONGEST_WORDS]:
                    holders[query[first.start() : last.end()]].add(query)
        spellings = defaultdict[tuple[str, ...], list[str]](list)
        for text, terms in zip(holders, self._vocabulary.terms(holders), strict=True):
            spellings[terms].append(text)
        phrases = []
        stop = self._vocabulary.stop_terms
        for terms, texts in spellings.items():
            users, text = min((-self._count(holders[text]), text) for text in texts)
            typed_alone = self.typed.get(text, 0) >= MIN_USERS
            if terms and -users >= MIN_USERS and (typed_alone or not {terms[0], terms[-1]} & stop):
                queries = frozenset[str]().union(*(holders[text] for text in texts))
                phrases.append(_Phrase(text, tuple(term for term in terms if term not in stop) or terms[:1], queries))
        return phrases
