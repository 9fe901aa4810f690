"""Counts and dates as people write them, whatever the machine's locale."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from eventdetect.slots import SLOT

RECENT = timedelta(days=2)  # After that, a date says more than "ago".


def count(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("ry") else noun + ("es" if noun.endswith("ch") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def short(number: float) -> str:
    """2,500 as it is, 25,000 as 25K and 2,500,000 as 2.5M. It never rounds up, because volumes are lower bounds."""
    if number >= 1_000_000:
        return f"{number // 100_000 / 10:,g}M"
    return f"{number // 1000:g}K" if number >= 10_000 else f"{number:,g}"


def searches(number: int | None) -> str:
    return f"{short(number)}+" if number else ""


def ago(moment: datetime, now: datetime, timezone: str) -> str:
    if timedelta(0) <= now - moment < RECENT:
        return f"{duration((now - moment).total_seconds())} ago"
    local = moment.astimezone(ZoneInfo(timezone))
    return f"{days(local.date())}, {local:%H:%M}"


def slot(end: datetime, timezone: str) -> str:
    start, end = (moment.astimezone(ZoneInfo(timezone)) for moment in (end - SLOT, end))
    return f"{start:%a} {start.day} {start:%b %Y, %H:%M}–{end:%H:%M}"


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
