"""Reading stored inputs for the online detector, a batch of slots at a time. One live slot is a batch of one."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import sqlalchemy as sa

from eventdetect.news import detector_inputs
from eventdetect.news.online import rules
from eventdetect.news.online.detector import Batch, Judged
from eventdetect.news.profiling import Profiler, ProfilerProcess, Rows
from eventdetect.progress import Progress, silent
from eventdetect.slots import PER_DAY
from eventdetect.workspace import Stream

BATCH_SLOTS = 14 * PER_DAY
WORTH_A_PROCESS = 3 * BATCH_SLOTS  # Starting one takes most of a second.


def split(slots: range) -> Iterator[range]:
    """Batches end at fixed slots, so their checkpoints do not depend on where a run began."""
    start = slots.start
    while start < slots.stop:
        stop = min(start + -start % BATCH_SLOTS + 1, slots.stop)
        yield range(start, stop)
        start = stop


class BatchReader:
    """Reads batches in order, each document once."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self.rules = rules.of(stream.settings.news, stream.home)
        self._profiler = Profiler(stream.name, stream.settings, self.rules)
        self._process: ProfilerProcess | None = None
        self._unread = 0
        self._thread = ThreadPoolExecutor(1)
        self._started: dict[range, Future[Judged] | None] = {}

    def judged(self, connection: sa.Connection, slots: range, goal: int = 0) -> Judged:
        """While the caller assigns these profiles to events, those of the next batch up to `goal` are judged."""
        if not self._unread and not self._process and goal - slots.start >= WORTH_A_PROCESS:
            self._process = ProfilerProcess(self._profiler)
        coming = self._started[slots] if slots in self._started else self._start(connection, slots)
        following = next(split(range(slots.stop, goal + 1)), None)
        self._started = {following: self._start(connection, following)} if following else {}
        return coming.result() if coming else []

    def read(self, connection: sa.Connection, slots: range) -> Batch | None:
        """For work on the profiles themselves. None if no query was seen in these slots."""
        rows = self._rows(connection, slots)
        return self._profiler.batch(rows) if rows else None

    def _start(self, connection: sa.Connection, slots: range) -> Future[Judged] | None:
        rows = self._rows(connection, slots)
        return self._thread.submit((self._process or self._profiler).judged, rows) if rows else None

    def _rows(self, connection: sa.Connection, slots: range) -> Rows | None:
        name = self._stream.name
        seen = range(slots.start - self._stream.settings.news.lookback_days * PER_DAY + 1, slots.stop)
        queries = detector_inputs.queries(connection, name, seen)
        if not queries or queries[-1][0] < slots.start:
            return None
        unread = split(range(max(self._unread, seen.start), seen.stop))
        documents = [detector_inputs.documents(connection, name, part) for part in unread]
        self._unread = seen.stop
        return Rows(slots, seen, queries, detector_inputs.hits(connection, name, seen), documents)


def each(stream: Stream, period: range, progress: Progress = silent) -> Iterator[Batch]:
    """A period's batches from one snapshot, for work that stores nothing."""
    reader = BatchReader(stream)
    with stream.database.read() as connection:
        for part in split(period):
            progress("Detecting", part.start - period.start, len(period))
            if batch := reader.read(connection, part):
                yield batch
