"""The dry run of a backfill."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime

from eventdetect.collection import work
from eventdetect.collection.asking import clock_from
from eventdetect.operations.backfill import period_of
from eventdetect.slots import SLOT
from eventdetect.sources import HistorySource, SearchSource, Source
from eventdetect.sources.credentials import Credentials, from_environment
from eventdetect.workspace import Stream

REPLY_SECONDS = 0.2  # The least that an estimate allows for a request.


@dataclass(frozen=True)
class Step:
    """What a backfill would ask of one source."""

    source: str
    requests: int
    seconds: float
    note: str = ""


@dataclass(frozen=True)
class Plan:
    first_slot: str
    last_slot: str
    slots: int
    steps: tuple[Step, ...]
    seconds: float  # Of fetching.


def plan(
    stream: Stream,
    first_day: date | None = None,
    last_day: date | None = None,
    redo: bool = False,
    *,
    now: datetime | None = None,
    credentials: Credentials = from_environment,
) -> Plan:
    """What `backfill` would fetch, and about how long that would take. Nothing is requested or stored."""
    clock = clock_from(now)
    period = period_of(stream, first_day, last_day, clock, credentials)
    with stream.database.read() as connection:
        coming = [
            (source, work.unlisted(connection, stream, source, period, redo))
            for source in work.sources_of(stream, HistorySource)
        ]
        listing = [_step(source, len(due)) for source, due in coming]
        searching = [
            _search_step(engine, work.unsearched(connection, stream, engine, period, clock()), coming, clock())
            for engine in work.sources_of(stream, SearchSource)
        ]
    # Sources are asked side by side: first those that list queries, then those that search for them.
    seconds = sum(max((step.seconds for step in steps), default=0) for steps in (listing, searching))
    count = (period.last - period.first) // SLOT + 1
    return Plan(period.first.isoformat(), period.last.isoformat(), count, (*listing, *searching), seconds)


def _search_step(
    engine: SearchSource, searches: work.Searches, coming: list[tuple[HistorySource, list[datetime]]], now: datetime
) -> Step:
    """`coming` has the slots whose queries are yet to be fetched, each of which may bring its source's `top`."""
    per_slot = Counter(slot for slot, _ in searches.to_send)
    reach, old = engine.earliest(now), bool(searches.too_old)
    for source, due in coming:
        if engine.private_queries or not source.private:
            per_slot.update({slot: source.top for slot in due if slot > reach})
            old = old or any(slot <= reach for slot in due)
    notes = {
        f"reaches back only to {reach:%Y-%m-%d}": old,
        f"{len(searches.over_budget):,} queries are over its budget": searches.over_budget,
        "is not sent imported or click-log queries": not engine.private_queries,
    }
    requests = sum(min(count, engine.max_searches) for count in per_slot.values())
    return _step(engine, requests, "; ".join(note for note, holds in notes.items() if holds))


def _step(source: Source, requests: int, note: str = "") -> Step:
    return Step(
        source.name, requests, requests * max(source.interval_seconds if source.url else 0, REPLY_SECONDS), note
    )
