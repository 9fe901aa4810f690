"""Collecting on a schedule: polls every ten minutes, then each slot's queries and search results."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from eventdetect.collection import fast_clock, inputs, polling, pruning, records, settling, slots, work
from eventdetect.collection.asking import Asker, clock_from
from eventdetect.collection.fetching import Fetcher, Tally
from eventdetect.errors import EventDetectError
from eventdetect.progress import Progress, silent
from eventdetect.slots import SLOT, last_ended
from eventdetect.sources import LiveSource, threads
from eventdetect.sources.credentials import Credentials, from_environment
from eventdetect.store import click_files
from eventdetect.workspace import Stream

CATCH_UP = timedelta(days=3)  # Older gaps are left to `backfill`.
TIME_LIMIT = settling.DEADLINE - timedelta(minutes=10)


@dataclass(frozen=True)
class Collected:
    """What one job fetched."""

    answered: int = 0
    missed: int = 0
    queries: int = 0
    documents: int = 0
    errors: tuple[str, ...] = ()
    status: str | None = None  # Of the slot.
    reason: str | None = None

    @classmethod
    def of(cls, tallies: Sequence[Tally], status: str | None = None, reason: str | None = None) -> "Collected":
        return cls(
            answered=sum(tally.answered for tally in tallies),
            missed=sum(tally.missed for tally in tallies),
            queries=sum(tally.queries for tally in tallies),
            documents=sum(tally.documents for tally in tallies),
            errors=tuple(f"{tally.source}: {tally.error}" for tally in tallies if tally.error),
            status=status,
            reason=reason,
        )


class SlotFailed(EventDetectError):
    """Every source of a slot's queries failed. The slot has been recorded as missing."""


def poll(stream: Stream, *, now: datetime | None = None, credentials: Credentials = from_environment) -> Collected:
    """Ask every live source, and add its answer to the slot that is open. A failure is recorded, not raised."""
    clock = clock_from(now)
    askers = [Asker(stream, source, credentials, clock) for source in work.sources_of(stream, LiveSource)]
    answers = threads.run_all(partial(polling.ask, asker) for asker in askers)
    polling.store_pending(stream)
    return Collected.of([Tally(asker.source.name).add(answer) for asker, answer in zip(askers, answers, strict=True)])


def pull_queries(
    stream: Stream,
    slot: datetime,
    *,
    now: datetime | None = None,
    credentials: Credentials = from_environment,
    progress: Progress = silent,
) -> Collected:
    """Request a slot and any that downtime skipped, and ask the sources with history for their queries."""
    clock = clock_from(now)
    _check_ended(slot, clock())
    if _is_for_clicks_alone(stream):
        return Collected()
    with stream.database.write(inputs.lock(stream.name)) as connection:
        fast_clock.put_right(connection, stream.name, clock())
        known = slots.requested(connection, stream.name)
        so_far = known or slots.polled(connection, stream.name)
        begun = min(slot, so_far.first) if so_far else slot
        # Sources are asked only for `period`. Older slots that downtime skipped or a dead job left get just a status.
        period = _period(begun, slot, clock())
        overdue = slots.first_overdue(connection, stream.name, clock()) or slot
        first = min(period.first, overdue, known.last + SLOT if known else begun)
        slots.request(connection, stream.name, first, slot, stream.settings.timezone)
        settling.settle(connection, stream, first, slot, clock(), claim_from=period.first)
        pruning.prune_polls(connection, stream.name)
    tallies = Fetcher(stream, period, credentials, clock, progress, clock() + TIME_LIMIT).queries()
    if tallies:
        _settle(stream, period, clock(), claim_from=period.first)
    collected = _outcome(stream, slot, tallies)
    if collected.status == "missing" and _all_failed(stream, slot):
        raise SlotFailed(f"slot {slot:%Y-%m-%d %H:%M} UTC of stream {stream.name} is missing: {collected.reason}")
    return collected


def fetch_results(
    stream: Stream,
    slot: datetime,
    *,
    now: datetime | None = None,
    credentials: Credentials = from_environment,
    progress: Progress = silent,
) -> Collected:
    """Search every source, side by side, for the slot's queries and for those that recent slots missed."""
    clock = clock_from(now)
    _check_ended(slot, clock())
    with stream.database.read() as connection:
        known = slots.requested(connection, stream.name)
    period = _period(known.first if known else slot, slot, clock())
    tallies = Fetcher(stream, period, credentials, clock, progress, clock() + TIME_LIMIT).results()
    _settle(stream, period, clock())
    return _outcome(stream, slot, tallies)


def _is_for_clicks_alone(stream: Stream) -> bool:
    """Such a stream is on the schedule for its inbox, and its slots are not missing anything."""
    if work.query_sources(stream):
        return False
    with stream.database.read() as connection:
        return not slots.with_queries(connection, stream.name) and bool(click_files.by_month(connection, stream.name))


def _check_ended(slot: datetime, now: datetime) -> None:
    if slot != last_ended(slot) or slot > now:
        raise EventDetectError(f"{slot.isoformat()} is not the end of a slot that is over")


def _period(begun: datetime, slot: datetime, now: datetime) -> work.Period:
    """The slot, and those before it that are within `CATCH_UP` of now.

    Of now and not of the slot, so that the parallel runs of an Airflow backfill each keep to their own.
    """
    return work.Period(min(slot, max(begun, last_ended(now - CATCH_UP) + SLOT)), slot, catching_up=True)


def _settle(stream: Stream, period: work.Period, now: datetime, claim_from: datetime | None = None) -> None:
    with stream.database.write(inputs.lock(stream.name)) as connection:
        settling.settle(connection, stream, period.first, period.last, now, claim_from)


def _outcome(stream: Stream, slot: datetime, tallies: list[Tally]) -> Collected:
    with stream.database.read() as connection:
        rows = slots.read(connection, stream.name, slot, slot)
    return Collected.of(tallies, rows[0].status, rows[0].reason) if rows else Collected.of(tallies)


def _all_failed(stream: Stream, slot: datetime) -> bool:
    """False if nothing was asked, as after downtime: a retry of the task could not help."""
    listing = {source.name for source in work.query_sources(stream)}
    with stream.database.read() as connection:
        statuses = {poll.status for poll in records.polls_between(connection, stream.name, listing, slot, slot)}
    return bool(statuses.intersection(records.FAILED)) and "ok" not in statuses
