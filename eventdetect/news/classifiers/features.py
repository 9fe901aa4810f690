"""Texts as hashed words, stems, endings and word pairs, in any language.

This is not the analyser of text.py: the weights fit exactly these features, so they must not change when a stemmer
does, and the stop words and punctuation that it drops are what tell a question from a report.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

BUCKET_BITS = 18
BUCKETS = 2**BUCKET_BITS
LONGEST_TEXT = 200  # In characters. The rest is not read.
SHORT_STEM, LONG_STEM, WHOLE_WORD = 4, 6, 12  # How many of a word's first letters each feature reads.
SHORT_ENDING, LONG_ENDING = 2, 5  # The first shows the tense, the second the head of a compound.
LATIN_END = 0x250
UNSPACED_START = 0x2E80  # From here on come kana, Han and Hangul, where each character is taken as a word.
LAST_CHARACTER = 0xFFFF  # Those beyond, mostly emoji, are all read as this one.
END = "\0"  # Follows each text twice, so that no run of three words reaches into the text before.
SCRAMBLER = np.uint32(2654435761)  # Knuth's multiplicative hash.
_PLACE_VALUES = np.cumprod(np.full(WHOLE_WORD, SCRAMBLER), dtype=np.uint32)

Hashes = NDArray[np.uint32]


def features(texts: Sequence[str]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """A row of buckets for each kind of feature and a column for each word, and the offsets that part those by text.

    No text affects another's.
    """
    plain = (unicodedata.normalize("NFKC", text[:LONGEST_TEXT]).replace(END, " ") for text in texts)
    # In lower case, a Turkish "İ" would be two characters.
    joined = "".join(text + 2 * END for text in plain).replace("İ", "i").lower()
    codes = np.frombuffer(joined.encode("utf-32-le", "replace"), np.uint32)
    folded, is_letter = _alphabet()
    codes = folded[np.minimum(codes, LAST_CHARACTER)]

    # A word is a run of letters, or any other single character but a space.
    letters, shown = is_letter[codes], codes != ord(" ")
    continues = letters & np.roll(letters, 1)
    first, last = np.flatnonzero(shown & ~continues), np.flatnonzero(shown & ~np.roll(continues, -1))
    lengths = last - first + 1

    stems = _running_hashes(codes, first, lengths, step=1, most=WHOLE_WORD)
    endings = _running_hashes(codes, last, lengths, step=-1, most=LONG_ENDING)
    words = stems[WHOLE_WORD - 1]
    pairs = _mix(np.roll(words, 1), words)
    triples = _mix(np.roll(pairs, 1), words)
    unspaced = codes[first] >= UNSPACED_START
    kinds = [
        words,
        pairs,
        stems[SHORT_STEM - 1],
        np.where(unspaced, triples, stems[LONG_STEM - 1]),
        endings[SHORT_ENDING - 1],
        np.where(unspaced, pairs, endings[LONG_ENDING - 1]),
    ]
    hashes = _mix(np.stack(kinds), np.arange(len(kinds), dtype=np.uint32)[:, None])
    words_before = np.concatenate([[0], np.flatnonzero(codes[first] == ord(END))[1::2] + 1])
    return (hashes >> (32 - BUCKET_BITS)).astype(np.intp), words_before


@cache
def _alphabet() -> tuple[Hashes, NDArray[np.bool_]]:
    """What each character is read as (no accents, one digit, one space), and whether it can be part of a word."""
    folded = np.arange(LAST_CHARACTER + 1, dtype=np.uint32)
    folded[:LATIN_END] = [ord(unicodedata.normalize("NFD", chr(code))[0]) for code in range(LATIN_END)]
    folded[ord("ı")] = ord("i")
    characters = folded.view("U1")
    characters[np.strings.isdecimal(characters)] = "0"
    characters[np.strings.isspace(characters)] = " "
    return folded, np.strings.isalnum(characters) & (folded < UNSPACED_START)


def _running_hashes(
    codes: Hashes, origins: NDArray[np.intp], lengths: NDArray[np.intp], step: int, most: int
) -> Hashes:
    """Row n holds the hashes of the words' letters 0 to n, counted from their origins in the step's direction."""
    places = np.arange(most)[:, None]
    letters = codes.take(origins + step * places, mode="clip")
    return np.cumsum(letters * (places < lengths) * _PLACE_VALUES[:most, None], axis=0, dtype=np.uint32)


def _mix(hashes: Hashes, more: Hashes) -> Hashes:
    rotated = (hashes << 13) | (hashes >> 19)
    return ((rotated ^ more) * SCRAMBLER).astype(np.uint32, copy=False)
