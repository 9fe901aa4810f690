"""Filling in a range of days in one run: fetch what sources keep of it, then detect."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime

from eventdetect.collection import inputs, settling, slots, work
from eventdetect.collection.asking import Asker, Clock, clock_from
from eventdetect.collection.collect import Collected
from eventdetect.collection.fetching import Fetcher
from eventdetect.errors import EventDetectError
from eventdetect.news import detect
from eventdetect.progress import Progress, silent
from eventdetect.slots import SLOT, first_of, last_ended, last_of
from eventdetect.sources import HistorySource
from eventdetect.sources.credentials import Credentials, from_environment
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
    """The slots of these days that have ended. By default, all that the stream has queries for."""
    latest = last_ended(clock())
    if first_day and last_day and first_day > last_day:
        raise EventDetectError(f"--from {first_day} is after --to {last_day}")
    if first_day and not EARLIEST <= first_day <= latest.date():
        raise EventDetectError(f"--from {first_day} is not between {EARLIEST} and today")
    histories = work.sources_of(stream, HistorySource)
    extents = [source.extent(Asker(stream, source, credentials, clock).context) for source in histories]
    with stream.database.read() as connection:
        ends = [end for extent in (slots.with_queries(connection, stream.name), *extents) for end in extent or ()]
    if first_day and None in extents:  # A source that states no extent, such as Wikipedia, reaches up to now.
        ends.append(latest)
    if not ends:
        advice = "give --from" if histories else "import some, or add a source with history to the settings"
        raise EventDetectError(f"stream {stream.name} has no queries yet: {advice}")
    first = first_of(first_day) if first_day else min(ends)
    last = min(last_of(min(last_day, latest.date())) if last_day else max(ends), latest)
    if first > last:
        span = f"the stream's queries run from {min(ends) - SLOT:%Y-%m-%d %H:%M} to {max(ends):%Y-%m-%d %H:%M} UTC"
        raise EventDetectError(f"no slot that has ended is in this range: {span}")
    return work.Period(first, last)
