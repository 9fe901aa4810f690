"""Working through what is left to ask, every source beside the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import TypeVar

from eventdetect.jobs.collection import work
from eventdetect.jobs.collection.asking import Answer, Asker, Clock
from eventdetect.progress import Progress, silent
from eventdetect.sources import HistorySource, SearchSource, threads
from eventdetect.sources.credentials import Credentials
from eventdetect.workspace import Stream

T = TypeVar("T")

PATIENCE = 5  # Failures in a row after which a source is left alone until the next job.


@dataclass
class Tally:
    """How one source did in one job."""

    source: str
    answered: int = 0
    failed: int = 0
    skipped: int = 0
    queries: int = 0
    documents: int = 0
    error: str | None = None  # The latest.

    def add(self, answer: Answer) -> None:
        self.answered += answer.status in work.ANSWERED
        self.queries += len(answer.found.queries)
        self.documents += len(answer.found.documents)
        if answer.status == "failed":
            self.failed, self.error = self.failed + 1, answer.message


@dataclass(frozen=True)
class Fetcher:
    stream: Stream
    period: work.Period
    credentials: Credentials
    clock: Clock
    progress: Progress = silent
    stop_at: datetime | None = None

    def queries(self, redo: bool = False) -> list[Tally]:
        """`redo` asks the user's own log again, as files may have arrived late."""
        jobs = []
        for source in work.sources_of(self.stream, HistorySource):
            with self.stream.database.read() as connection:
                slots = work.unlisted(connection, self.stream, source, self.period, redo and source.private)
            if slots:
                jobs.append(partial(self._pull, self._asker(source), source, slots))
        return threads.each(lambda job: job(), jobs)

    def results(self, only: str | None = None) -> list[Tally]:
        jobs = []
        for source in work.sources_of(self.stream, SearchSource):
            if only in (None, source.name):
                with self.stream.database.read() as connection:
                    searches = work.unsearched(connection, self.stream, source, self.period, self.clock())
                if searches != work.Searches():
                    jobs.append(partial(self._search, self._asker(source), source, searches))
        return threads.each(lambda job: job(), jobs)

    def _asker(self, source: HistorySource | SearchSource) -> Asker:
        return Asker(self.stream, source, self.credentials, self.clock)

    def _pull(self, asker: Asker, source: HistorySource, slots: list[datetime]) -> Tally:
        # Newest first: the cursor is waiting for it, and a source that has lost its oldest days still gives the rest.
        return self._work_through(source.name, slots[::-1], partial(asker.pull, source))[0]

    def _search(self, asker: Asker, source: SearchSource, searches: work.Searches) -> Tally:
        asker.skip(searches.over_budget, f"over the budget of {source.max_searches} a slot (max_searches)")
        asker.skip(searches.too_old, f"more than {source.history_days} days ago (history_days)")
        tally, left, why = self._work_through(source.name, searches.to_send, lambda item: asker.search(source, *item))
        asker.skip(left, why)
        return tally

    def _work_through(
        self, name: str, items: Sequence[T], ask: Callable[[T], Answer]
    ) -> tuple[Tally, Sequence[T], str]:
        """Also returns the items that were not reached, and why."""
        tally, in_a_row = Tally(name), 0
        for done, item in enumerate(items):
            if in_a_row >= PATIENCE or (self.stop_at and self.clock() >= self.stop_at):
                tally.skipped = len(items) - done
                tally.error = tally.error if in_a_row >= PATIENCE else "ran out of time"
                return tally, items[done:], tally.error or ""
            self.progress(f"Asking {name}", done, len(items))
            answer = ask(item)
            tally.add(answer)
            in_a_row = in_a_row + 1 if answer.status == "failed" else 0
        return tally, (), ""
