"""Times and round numbers as a web page writes them in any language: "6 de maio de 2024 às 18:50:00 UTC-3", "2 mil+".

Browsers write them from Unicode's locale data, and so does Babel. So each reading that the digits allow is written out
in each language, and the one that gives the text back is taken.
"""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta, timezone
from functools import cached_property
from itertools import product
from typing import TypeVar

from babel import Locale, localedata
from babel.dates import format_date, format_time
from babel.numbers import format_compact_decimal

T = TypeVar("T")

_ZONE = re.compile(r"(?:utc|gmt)(?:([-+−])(\d\d?)(?:[:.](\d\d))?)?")
_ROUND_NUMBERS = [digit * 10**power for power in range(2, 9) for digit in (1, 2, 5)]


class Language:
    """Reads the values of one file, whose language the first time shows. What it cannot read is a ValueError."""

    def __init__(self) -> None:
        self._locales: list[Locale] = []
        self._days: list[tuple[str, date]] = []

    def moment(self, text: str) -> datetime:
        spaced = _plain(text)
        if not (zone := _ZONE.search(spaced)):
            raise ValueError(f"{text[:60]!r} has no offset from UTC")
        sign, hours, minutes = zone.groups("0")
        offset = timedelta(hours=int(hours), minutes=int(minutes)) * (1 if sign == "+" else -1)
        rest = spaced.replace(zone[0], " ")
        if not any(_find(written, rest) for written, _ in self._days):
            self._learn_day(rest)
        day, rest = _take(self._days, rest, text)
        clock, rest = _take(self._clocks(rest), rest, text)
        if re.search(r"\d|\b[ap]\W*m\b", rest):
            raise ValueError(f"{text[:60]!r} cannot be read")
        return datetime.combine(day, clock, timezone(offset))

    def number(self, text: str) -> int:
        bare = _plain(text).replace(" ", "").strip("+")
        if re.fullmatch(r"\d{1,3}(?:\W?\d{3}){0,3}", bare):
            return int(re.sub(r"\D", "", bare))
        values = {value for written, value in self._round_numbers if written == bare}
        if len(values) != 1:
            raise ValueError(f"the volume {text[:60]!r} cannot be read")
        return values.pop()

    @cached_property
    def _round_numbers(self) -> set[tuple[str, int]]:
        return {
            (_plain(format_compact_decimal(value, locale=locale)).replace(" ", ""), value)
            for value, locale in product(_ROUND_NUMBERS, self._locales)
        }

    def _learn_day(self, text: str) -> None:
        numbers = {int(digits) for digits in re.findall(r"\d+", text)[:6]}
        days = []
        for year, month, day in product(numbers & set(range(2000, 2100)), range(1, 13), numbers):
            with suppress(ValueError, OverflowError):
                days.append(date(year, month, day))

        def found_in(locale: Locale) -> list[tuple[str, date]]:
            spellings = ((_plain(format_date(day, "long", locale)), day) for day in days)
            return [(written, day) for written, day in spellings if _find(written, text)]

        if not self._locales:
            names = localedata.locale_identifiers()
            languages = {name for name in names if "_" not in name and found_in(Locale.parse(name))}
            self._locales = [Locale.parse(name) for name in names if name.partition("_")[0] in languages]
        self._days += {found for locale in self._locales for found in found_in(locale)}

    def _clocks(self, text: str) -> Iterable[tuple[str, time]]:
        numbers = [int(digits) for digits in re.findall(r"\d+", text)]
        if len(numbers) != 3 or max(numbers) >= 60:
            return
        hour, minute, second = numbers
        for clock in (time(hour % 12 + half, minute, second) for half in (0, 12)):
            for pattern, locale in self._clock_patterns:
                yield _plain(format_time(clock, pattern, locale=locale)), clock

    @cached_property
    def _clock_patterns(self) -> set[tuple[str, Locale]]:
        """Without the zone, and also with the English AM and PM, which some languages are taking up."""
        patterns = {
            (re.sub(r"[(\[]?z+[)\]]?", "", locale.time_formats["long"].pattern), locale) for locale in self._locales
        }
        return patterns | {(pattern, Locale("en")) for pattern, _ in patterns}


def _plain(text: str) -> str:
    """In lower case, with plain digits and spaces, and no marks of direction."""
    letters = (str(unicodedata.decimal(letter, letter)) for letter in text if unicodedata.category(letter) != "Cf")
    return " ".join("".join(letters).casefold().split())


def _find(written: str, text: str) -> re.Match[str] | None:
    pieces = map(re.escape, written.replace(" ", ""))
    return (
        re.search(rf"(?<!\d){' ?'.join(pieces)}(?!\d)", text)
        if written.replace(" ", "") in text.replace(" ", "")
        else None
    )


def _take(readings: Iterable[tuple[str, T]], text: str, whole: str) -> tuple[T, str]:
    """The reading that explains most of a text, and the rest of the text."""
    found = [(match[0], value) for written, value in readings if (match := _find(written, text))]
    longest = max((written for written, _ in found), key=len, default="")
    values = {value for written, value in found if written == longest}
    if len(values) != 1:
        raise ValueError(f"{whole[:60]!r} cannot be read")
    return values.pop(), text.replace(longest, " ", 1)
