"""The geometry of charts. Positions are percentages, so that a chart stretches to its page and its text does not."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from math import ceil, floor, log10
from zoneinfo import ZoneInfo

from eventdetect import wording
from eventdetect.slots import SLOT

MOST_TICKS = 8

Bar = tuple[float, float, float]  # From, to, and how high.
Tick = tuple[float, str]  # Where, and its label.
Tip = tuple[float, float, str]  # Left, width, and what to say when the pointer is there.


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: list[Tick] = field(default_factory=list)

    def __call__(self, value: float) -> float:
        return round(min(max(100 * (value - self.low) / (self.high - self.low), 0), 100), 2)


def counts(most: float) -> Scale:
    """From zero to a round number that holds `most`."""
    rough = max(most / 4, 1)
    step = next(size for n in (1, 2, 5, 10) if (size := n * 10 ** floor(log10(rough))) >= rough)
    steps = max(ceil(most / step), 1)
    return Scale(0, steps * step, [(round(100 * n / steps, 2), wording.short(n * step)) for n in range(steps + 1)])


def calendar(first: date, last: date, most_ticks: int = MOST_TICKS) -> Scale:
    """Whole days, numbered as by `place`, with a tick at the start of each day, week, month or year."""
    scale = Scale(first.toordinal(), last.toordinal() + 1)
    length = (last - first).days + 1
    if length <= MOST_TICKS:
        marks = [(day, f"{day:%a} {day.day}") for day in each_day(first, last)]
    elif length <= 14 * MOST_TICKS:
        weekly = length > 4 * MOST_TICKS
        marks = [(day, f"{day.day} {day:%b}") for day in each_day(first, last) if not (weekly and day.weekday())]
    else:
        months = (date(year, month, 1) for year in range(first.year, last.year + 1) for month in range(1, 13))
        marks = [(day, f"{day:%b %Y}") for day in months if first <= day <= last]
    if length <= 2:
        hours = [(n / 4, f"{6 * (n % 4):02}:00") for n in range(0, 4 * length, length) if n % 4]
        scale.ticks.extend((scale(scale.low + part), label) for part, label in hours)
    scale.ticks.extend((scale(day.toordinal()), label) for day, label in marks[:: ceil(len(marks) / most_ticks)])
    scale.ticks.sort()
    return scale


def each_day(first: date, last: date) -> list[date]:
    return [first + timedelta(days=n) for n in range((last - first).days + 1)]


def place(moment: datetime) -> float:
    """Days on the wall clock."""
    return moment.toordinal() + (moment.replace(tzinfo=None) - datetime.combine(moment, time())) / timedelta(days=1)


def slot_bar(slot: datetime, timezone: str, height: float) -> Bar:
    zone = ZoneInfo(timezone)
    return place((slot - SLOT).astimezone(zone)), place(slot.astimezone(zone)), height


def day_bar(day: date, height: float, margin: float = 0) -> Bar:
    return day.toordinal() + margin, day.toordinal() + 1 - margin, height


def bars(heights: Iterable[Bar], x: Scale, y: Scale) -> str:
    """An SVG path. Bars that touch make one shape, which leaves no seams."""
    path: list[str] = []
    end = None
    for low, high, height in heights:
        left, right = x(low), x(high)
        if height and left < right:
            start = "" if left == end else f"{'V100' * bool(path)}M{left:g} 100"
            path.append(f"{start}V{100 - y(height):.4g}H{right:g}")
            end = right
    return "".join(path) + "V100" * bool(path)


def tips(texts: Iterable[tuple[Bar, str]], x: Scale) -> list[Tip]:
    return [(x(low), round(x(high) - x(low), 2), text) for (low, high, _), text in texts]


def line(points: Iterable[tuple[float, float]], x: Scale, y: Scale) -> str:
    return "".join(f"{'L' if n else 'M'}{x(a):g} {100 - y(b):.4g}" for n, (a, b) in enumerate(points))


def dots(points: Iterable[tuple[float, float]], x: Scale, y: Scale) -> str:
    """Strokes of no length, which round caps draw as dots however the chart is stretched."""
    return "".join(sorted({f"M{x(a):.1f} {100 - y(b):.1f}h0" for a, b in points}))


def bands(spans: Iterable[Bar], x: Scale) -> str:
    """Bars of full height, to shade the times without data."""
    return bars(spans, x, Scale(0, 1))
