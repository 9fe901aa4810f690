"""Asking one source one thing. Whatever it does, the outcome is an `Answer` that holds no secret."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Generic, TypeVar

import sqlalchemy as sa

from eventdetect.collection.records import GAVE_ITEMS
from eventdetect.errors import EventDetectError
from eventdetect.queries import query_key
from eventdetect.sources import Context, Document, Found, LiveSource, SearchSource, Source, SourceError, cleaning
from eventdetect.sources.base import Paused
from eventdetect.sources.credentials import Credentials, variable
from eventdetect.store import click_files
from eventdetect.store.rate_limits import RateLimits
from eventdetect.workspace import Stream

S = TypeVar("S", bound=Source, covariant=True)
Clock = Callable[[], datetime]

MESSAGE_CHARACTERS = 300
BODY_CHARACTERS = 100_000


def clock_from(now: datetime | None) -> Clock:
    """The real clock, or one that runs on from `now`."""
    if now is None:
        return lambda: datetime.now(UTC)
    started = time.monotonic()
    return lambda: now + timedelta(seconds=time.monotonic() - started)


@dataclass(frozen=True)
class Answer:
    status: str
    message: str | None = None
    found: Found = field(default_factory=Found)


class Asker(Generic[S]):
    def __init__(self, stream: Stream, source: S, credentials: Credentials, clock: Clock) -> None:
        from eventdetect.sources.http import Client  # Slow to import, and a stream may have nothing to ask.

        self.stream, self.source, self.clock = stream, source, clock
        # Looked up here and not in a worker thread, where Airflow could not do it.
        self._secret = credentials(source.credentials) if source.credentials else None
        with stream.database.read() as connection:
            months = click_files.by_month(connection, stream.name) if source.private else {}
        files = {month: [stream.home / path for path in paths] for month, paths in months.items()}
        client = Client(source, RateLimits(stream.database, clock), self._secret)
        self.context = Context(client, stream.settings, clock, files)

    def ask(self, question: Callable[[Context], Found | None]) -> Answer:
        try:
            if (name := self.source.credentials) and not self._secret:
                raise SourceError(f"no credentials: set {variable(name)}, or the Airflow Connection {name}")
            found = cleaning.clean(question(self.context) or Found())
            status, found = ("partial", replace(found, note=found.flaw)) if found.flaw else ("ok", found)
        except SourceError as error:
            can_wait = isinstance(error, Paused) and isinstance(self.source, SearchSource)
            status, found = "skipped" if can_wait else error.status, Found(note=str(error), body=error.body)
        except (sa.exc.SQLAlchemyError, EventDetectError):
            raise  # A fault of the database or the settings must not count against the source.
        except Exception as error:
            detail = "" if self.source.private else f": {error}"
            status, found = "failed", Found(note=f"crashed with {type(error).__name__}{detail}")
        redact = self.context.client.redact
        message = found.note and cleaning.one_line(redact(found.note))[:MESSAGE_CHARACTERS]
        body = found.body and redact(found.body)[:BODY_CHARACTERS].replace("\0", "\ufffd")
        return Answer(status, message, replace(found, flaw=None, note=None, body=body))


def poll(asker: Asker[LiveSource]) -> Answer:
    answer = asker.ask(asker.source.poll)
    if answer.status in GAVE_ITEMS and asker.source.gives == "queries" and not answer.found.queries:
        return Answer("failed", answer.message or "listed no queries")  # People never stop searching.
    return answer


def search(asker: Asker[SearchSource], query: str, end: datetime) -> Answer:
    """Engines stray outside the period and out of order, so both are put right here."""
    start, size = end - timedelta(hours=asker.source.window_hours), asker.stream.settings.news.profile_size
    answer = asker.ask(lambda context: asker.source.search(context, query, start, end))
    within = [item for item in answer.found.documents if item.published_at and start <= item.published_at < end]
    within.sort(key=lambda item: (item.published_at, item.url), reverse=True)
    hits = [item._replace(query=query) for item in _newest(within, size)]
    capped = answer.found.capped or len(hits) < len(within)
    return replace(answer, found=replace(answer.found, documents=hits, capped=capped))


def _newest(documents: list[Document], size: int) -> list[Document]:
    """The first `size`, and more until there are that many titles: copies of a wire story must not crowd out others."""
    titles: set[str] = set()
    kept = []
    for position, document in enumerate(documents):
        title = query_key(document.title)
        if position < size or (len(titles) < size and title not in titles):
            titles.add(title)
            kept.append(document)
    return kept
