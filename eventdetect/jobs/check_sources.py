"""Trying each source once, and storing nothing."""

import time
from dataclasses import dataclass
from datetime import datetime, timedelta

from eventdetect.jobs.collection import work
from eventdetect.jobs.collection.asking import Answer, Asker, clock_from
from eventdetect.slots import SLOT, between, last_ended
from eventdetect.sources import Context, Found, HistorySource, LiveSource, SearchSource, Source, threads
from eventdetect.sources.credentials import Credentials, from_environment
from eventdetect.wording import count
from eventdetect.workspace import Stream


@dataclass(frozen=True)
class Check:
    source: str
    works: bool
    seconds: float
    result: str


def check_sources(
    stream: Stream, query: str, *, now: datetime | None = None, credentials: Credentials = from_environment
) -> list[Check]:
    """`query` is what search sources are asked."""

    def check(asker: Asker) -> Check:
        started = time.monotonic()
        answer = _try(asker, query)
        works = answer.status in ("ok", "waiting")
        result = _describe(asker.source, answer.found) if answer.status == "ok" else answer.message
        return Check(answer.source, works, time.monotonic() - started, result or answer.status)

    clock = clock_from(now)
    return threads.each(
        check, [Asker(stream, source, credentials, clock) for source in work.sources_of(stream, Source)]
    )


def _try(asker: Asker, query: str) -> Answer:
    source, now = asker.source, asker.clock()
    if isinstance(source, LiveSource):
        return asker.ask_live(source)
    if isinstance(source, HistorySource):
        return asker.ask(lambda context: source.queries(context, _sure_slot(source, context, now)))
    assert isinstance(source, SearchSource)
    checked = asker.ask(lambda context: source.check(context) or Found())  # type: ignore[func-returns-value]
    return asker.ask_search(source, query, now.replace(microsecond=0)) if checked.status == "ok" else checked


def _sure_slot(source: HistorySource, context: Context, now: datetime) -> datetime:
    """One that it has no excuse for lacking."""
    if extent := source.extent(context):
        return extent[1]
    last = last_ended(now - timedelta(days=2)) - SLOT
    return max(filter(source.is_due, between(last - timedelta(days=31), last)), default=last)


def _describe(source: Source, found: Found) -> str:
    counts = [count(len(found.queries), "query")] if source.gives == "queries" else []
    counts += [count(len(found.documents), "document")] if found.documents or not counts else []
    examples = [query.text for query in found.queries] + [document.title for document in found.documents]
    return " and ".join(counts) + (f', such as "{examples[0][:60]}"' if examples else "")
