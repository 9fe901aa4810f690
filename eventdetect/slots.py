"""Three-hour slots. A slot is named by its end, in UTC: 03:00 covers 00:00 up to but not including 03:00."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

SLOT = timedelta(hours=3)
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
HOURS = 3
PER_DAY = 8


def number(slot: datetime) -> int:
    """A slot as the detector counts it."""
    return (slot - EPOCH) // SLOT


def numbered(number: int) -> datetime:
    return EPOCH + number * SLOT


def last_ended(moment: datetime) -> datetime:
    """The latest slot that is over at this moment."""
    return EPOCH + (moment - EPOCH) // SLOT * SLOT


def slot_of(moment: datetime) -> datetime:
    """The slot that covers this moment."""
    return last_ended(moment) + SLOT


def first_of(day: date) -> datetime:
    """The first slot of a UTC day."""
    return datetime.combine(day, time(), UTC) + SLOT


def last_of(day: date) -> datetime:
    """The last slot of a UTC day, which ends at the next midnight."""
    return datetime.combine(day, time(), UTC) + timedelta(days=1)


def between(first: datetime, last: datetime) -> list[datetime]:
    """Every slot from first to last, both included."""
    return [first + n * SLOT for n in range((last - first) // SLOT + 1)]


def day_of(slot: datetime, timezone: str) -> date:
    """The local day that holds most of a slot."""
    return (slot - SLOT / 2).astimezone(ZoneInfo(timezone)).date()
