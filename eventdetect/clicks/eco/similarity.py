"""The distance function (section 5), for given pairs of queries."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import OSA, Levenshtein
from rapidfuzz.process import cpdist
from scipy.sparse import csr_array

from eventdetect.arrays import Array, incidence, ratio
from eventdetect.clicks.eco.phrases import Keywords

MISSPELLING_LETTERS = 5  # In a shorter word, one letter makes another word.
FEWEST_INITIALS = 3
LONGEST_NAME_WORDS = 6
_WORDS = re.compile(r"[^\W_]+").findall


def respell(found: Keywords) -> Keywords:
    """Write each word as the most used word that is one edit from it. Such words share a word with a letter less."""
    vocabulary: list[str] = found.vocabulary.to_pylist()
    uses = np.bincount(found.words, minlength=len(vocabulary))
    spelling = np.arange(len(vocabulary))
    shortened = defaultdict[str, list[int]](list)
    for number in sorted(range(len(vocabulary)), key=lambda n: (-uses[n], vocabulary[n])):
        word = vocabulary[number]
        if len(word) < MISSPELLING_LETTERS or not word.isalpha():
            continue
        shorter = [word, *(word[:n] + word[n + 1 :] for n in range(len(word)))]
        near = (other for part in shorter for other in shortened[part] if OSA.distance(word, vocabulary[other]) == 1)
        spelling[number] = next(near, number)
        if spelling[number] == number:
            for part in shorter:
                shortened[part].append(number)
    return Keywords(found.texts, spelling[found.words], found.vocabulary)


def content(found: Keywords, count: int, first: Array, second: Array) -> Array:
    """The mean of keyword similarity and edit similarity, with edits counted in words (section 5.1)."""
    words = incidence(found.texts, found.words, (count, len(found.vocabulary)))
    keyword = _overlap(words, first, second)
    bounds = np.searchsorted(found.texts, np.arange(count + 1)).tolist()
    sequence = found.words.tolist()
    texts = [sequence[start:stop] for start, stop in pairwise(bounds)]
    sides = ([texts[n] for n in side.tolist()] for side in (first, second))
    edit = cpdist(*sides, scorer=Levenshtein.normalized_similarity, dtype=np.float64)
    return np.asarray((keyword + edit * (keyword > 0)) / 2)


def same_names(queries: Sequence[Sequence[str]], most_holders: int) -> tuple[Array, Array]:
    """The pairs of topics in which one's name is written in the other's queries, with other spacing or as initials.

    Each topic is given by its commonest queries, and the first is its name. So "rock smith" finds "rocksmith 2", and
    "modern warfare 3" finds "mw3". Topics come biggest first. A name of one plain word finds only bigger ones, so
    that "arkham" follows "batman arkham city", but "xbox" does not gather every game.
    """
    # For letters run together: in each topic, how many words they were.
    holders = defaultdict[str, dict[int, int]](dict)
    for topic, texts in enumerate(queries):
        for words in map(_WORDS, texts):
            for start in range(len(words)):
                for stop in range(start + 1, min(start + LONGEST_NAME_WORDS, len(words)) + 1):
                    holders["".join(words[start:stop])].setdefault(topic, stop - start)
    pairs = set[tuple[int, int]]()
    for topic, texts in enumerate(queries):
        words = _WORDS(texts[0])
        initials = "".join(word if word.isdigit() else word[0] for word in words)
        for name in ["".join(words), initials] if len(words) >= FEWEST_INITIALS else ["".join(words)]:
            found = holders[name] if len(holders[name]) <= most_holders else {}
            others = (
                other
                for other, length in found.items()
                if other < topic or (other > topic and max(length, len(words)) > 1)
            )
            pairs.update((min(topic, other), max(topic, other)) for other in others)
    first, second = np.array(sorted(pairs), np.int64).reshape(-1, 2).T
    return first, second


def cosine(pages: csr_array, first: Array, second: Array) -> Array:
    lengths = np.sqrt(pages.multiply(pages).sum(axis=1))
    return ratio(pages[first].multiply(pages[second]).sum(axis=1), lengths[first] * lengths[second])


def feedback(pages: csr_array, first: Array, second: Array) -> Array:
    """The cosine of the queries' page vectors, times their shared pages over the larger cover (section 5.2)."""
    return cosine(pages, first, second) * _overlap(pages.astype(bool), first, second)


def _overlap(sets: csr_array, first: Array, second: Array) -> Array:
    sizes = sets.sum(axis=1)
    return ratio(sets[first].multiply(sets[second]).sum(axis=1), np.maximum(sizes[first], sizes[second]))
