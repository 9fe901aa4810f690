"""Cells as text and as numbers."""

from collections.abc import Callable, Sequence
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eventdetect.arrays import change_non_ascii, change_where

# White space of every kind, control characters, and the codes that colour a terminal.
_GAP = r"\pZ\p{Cc}\x{200b}\x{feff}"
_GAPS = rf"(?:\x1b\[[0-9;]*m|[{_GAP}])+"
_TIDY = rf"^[^{_GAP}]+(?: [^{_GAP}]+)*$"
# Tidy, and in characters that Unicode never composes: Latin letters, dashes, quotation marks and currency signs.
_PLAIN_WORD = r"[!-~\x{a1}-\x{2ff}\x{2010}-\x{2027}\x{20a0}-\x{20bf}]+"
_PLAIN = rf"^(?:{_PLAIN_WORD}(?: {_PLAIN_WORD})*)?$"
_NUMBER = r"^(?P<digits>\d+(?:\.\d+)?(?:e[-+]?\d\d?)?) ?(?P<unit>[kmb]?)\+?$"
_THOUSANDS = r"^[1-9]\d{0,2}(?:[, ]\d{3})+(?:\.\d+)?\+?$"
_THOUSANDS_OR_DECIMALS = r"^[1-9]\d{0,2}\.\d{3}\+?$"
_UNITS = {"": 1, "k": 1e3, "m": 1e6, "b": 1e9}
_ESCAPED = r"^[^ %]*(?:%[0-9a-fA-F]{2}[^ %]*)+$"
_JOINED_BY_PLUS = r"^[^ +]+(?:\++[^ +]+)+$"
_ENCODED_SHARE = 0.1  # Of the queries that have a space.
ROUNDED = r"^-?\d(?:[.,]\d+)?[eE]\+\d+$"  # How a spreadsheet saves a long number: 1.2E+15.
# What databases and spreadsheets write for "no value". Never applied to a query, which may be any of these.
NOTHING = ("-", r"\N", "NULL", "null", "None", "NA", "N/A", "n/a", "#N/A", "NaN", "nan")
SUM_LABELS = ("Total", "TOTAL", "Totals", "Grand total", "Grand Total")


def text(cells: pa.Array) -> pa.Array:
    """Composed Unicode with single spaces, and null where that leaves nothing."""
    # The range of the column's bytes may show at a glance that no cell needs a look.
    content = np.frombuffer(cells.buffers()[2] or b"", np.uint8)
    if content.min(initial=ord("~")) <= ord(" ") or content.max(initial=0) > ord("~"):
        cells = change_where(cells, pc.invert(pc.match_substring_regex(cells, _PLAIN)), _tidied)
    return nullify(cells, [""])


def _tidied(cells: pa.Array) -> pa.Array:
    untidy = pc.invert(pc.match_substring_regex(cells, _TIDY))
    cells = change_where(cells, untidy, lambda some: pc.ascii_trim(pc.replace_substring_regex(some, _GAPS, " "), " "))
    return change_non_ascii(cells, lambda some: pc.utf8_normalize(some, "NFC"))


def url_decoded(queries: pa.Array) -> pa.Array:
    """Queries that were copied from an address, as they were typed. "c++" and "50% off" stay as they are."""
    if not may_hold(queries, "%") and not may_hold(queries, "+"):
        return queries
    escaped = pc.match_substring_regex(queries, _ESCAPED)
    joined = pc.match_substring_regex(queries, _JOINED_BY_PLUS)
    # "dvd+r" may have been typed so. Its plus is a space only among queries that are often encoded.
    encoded = pc.or_(escaped, joined)
    if encoded.true_count <= max(_ENCODED_SHARE * pc.match_substring(queries, " ").true_count, 1):
        encoded = escaped
    return change_where(queries, encoded, lambda some: text(each_distinct(some, _unescaped)))


def _unescaped(query: str) -> str:
    try:
        return unquote(query if "%20" in query else query.replace("+", " "), errors="strict")
    except UnicodeDecodeError:  # As in "100%cashmere".
        return query


def without_point_zero(ids: pa.Array) -> pa.Array:
    """pandas writes the id 71 as 71.0 when others are missing."""
    floats = pc.ends_with(ids, ".0")
    return change_where(ids, floats, lambda some: pc.replace_substring_regex(some, r"^(\d+)\.0$", r"\1"))


def each_distinct(texts: pa.Array, change: Callable[[str], str | None]) -> pa.Array:
    distinct = texts.dictionary_encode()
    return pa.array(map(change, distinct.dictionary.to_pylist()), pa.string()).take(distinct.indices)


def number(texts: pa.Array) -> pa.Array:
    """Whole numbers from 12, 12.0, 1,200 and 20K+, as floats, and null for what is not one or is ambiguous."""
    distinct = texts.dictionary_encode()
    spelt = pc.utf8_lower(distinct.dictionary)
    grouped = pc.match_substring_regex(spelt, _THOUSANDS)
    spelt = change_where(spelt, grouped, lambda some: pc.replace_substring_regex(some, "[, ]", ""))
    spelt = pc.if_else(pc.match_substring_regex(spelt, _THOUSANDS_OR_DECIMALS), None, spelt)
    digits, unit = pc.extract_regex(spelt, _NUMBER).flatten()
    factor = pa.array(_UNITS.values(), pa.float64()).take(pc.index_in(unit, pa.array(_UNITS, pa.string())))
    return pc.round(pc.multiply(digits.cast(pa.float64()), factor)).take(distinct.indices)


def may_hold(texts: pa.Array, piece: str) -> bool:
    """A quick look at the whole column, which as a rule saves looking at each cell."""
    content, wanted = bytes(texts.buffers()[2] or b""), piece.encode()
    return wanted[:1] in content and wanted in content  # One byte is much quicker to look for.


def nullify(texts: pa.Array, blanks: Sequence[str] = NOTHING) -> pa.Array:
    if (pc.min(pc.binary_length(texts)).as_py() or 0) > max(map(len, blanks)):
        return texts
    blank = pc.is_in(texts, pa.array(blanks))
    return pc.if_else(blank, None, texts) if blank.true_count else texts
