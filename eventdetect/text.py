"""The one analyser of text: words, stems and stop words. It works on whole columns, which is what makes it fast."""

import re
from collections.abc import Iterable
from functools import cache, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import Stemmer
from bm25s import stopwords

from eventdetect.arrays import change_non_ascii, change_where
from eventdetect.settings.languages import LANGUAGES

# Scripts in which spaces do not set words apart: Thai, kana, Han and Hangul.
UNSPACED = "\u0e00-\u0e7f\uac00-\ud7af\u3005-\u3007\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"
# Each two neighbours in such a script, a character of it that stands alone, or a whole run of other text.
_PIECES = re.compile(f"(?=([{UNSPACED}]{{2}}|(?<![{UNSPACED}])[{UNSPACED}]|(?<![^{UNSPACED}])[^{UNSPACED}]+))")
# Accents of Latin, Greek and Cyrillic, and optional points of Hebrew, Arabic and Hindi. Other marks are letters.
_ACCENTS = r"[\x{0300}-\x{036f}\x{0591}-\x{05c7}\x{064b}-\x{065f}\x{093c}]"
_AROUND_WORDS = ',.:;!?"()[]'
# Letters that Unicode does not take apart, although people type them without their stroke.
_LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ł": "l", "ı": "i", "ς": "σ"}
# What to drop at an apostrophe. "Patrick's" is "Patrick" and "O'Brien" is "OBrien", but "Türkiye'de" is "Türkiye".
_APOSTROPHES = {"en": r"['’][sS]\b|['’]", "tr": r"['’]\pL+"} | dict.fromkeys(("ca", "fr", "it"), r"\pL{1,6}['’]")


class Analyser:
    """Turns texts into words, and words into terms: folded and stemmed."""

    def __init__(self, language: str) -> None:
        stemmer, stop_list = LANGUAGES[language]
        self._apostrophes = _APOSTROPHES.get(language, _APOSTROPHES["en"])
        self._stemmer = Stemmer.Stemmer(stemmer, 0) if stemmer else None
        stop_words = getattr(stopwords, f"STOPWORDS_{stop_list}") if stop_list else []
        self.stop_terms = frozenset(self.terms(stop_words).flatten().to_pylist())

    def terms(self, texts: pa.Array | Iterable[str]) -> pa.ListArray:
        """One list of terms for each text, as a list array of dictionary-encoded strings. Stop words are kept."""
        words = self.words(texts)
        stems = self.stems(words.values.dictionary).dictionary_encode()
        return pa.ListArray.from_arrays(words.offsets, stems.take(words.values.indices))

    def words(self, texts: pa.Array | Iterable[str]) -> pa.ListArray:
        """Like `terms`, but each word as it was written."""
        tokens = pc.ascii_split_whitespace(pa.array(texts, pa.string()).fill_null(""))
        # Most tokens are repeats, so the costly work is done once for each distinct one.
        distinct = tokens.values.dictionary_encode()
        words = _split(distinct.dictionary, self._apostrophes).take(distinct.indices)
        return pa.ListArray.from_arrays(words.offsets.take(tokens.offsets), words.values)

    @staticmethod
    def fold(words: pa.Array) -> pa.Array:
        """Each word in lower case and without accents."""
        return change_non_ascii(pc.utf8_lower(words), _drop_accents)

    def stems(self, words: pa.Array) -> pa.Array:
        """The term of each word."""
        words = self.fold(words)  # First, so that "eleccion" and "elección" reach the stemmer as one word.
        return pa.array(self._stemmer.stemWords(words.to_pylist()), pa.string()) if self._stemmer else words


@cache
def analyser(language: str) -> Analyser:
    return Analyser(language)


def _split(tokens: pa.Array, apostrophes: str) -> pa.ListArray:
    """Split tokens at punctuation. "U.S." is "US", "C++" is not "C", and an emoji's mark is no letter."""
    tokens = pc.ascii_trim(tokens, _AROUND_WORDS)  # Then most are plain words, and need no more.
    is_plain = pc.ascii_is_alnum(tokens)
    words = pc.ascii_split_whitespace(change_where(tokens, pc.invert(is_plain), partial(_spaced, apostrophes)))
    kept = pc.not_equal(words.values, "")
    offsets = np.concatenate([[0], np.cumsum(kept.to_numpy(zero_copy_only=False))])[words.offsets.to_numpy()]
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), words.values.filter(kept).dictionary_encode())


def _spaced(apostrophes: str, tokens: pa.Array) -> pa.Array:
    tokens = change_non_ascii(tokens, lambda wide: pc.utf8_normalize(wide, "NFKC"))
    tokens = pc.replace_substring_regex(tokens, apostrophes + r"|[\x{fe00}-\x{fe0f}\x{20e3}]|\b(\pL)\.", r"\1")
    spaced = pc.replace_substring_regex(tokens, r"(\b\pL(?:\+\+|#))|[^\pL\pN\pM]", r"\1 ")
    is_unspaced = pc.match_substring_regex(spaced, f"[{UNSPACED}]")
    return change_where(spaced, is_unspaced, lambda some: pa.array(map(_pair_up, some.to_pylist()), pa.string()))


def _drop_accents(words: pa.Array) -> pa.Array:
    words = pc.replace_substring(pc.utf8_normalize(words, "NFD"), "и\u0306", "й")  # The Russian stemmer needs it.
    words = pc.replace_substring_regex(words, _ACCENTS, "")
    for letter, plain in _LETTERS.items():
        words = pc.replace_substring(words, letter, plain)
    return pc.utf8_normalize(words, "NFC")


def _pair_up(text: str) -> str:
    """Cut unspaced scripts into overlapping pairs of characters, which match wherever the word boundaries are."""
    return " ".join(_PIECES.findall(text))
