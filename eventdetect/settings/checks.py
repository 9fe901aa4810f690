"""Turning a table into a typed section, with errors that name the key."""

import math
import re
from collections.abc import Collection
from difflib import get_close_matches
from typing import Any, TypeVar
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec

from eventdetect.errors import Mistake
from eventdetect.settings.section import Section

S = TypeVar("S", bound=Section)

_PLAIN_WORDS = {
    "`object`": "a table",
    "`array`": "a list",
    "`str`": "text in quotes",
    "`int`": "a whole number",
    "`float`": "a number",
    "`bool`": "true or false",
}


class SettingError(Mistake):
    """A key that is wrong. Values are left out of the message wherever they might be secret."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}" if key else problem)
        self.key, self.problem = key, problem

    def under(self, parent: str) -> "SettingError":
        return SettingError(f"{parent}.{self.key}".rstrip("."), self.problem)


def suggestion(word: str, known: Collection[str]) -> str:
    close = get_close_matches(word.lower(), known, n=1)
    return f"did you mean {close[0]}?" if close else f"expected one of {', '.join(known)}"


def is_timezone(name: str) -> bool:
    try:
        return bool(ZoneInfo(name))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return False


def check_address(key: str, url: str) -> None:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        valid = False
    if not valid:
        raise SettingError(key, "expected an address that starts with https:// or http://")


def convert(table: dict[str, Any], section: type[S], elsewhere: dict[str, str] | None = None) -> S:
    """`elsewhere` says where the keys of other tables belong, for those that were written in this one."""
    known = section.__struct_fields__
    for key, value in table.items():
        if key not in known:
            place = (elsewhere or {}).get(key)
            advice = f"it belongs under {place}" if place else suggestion(key, known)
            raise SettingError(key if key.isprintable() else ascii(key), f"unknown key: {advice}")
        if isinstance(value, float) and not math.isfinite(value):
            raise SettingError(key, "expected a finite number")
    try:
        return msgspec.convert(table, section)
    except msgspec.ValidationError as error:
        problem, _, path = str(error).partition(" - at `$.")
        problem = re.sub(r"^Object missing required field `(\w+)`", r"\1 is missing", problem)
        problem = problem.replace(" | null", "").replace("Expected", "expected")
        for name, words in _PLAIN_WORDS.items():
            problem = problem.replace(name, words)
        raise SettingError(path.rstrip("`"), problem) from None
