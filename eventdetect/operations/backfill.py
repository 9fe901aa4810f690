"""Filling in a range of days in one run: fetch what sources keep of it, then detect."""

import logging
from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime

from eventdetect.collection import inputs, settling, slots, work
from eventdetect.collection.asking import Clock, clock_from
from eventdetect.collection.collect import Collected
from eventdetect.collection.fetching import Fetcher
from eventdetect.errors import EventDetectError, Mistake
from eventdetect.news import detect
from eventdetect.operations.reach import Reach
from eventdetect.progress import Progress, silent
from eventdetect.slots import day_of, first_of, last_ended, last_of
from eventdetect.sources.credentials import Credentials, from_environment
from eventdetect.wording import days
from eventdetect.workspace import Stream

EARLIEST = date(1990, 1, 1)  # Before web search. An earlier day is a slip that would leave a million empty slots.


@dataclass(frozen=True)
class Backfill:
    first_slot: str
    last_slot: str
    slots: int
    partial: int
    missing: int
    fetched: Collected
    detection: detect.Detection


def backfill(
    stream: Stream,
    first_day: date | None = None,
    last_day: date | None = None,
    redo: bool = False,
    progress: Progress = silent,
    *,
    now: datetime | None = None,
    credentials: Credentials = from_environment,
) -> Backfill:
    """Each answer is stored as it comes, so a second call fetches only what the first did not."""
    clock = clock_from(now)
    period = period_of(stream, first_day, last_day, clock, credentials)
    first, last = period.first, period.last
    fetcher = Fetcher(stream, period, credentials, clock, progress)
    fetched = Collected.of(fetcher.queries(redo) + fetcher.results())
    with stream.database.write(inputs.lock(stream.name)) as connection:
        slots.request(connection, stream.name, first, last, stream.settings.timezone)
        settling.settle(connection, stream, first, last, clock())
        statuses = Counter(row.status for row in slots.read(connection, stream.name, first, last))
    detection = detect.detect(stream, redo=redo, now=clock(), progress=progress)
    if fetched.missed:
        raise EventDetectError(
            f"detected what there is, but {fetched.missed:,} requests are unanswered ({'; '.join(fetched.errors)}):"
            " run the backfill again to fetch only those"
        )
    counts = statuses.total(), statuses["partial"], statuses["missing"]
    return Backfill(first.isoformat(), last.isoformat(), *counts, fetched, detection)


def period_of(
    stream: Stream, first_day: date | None, last_day: date | None, clock: Clock, credentials: Credentials
) -> work.Period:
    """The slots of these days that have ended, without the days at either end that can have no input.

    By default, all that the stream has queries for.
    """
    latest = last_ended(clock())
    start, end = ("From", "To") if stream.in_airflow else ("--from", "--to")
    if first_day and last_day and first_day > last_day:
        raise Mistake(f"{start} {first_day} is after {end} {last_day}")
    if first_day and not EARLIEST <= first_day <= latest.date():
        raise Mistake(f"{start} {first_day} is not between {EARLIEST} and today")
    reach = Reach.of(stream, clock, credentials)
    ends = [slot for extent in reach.stored for slot in extent] + ([latest] if first_day and reach.open_ended else [])
    if not ends:
        advice = f"give {start}" if reach.open_ended else "import some, or add a source with history to the settings"
        raise Mistake(f"stream {stream.name} has no queries yet: {advice}")
    first = first_of(first_day) if first_day else min(ends)
    last = min(last_of(min(last_day, latest.date())) if last_day else max(ends), latest)
    if first > last or not (held := reach.within(first, last)):
        raise Mistake(f"stream {stream.name} has no input for a slot that has ended in these days: {reach}")
    first_held, last_held = (day_of(slot, "UTC") for slot in held)
    period = work.Period(max(first, first_of(first_held)), min(last, last_of(last_held)))
    if (period.first, period.last) != (first, last):
        logging.getLogger(__name__).warning("Of these days, only %s can have input.", days(first_held, last_held))
    return period
