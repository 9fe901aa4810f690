"""The distance function (section 5), for given pairs of queries."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import OSA, Levenshtein
from rapidfuzz.process import cpdist
from scipy.sparse import csr_array

from eventdetect.arrays import Array, incidence, ratio
from eventdetect.clicks.eco.phrases import Keywords

MISSPELLING_LETTERS = 5  # In a shorter word, one letter makes another word.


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


def cosine(pages: csr_array, first: Array, second: Array) -> Array:
    lengths = np.sqrt(pages.multiply(pages).sum(axis=1))
    return ratio(pages[first].multiply(pages[second]).sum(axis=1), lengths[first] * lengths[second])


def feedback(pages: csr_array, first: Array, second: Array) -> Array:
    """The cosine of the queries' page vectors, times their shared pages over the larger cover (section 5.2)."""
    return cosine(pages, first, second) * _overlap(pages.astype(bool), first, second)


def _overlap(sets: csr_array, first: Array, second: Array) -> Array:
    sizes = sets.sum(axis=1)
    return ratio(sets[first].multiply(sets[second]).sum(axis=1), np.maximum(sizes[first], sizes[second]))
