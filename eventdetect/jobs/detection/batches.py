"""Running the online detector over stored inputs, a batch of slots at a time. One live slot is a batch of one."""

import re
from collections import defaultdict
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from eventdetect import text
from eventdetect.online.chart import Chart, Sighting
from eventdetect.online.detector import Batch
from eventdetect.online.index import Index, analyse
from eventdetect.slots import PER_DAY
from eventdetect.store import detector_inputs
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
        self._analysed: list[pa.Table] = []
        self._unread = 0

    def read(self, connection: sa.Connection, slots: range) -> Batch | None:
        """None if no query was seen in these slots."""
        name, settings = self._stream.name, self._stream.settings
        seen = range(slots.start - settings.news.lookback_days * PER_DAY + 1, slots.stop)
        rows = detector_inputs.queries(connection, name, seen)
        keys = {query: text.query_key(query) for query in {query for _, query, _ in rows}}
        pattern = settings.ignored_pattern()
        ignored = {key for key in keys.values() if pattern and re.fullmatch(pattern, key)}
        chart = Chart(Sighting(slot, keys[q], q, rank) for slot, q, rank in rows if keys[q] not in ignored)
        if not any(slot in chart.by_slot for slot in slots):
            return None
        hits = defaultdict(list)
        for slot, query, document in detector_inputs.hits(connection, name, seen):
            hits[text.query_key(query)].append((slot, document))
        return Batch(name, slots, chart, hits, self._index(connection, seen), self._analyser)

    def _index(self, connection: sa.Connection, seen: range) -> Index:
        self._analysed = [part for part in self._analysed if (pc.max(part["slot"]).as_py() or 0) >= seen.start]
        for unread in split(range(max(self._unread, seen.start), seen.stop)):
            documents = detector_inputs.documents(connection, self._stream.name, unread)
            self._analysed.append(analyse(documents, self._analyser))
        self._unread = seen.stop
        return Index(pa.concat_tables(self._analysed), self._analyser, self._stream.settings.own_domains)
