"""Telling text that may identify a person: email addresses, and phone, card and account numbers."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from eventdetect.arrays import change_non_ascii

_EMAIL = r"[\pL\pN_](?:@|%40)[\pL\pN.-]+\.\pL\pL"
_IMAGE_SCALE = r"@\dx\."  # As in logo@2x.png.
# Numbers are told by how their digits are grouped, so that years, sizes and lists of models are left alone.
_PERSONAL = {
    "email": _EMAIL,
    "email, typed loosely": r"\w ?@ ?[\w-]+[ .,]+(?:com|net|org|edu)\b|\w@(?:gmail|hotmail|yahoo|outlook|icloud|aol)\b",
    "email, spelt out": r"\w\W+at\W+[\w-]+\W+dot\W+(?:com|net|org|edu|co)\b",
    "+44 20 7946 0958": r"(?:^|\W)\+ ?[1-9](?:[ ().-]{0,2}\d){7,14}\b",
    "020 7946 0958": r"(?:^|[^\w.,/-])0\d(?:[ ().-]{0,2}\d){7,12}\b",
    "(415) 555-0123": r"\b1?\d{3}[ )./-]{1,3}\d{3}[ .-]{0,3}\d{4}\b|\b\d{6}[ -]\d{4}\b",
    "555-0123, but not 500-1000": r"(?:^|[^\w-])[2-9]\d\d-\d\d(?:\d[1-9]|[1-9]0)(?:$|[^\w-])",
    "612 345 678": r"\b[2-9]\d\d[ -]\d{3}[ -]\d{3}\b|\b[6-9]\d\d \d\d \d\d \d\d\b",
    "(11) 91234-5678": r"\b\d{2,4}[ )-]{1,2}\d{4,5}-\d{4}\b|\b1[3-9]\d \d{4} \d{4}\b|\b[6-9]\d{4}[ -]\d{5}\b",
    "social security or tax number": r"\b\d{3}[ -]\d\d[ -]\d{4}\b|\b\d{3}\.\d{3}\.\d{3}-\d\d\b",
    "card": r"\b\d{4}(?:[ .-]\d{4}){3}\b|\b\d{4}[ -]\d{6}[ -]\d{4,5}\b",
    "IBAN": r"\b[a-z]{2}\d\d ?(?:[a-z]{4} ?)?\d(?: ?\d){9}",
    "sort code and account": r"\b\d\d[ -]\d\d[ -]\d\d \d{8}\b",
    "a number that says what it is": r"\b(?:account|acct|a/c|phone|tel|ssn)\W*(?:number|no)?\W*\d(?:[ -]?\d){5}",
    "nine digits or more": r"(?:^|[^\w.]|\D\.)\d{9,}\b",
}
_ANY = "(?i)" + "|".join(_PERSONAL.values())

_YEARS = re.compile(r"\b(?:19|20)\d\d(?:[ -](?:19|20)\d\d)+\b")
_DATE = re.compile(r"(?<![\d-])\b[0-3]\d([./-])[0-3]\d\1(?:19|20)\d\d\b")
_NAMED_PRODUCT = re.compile(r"(?i)\b(?:sku|isbn|upc|ean|model|part|item)\W*(?:number|no)?\W*\d[\d-]*\b(?!@)")
_BARCODE = re.compile(r"(?<![\w+])(?:\d{12,13}|[01]\d{9}|97[89](?:-?\d){10}|[01]-\d+-\d+-\d)(?![\w@])")


def looks_personal(queries: pa.Array) -> pa.Array:
    """Whether each query holds an email address, or a phone, card or account number. A null does not."""
    queries = change_non_ascii(queries, _with_plain_digits)
    found = pc.match_substring_regex(queries, _ANY).fill_null(False)
    if not found.true_count:
        return found
    suspects = queries.filter(found).dictionary_encode()
    rest = pa.array(map(_without_harmless_numbers, suspects.dictionary.to_pylist()), pa.string())
    return pc.replace_with_mask(found, found, pc.match_substring_regex(rest, _ANY).take(suspects.indices))


def holds_email(pages: pa.Array) -> pa.Array:
    """The same for pages, whose long numbers are ids."""
    found = pc.match_substring_regex(pages, _EMAIL).fill_null(False)
    return (
        pc.and_not(found, pc.match_substring_regex(pages, _IMAGE_SCALE).fill_null(False)) if found.true_count else found
    )


def _with_plain_digits(texts: pa.Array) -> pa.Array:
    """Any script's digits and dashes count. Only the number of such digits matters, so each becomes a 9."""
    texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKC"), r"\p{Pd}", "-")
    return pc.replace_substring_regex(texts, r"[^\P{Nd}0-9]", "9")


def _without_harmless_numbers(query: str) -> str:
    for harmless in (_NAMED_PRODUCT, _DATE, _YEARS):
        query = harmless.sub("_", query)
    return _BARCODE.sub(lambda code: "_" if _check_digit_holds(code[0]) else code[0], query)


def _check_digit_holds(code: str) -> bool:
    """By the rule of ISBN-10, or else that of UPC, EAN and ISBN-13."""
    from_right = [int(digit) for digit in reversed(code) if digit != "-"]
    if len(from_right) == 10:
        return sum(weight * digit for weight, digit in enumerate(from_right, 1)) % 11 == 0
    return (sum(from_right[::2]) + 3 * sum(from_right[1::2])) % 10 == 0
