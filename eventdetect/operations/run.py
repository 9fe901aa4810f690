"""Everything that the DAGs do for a stream, in one call that cron can make every ten minutes."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

from filelock import FileLock, Timeout

from eventdetect.collection import collect, records, slots, work
from eventdetect.collection.asking import Clock, clock_from
from eventdetect.collection.collect import Collected
from eventdetect.errors import EventDetectError
from eventdetect.news import detect
from eventdetect.operations.reach import Reach
from eventdetect.progress import Progress, silent
from eventdetect.reading import announce
from eventdetect.removal import retention
from eventdetect.slots import SLOT, last_ended
from eventdetect.sources import HistorySource
from eventdetect.sources.credentials import Credentials, from_environment
from eventdetect.workspace import Stream


@dataclass(frozen=True)
class Run:
    open_slot: str  # The end of the slot that the poll went to.
    polled: Collected
    failed: bool = False  # No source of queries is answering.
    busy: bool = False  # An earlier run is still at work, so this one only polled.
    pulled: Collected | None = None  # None until the stream's first slot has ended.
    searched: Collected | None = None
    detection: detect.Detection | None = None
    provisional: detect.Detection = field(default_factory=detect.Detection)  # Of the open slot.
    alerts: int = 0
    unsent: str | None = None  # Why a webhook was not told.
    expired: retention.Expired | None = None


def run(
    stream: Stream,
    *,
    now: datetime | None = None,
    credentials: Credentials = from_environment,
    progress: Progress = silent,
) -> Run:
    clock = clock_from(now)
    polled = collect.poll(stream, now=clock(), credentials=credentials)
    slot = last_ended(clock())
    has_begun = _has_begun(stream, slot)
    # The open slot comes first, since searching for the slot that ended may take minutes.
    done = _tell(stream, Run((slot + SLOT).isoformat(), polled), clock())
    try:
        held = FileLock(stream.home / "locks" / f"run-{stream.name}").acquire(blocking=False)
    except Timeout:
        return replace(done, failed=_is_failing(stream), busy=True)
    with held:
        if has_begun:
            done = _settle(stream, done, slot, clock, credentials, progress)
        expired = retention.apply(stream, clock())
    return replace(done, failed=_is_failing(stream), expired=expired)


def _settle(
    stream: Stream, done: Run, slot: datetime, clock: Clock, credentials: Credentials, progress: Progress
) -> Run:
    """Collect and detect up to the slot that has ended."""
    if not work.query_sources(stream) and not Reach.of(stream, clock, credentials).within(slot, slot):
        # Its imports ended long ago, and no slot since then is missing anything.
        _take_in_imports(stream, slot, up_to_now=False)
        return replace(done, detection=detect.detect(stream, now=clock(), progress=progress))
    _take_in_imports(stream, slot, up_to_now=True)
    pulled = Collected()
    with suppress(collect.SlotFailed):  # It is on record, and the cursor must still pass it.
        pulled = collect.pull_queries(stream, slot, now=clock(), credentials=credentials, progress=progress)
    searched = collect.fetch_results(stream, slot, now=clock(), credentials=credentials, progress=progress)
    detection = detect.detect(stream, now=clock(), progress=progress)
    done = replace(done, pulled=pulled, searched=searched, detection=detection)
    return _tell(stream, done, clock()) if detection.slots else done


def _tell(stream: Stream, done: Run, now: datetime) -> Run:
    """Detect the open slot and send what alerts are due."""
    if (provisional := detect.detect_open(stream, now=now)).slots:
        done = replace(done, provisional=provisional)
    try:
        return replace(done, alerts=done.alerts + announce.announce(stream, now).events, unsent=None)
    except EventDetectError as error:
        return replace(done, unsent=str(error))


def _take_in_imports(stream: Stream, slot: datetime, *, up_to_now: bool) -> None:
    """A stream's first run starts from its first query."""
    with stream.database.read() as connection:
        known, stored = slots.requested(connection, stream.name), slots.with_queries(connection, stream.name)
    if not known and stored and stored.first < slot:
        detect.request(stream, stored.first, slot if up_to_now else min(slot, stored.last))


def _has_begun(stream: Stream, slot: datetime) -> bool:
    """False for a slot that ended before a new stream's first poll, which should not be recorded as missing."""
    with stream.database.read() as connection:
        extents = [extent(connection, stream.name) for extent in (slots.requested, slots.with_queries, slots.polled)]
    if not any(extents) and not work.query_sources(stream):
        raise EventDetectError(f"stream {stream.name} has no source of queries in the settings, and none imported")
    return any(extent and extent.first <= slot for extent in extents) or bool(work.sources_of(stream, HistorySource))


def _is_failing(stream: Stream) -> bool:
    with stream.database.read() as connection:
        health = records.health(connection, stream.name)
    listing = [source.name for source in work.query_sources(stream)]
    return bool(listing) and all(name in health and health[name].failures for name in listing)
