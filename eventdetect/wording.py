"""Counts and dates as people write them, whatever the machine's locale."""

from datetime import date, timedelta


def count(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{number:,} {noun if number == 1 else plural}"


def days(first: date, last: date | None = None) -> str:
    """A day or a range of days, with the month and the year said once where they can be."""
    last = last or first
    end = f"{last.day} {last:%b %Y}"
    if first == last:
        return end
    if first.year != last.year:
        return f"{days(first)} – {end}"
    return f"{first.day}–{end}" if first.month == last.month else f"{first.day} {first:%b} – {end}"


def duration(seconds: float) -> str:
    for unit in ("day", "hour", "minute"):
        if (amount := timedelta(seconds=seconds) / timedelta(**{f"{unit}s": 1})) >= 2:
            return count(round(amount), unit)
    return count(max(round(seconds), 0), "second")
