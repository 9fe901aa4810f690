"""Trying each source once, and storing nothing."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from eventdetect.collection import asking, records, work
from eventdetect.collection.asking import Asker, clock_from
from eventdetect.slots import SLOT, between, last_ended
from eventdetect.sources import Context, Found, HistorySource, LiveSource, Source, threads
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
    clock = clock_from(now)
    askers = [Asker(stream, source, credentials, clock) for source in work.sources_of(stream, Source)]
    return threads.run_all(partial(_check, asker, query) for asker in askers)


def _check(asker: Asker[Any], query: str) -> Check:
    source, now = asker.source, asker.clock()
    if isinstance(source, LiveSource):
        answer = asking.poll(asker)
    elif isinstance(source, HistorySource):
        answer = asker.ask(lambda context: source.queries(context, _sure_slot(source, context, now)))
    elif (answer := asker.ask(source.check)).status == "ok":
        answer = asking.search(asker, query, now.replace(microsecond=0))
    result = answer.message or answer.status
    if answer.status in records.GAVE_ITEMS:
        result = _describe(source, answer.found) + (f", but {result}" if answer.status == "partial" else "")
    return Check(source.name, answer.status in ("ok", "waiting"), (asker.clock() - now).total_seconds(), result)


def _sure_slot(source: HistorySource, context: Context, now: datetime) -> datetime:
    """A slot that the source should have by now, so that an empty answer means a fault."""
    if extent := source.extent(context):
        return extent[1]
    last = last_ended(now - timedelta(days=2)) - SLOT
    return max(filter(source.is_due, between(last - timedelta(days=31), last)), default=last)


def _describe(source: Source, found: Found) -> str:
    counts = [count(len(found.queries), "query")] if source.gives == "queries" else []
    counts += [count(len(found.documents), "document")] if found.documents or not counts else []
    examples = [query.text for query in found.queries] + [document.title for document in found.documents]
    return " and ".join(counts) + (f', such as "{examples[0][:60]}"' if examples else "")
