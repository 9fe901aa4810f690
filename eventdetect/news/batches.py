"""Running the online detector over stored inputs, a batch of slots at a time. One live slot is a batch of one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from eventdetect import text
from eventdetect.news import detector_inputs
from eventdetect.news.online import rules
from eventdetect.news.online.chart import Chart, Sighting
from eventdetect.news.online.detector import Batch
from eventdetect.news.online.index import Index, analyse
from eventdetect.progress import Progress, silent
from eventdetect.queries import query_key
from eventdetect.slots import PER_DAY
from eventdetect.workspace import Stream

BATCH_SLOTS = 14 * PER_DAY


def split(slots: range) -> Iterator[range]:
    """Batches end at fixed slots, so their checkpoints do not depend on where a run began."""
    start = slots.start
    while start < slots.stop:
        stop = min(start + -start % BATCH_SLOTS + 1, slots.stop)
        yield range(start, stop)
        start = stop


class BatchReader:
    """Reads batches in order. It keeps the analysed documents that the next batch looks back on."""

    def __init__(self, stream: Stream) -> None:
        self._stream = stream
        self._analyser = text.analyser(stream.settings.language)
        self._rules = rules.of(stream.settings.news, stream.home)
        self._analysed: list[pa.Table] = []
        self._unread = 0
        self._thread = ThreadPoolExecutor(1)
        self._started: dict[range, Future[Batch] | None] = {}

    def read(self, connection: sa.Connection, slots: range, goal: int = 0) -> Batch | None:
        """None if no query was seen in these slots. The next batch up to `goal` is indexed in another thread."""
        coming = self._started[slots] if slots in self._started else self._start(connection, slots)
        following = next(split(range(slots.stop, goal + 1)), None)
        self._started = {following: self._start(connection, following)} if following else {}
        return coming.result() if coming else None

    def _start(self, connection: sa.Connection, slots: range) -> Future[Batch] | None:
        name, settings = self._stream.name, self._stream.settings
        seen = range(slots.start - settings.news.lookback_days * PER_DAY + 1, slots.stop)
        chart = self._chart(detector_inputs.queries(connection, name, seen))
        if not any(slot in chart.by_slot for slot in slots):
            return None
        hits = defaultdict(list)
        for slot, query, document, is_attached in detector_inputs.hits(connection, name, seen):
            hits[query_key(query)].append((slot, document, is_attached))
        unread = split(range(max(self._unread, seen.start), seen.stop))
        documents = [detector_inputs.documents(connection, name, part) for part in unread]
        self._unread = seen.stop
        return self._thread.submit(
            lambda: Batch(name, slots, chart, hits, self._index(documents, seen), self._analyser, self._rules)
        )

    def _chart(self, rows: Sequence[detector_inputs.QueryRow]) -> Chart:
        keys = {query: query_key(query) for query in {query for _, query, *_ in rows}}
        pattern = self._stream.settings.ignored_pattern()
        ignored = {key for key in keys.values() if pattern and re.fullmatch(pattern, key)}
        return Chart(
            Sighting(slot, keys[query], query, rank, volume, seconds / 3600)
            for slot, query, rank, volume, seconds in rows
            if keys[query] not in ignored
        )

    def _index(self, documents: list[pa.Table], seen: range) -> Index:
        self._analysed = [part for part in self._analysed if (pc.max(part["slot"]).as_py() or 0) >= seen.start]
        while documents:
            self._analysed.append(analyse(documents.pop(0), self._analyser))
        return Index(pa.concat_tables(self._analysed), self._analyser)


def each(stream: Stream, period: range, progress: Progress = silent) -> Iterator[Batch]:
    """A period's batches from one snapshot, for work that stores nothing."""
    reader = BatchReader(stream)
    with stream.database.read() as connection:
        for part in split(period):
            progress("Detecting", part.start - period.start, len(period))
            if batch := reader.read(connection, part, period[-1]):
                yield batch
