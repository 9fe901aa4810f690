"""From a batch's stored rows to its judged profiles. No event is needed for that, so another process can do it."""

import os
import pickle
import re
import subprocess
import sys
import weakref
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from eventdetect import text
from eventdetect.errors import EventDetectError
from eventdetect.garbage import seldom_collected
from eventdetect.news.online import detector
from eventdetect.news.online.chart import Chart, Sighting
from eventdetect.news.online.detector import Batch, Judged
from eventdetect.news.online.index import Analysed, Index, analyse
from eventdetect.news.online.rules import Rules
from eventdetect.queries import query_key
from eventdetect.settings.stream import StreamSettings

QueryRow = tuple[int, str, int | None, int | None, int]  # Slot, query, rank, volume, and seconds since 1970.
HitRow = tuple[int, str, int, bool]  # Slot, query, document, and whether it came attached to the query.


@dataclass(frozen=True)
class Rows:
    slots: range
    seen: range  # Those slots, and the ones that they look back on.
    queries: Sequence[QueryRow]
    hits: Sequence[HitRow]
    documents: list[pa.Table]  # Only those that no earlier batch brought.


class Profiler:
    """Takes batches in order. It keeps the analysed documents that the next batch looks back on."""

    def __init__(self, stream: str, settings: StreamSettings, rules: Rules) -> None:
        self._stream, self._settings, self._rules = stream, settings, rules
        self._analysed: list[Analysed] = []

    def batch(self, rows: Rows) -> Batch:
        analyser = text.analyser(self._settings.language)
        hits = [(slot, query_key(query), document, is_attached) for slot, query, document, is_attached in rows.hits]
        self._analysed = [
            part for part in self._analysed if (pc.max(part.documents["slot"]).as_py() or 0) >= rows.seen.start
        ]
        while rows.documents:
            self._analysed.append(analyse(rows.documents.pop(0), analyser))
        index = Index(self._analysed, analyser)
        return Batch(self._stream, rows.slots, self._chart(rows.queries), hits, index, analyser, self._rules)

    def judged(self, rows: Rows) -> Judged:
        return detector.judge(self.batch(rows))

    def _chart(self, rows: Sequence[QueryRow]) -> Chart:
        keys = {query: query_key(query) for query in {query for _, query, *_ in rows}}
        pattern = self._settings.ignored_pattern()
        ignored = {key for key in keys.values() if pattern and re.fullmatch(pattern, key)}
        return Chart(
            Sighting(slot, keys[query], query, rank, volume, seconds / 3600)
            for slot, query, rank, volume, seconds in rows
            if keys[query] not in ignored
        )


class ProfilerProcess:
    """A profiler on another core. It is no `multiprocessing` child, which a Celery worker may not have."""

    def __init__(self, profiler: Profiler) -> None:
        self._unsent = [profiler]
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is for the parent. This one ends when its pipes close.
        )
        weakref.finalize(self, _stop, self._process)

    def judged(self, rows: Rows) -> Judged:
        assert self._process.stdin and self._process.stdout
        try:
            for message in *self._unsent, rows:
                pickle.dump(message, self._process.stdin)
            self._unsent.clear()
            self._process.stdin.flush()
            return msgspec.msgpack.decode(pickle.load(self._process.stdout), type=Judged)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise EventDetectError("the process that reads documents ended early: is there enough memory?") from None


def _stop(process: "subprocess.Popen[bytes]") -> None:
    process.kill()
    with suppress(OSError, ValueError):
        process.communicate()


@seldom_collected()
def _serve() -> None:
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):
        profiler = pickle.load(sys.stdin.buffer)
        while True:
            judged = profiler.judged(pickle.load(sys.stdin.buffer))
            pickle.dump(msgspec.msgpack.encode(judged), sys.stdout.buffer)
            sys.stdout.buffer.flush()
    os._exit(0)  # An ordinary exit would try to flush the broken pipe again.


if __name__ == "__main__":
    _serve()
