"""Working through what is left to ask, every source beside the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from typing import TypeVar

from eventdetect.collection import recording, work
from eventdetect.collection.asking import Answer, Asker, Clock
from eventdetect.collection.records import ANSWERED, FAILED
from eventdetect.progress import Progress, silent
from eventdetect.sources import HistorySource, SearchSource, threads
from eventdetect.sources.credentials import Credentials
from eventdetect.workspace import Stream

T = TypeVar("T")

FAILURES_IN_A_ROW = 5  # After these, a source is left alone until the next job.
OPTIONAL_TIME_LIMIT = timedelta(minutes=5)  # On a schedule, detection waits no longer for an optional source.


@dataclass
class Tally:
    """How one source did in one job."""

    source: str
    asked: int = 0
    answered: int = 0
    missed: int = 0
    queries: int = 0
    documents: int = 0
    error: str | None = None  # The latest.

    def add(self, answer: Answer) -> "Tally":
        self.asked += 1
        self.answered += answer.status in ANSWERED
        self.queries += len(answer.found.queries)
        self.documents += len(answer.found.documents)
        self.missed += answer.status in FAILED
        if answer.status in (*FAILED, "partial"):
            self.error = answer.message
        return self


@dataclass(frozen=True)
class Fetcher:
    stream: Stream
    period: work.Period
    credentials: Credentials
    clock: Clock
    progress: Progress = silent
    stop_at: datetime | None = None

    def queries(self, redo: bool = False) -> list[Tally]:
        jobs = []
        for source in work.sources_of(self.stream, HistorySource):
            with self.stream.database.read() as connection:
                slots = work.unlisted(connection, self.stream, source, self.period, redo)
            if slots:
                pull = partial(recording.pull, Asker(self.stream, source, self.credentials, self.clock))
                # Newest first: the cursor is waiting for it, and a source may have lost its oldest days.
                jobs.append(partial(self._work_through, source.name, slots[::-1], pull))
        return threads.run_all(jobs)

    def results(self) -> list[Tally]:
        jobs = []
        for source in work.sources_of(self.stream, SearchSource):
            with self.stream.database.read() as connection:
                searches = work.unsearched(connection, self.stream, source, self.period, self.clock())
            if searches != work.Searches():
                asker = Asker(self.stream, source, self.credentials, self.clock)
                fetcher = self
                if source.optional and self.stop_at:
                    fetcher = replace(self, stop_at=min(self.stop_at, self.clock() + OPTIONAL_TIME_LIMIT))
                jobs.append(partial(fetcher._search, asker, searches))
        return threads.run_all(jobs)

    def _search(self, asker: Asker[SearchSource], searches: work.Searches) -> Tally:
        source = asker.source
        recording.skip(asker, searches.over_budget, f"over the budget of {source.max_searches} a slot: max_searches")
        recording.skip(asker, searches.too_old, f"its history starts on {source.earliest(self.clock()):%Y-%m-%d}")
        tally = self._work_through(source.name, searches.to_send, lambda search: recording.search(asker, *search))
        recording.skip(asker, searches.to_send[tally.asked :], tally.error)
        return tally

    def _work_through(self, name: str, items: Sequence[T], ask: Callable[[T], Answer]) -> Tally:
        tally, in_a_row = Tally(name), 0
        for item in items:
            if self.stop_at and self.clock() >= self.stop_at:
                tally.error = "ran out of time"
                break
            self.progress(f"Asking {name}", tally.asked, len(items))
            answer = ask(item)
            if answer.status == "skipped":  # Its host is being left alone.
                tally.error = tally.error or answer.message
                break
            tally.add(answer)
            in_a_row = in_a_row + 1 if answer.status == "failed" else 0
            if in_a_row == FAILURES_IN_A_ROW:
                break
        tally.missed += len(items) - tally.asked
        return tally
