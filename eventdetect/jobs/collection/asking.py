"""Asking one source one thing, and storing what came of it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import sqlalchemy as sa

from eventdetect.errors import EventDetectError
from eventdetect.slots import slot_of
from eventdetect.sources import cleaning
from eventdetect.sources.base import (
    Context,
    Document,
    Found,
    HistorySource,
    LiveSource,
    NotYet,
    Rejected,
    SearchSource,
    Source,
    SourceError,
)
from eventdetect.sources.credentials import Credentials, variable
from eventdetect.store import click_files, collection, inputs
from eventdetect.store.rate_limits import RateLimits
from eventdetect.store.tables.collection import polls
from eventdetect.store.upsert import upsert
from eventdetect.text import query_key
from eventdetect.workspace import Stream

MESSAGE_CHARACTERS = 300
BODY_CHARACTERS = 100_000
SECOND = timedelta(seconds=1)

Clock = Callable[[], datetime]


def clock_from(now: datetime | None) -> Clock:
    """The real clock, or one that runs on from `now`."""
    if now is None:
        return lambda: datetime.now(UTC)
    started = time.monotonic()
    return lambda: now + timedelta(seconds=time.monotonic() - started)


@dataclass(frozen=True)
class Answer:
    source: str
    status: str
    found: Found
    message: str | None = None


class Asker:
    """Whatever the source does, the outcome is an `Answer` that holds no secret."""

    def __init__(self, stream: Stream, source: Source, credentials: Credentials, clock: Clock) -> None:
        from eventdetect.sources.http import Client  # Slow to import, and a stream may have nothing to ask.

        self.stream, self.source, self.clock = stream, source, clock
        # Looked up here and not in a worker thread, where Airflow could not do it.
        self._secret = credentials(source.credentials) if source.credentials else None
        with stream.database.read() as connection:
            months = click_files.by_month(connection, stream.name) if source.private else {}
        files = {month: [stream.home / path for path in paths] for month, paths in months.items()}
        client = Client(source, RateLimits(stream.database), self._secret)
        self.context = Context(client, stream.settings, clock, files)

    def ask(self, question: Callable[[Context], Found]) -> Answer:
        """Nothing is stored."""
        try:
            if (name := self.source.credentials) and not self._secret:
                raise SourceError(f"no credentials: set {variable(name)}, or the Airflow Connection {name}")
            status, found = "ok", cleaning.clean(question(self.context))
        except SourceError as error:
            status = "rejected" if isinstance(error, Rejected) else "waiting" if isinstance(error, NotYet) else "failed"
            found = Found(note=str(error), body=error.body)
        except (sa.exc.SQLAlchemyError, EventDetectError):
            raise  # Ours, not the source's.
        except Exception as error:
            detail = "" if self.source.private else f": {error}"
            status, found = "failed", Found(note=f"crashed with {type(error).__name__}{detail}")
        redact = self.context.client.redact
        message = found.note and cleaning.one_line(redact(found.note))[:MESSAGE_CHARACTERS]
        body = found.body and redact(found.body)[:BODY_CHARACTERS].replace("\0", "\ufffd")
        return Answer(self.source.name, status, replace(found, note=None, body=body), message)

    def ask_live(self, source: LiveSource) -> Answer:
        answer = self.ask(source.poll)
        if answer.status == "ok" and source.gives == "queries" and not answer.found.queries:
            return Answer(source.name, "failed", Found(), "listed no queries")  # People never stop searching.
        return answer

    def ask_search(self, source: SearchSource, query: str, end: datetime) -> Answer:
        """Engines stray outside the period and out of order, so both are put right here."""
        start = end - timedelta(hours=source.window_hours)
        answer = self.ask(lambda context: source.search(context, query, start, end))
        dated = [(item.published_at, item.url, item) for item in answer.found.documents if item.published_at]
        newest = sorted((row for row in dated if start <= row[0] < end), key=lambda row: row[:2], reverse=True)
        size = self.stream.settings.news.profile_size
        documents = [row[2]._replace(query=query) for row in newest[:size]]
        capped = answer.found.capped or len(newest) > size
        return replace(answer, found=replace(answer.found, documents=documents, capped=capped))

    def poll(self, source: LiveSource) -> Answer:
        answer = self.ask_live(source)
        at = self.clock()  # Read after the reply, which may have come in the next slot.
        self._store_poll(answer, slot_of(at), at)
        return answer

    def pull(self, source: HistorySource, slot: datetime) -> Answer:
        answer = self.ask(lambda context: source.queries(context, slot))
        self._store_poll(answer, slot, slot - SECOND)
        return answer

    def search(self, source: SearchSource, slot: datetime, query: str) -> Answer:
        answer = self.ask_search(source, query, slot)
        with self.stream.database.write(inputs.lock(self.stream.name)) as connection:
            self._store(connection, answer, slot)
            collection.add_searches(connection, [self._search_row(answer, slot, query)])
        return answer

    def skip(self, wanted: Sequence[tuple[datetime, str]], why: str) -> None:
        answer = Answer(self.source.name, "skipped", Found(), why)
        if wanted:
            with self.stream.database.write(inputs.lock(self.stream.name)) as connection:
                rows = [self._search_row(answer, slot, query) for slot, query in wanted]
                collection.add_searches(connection, rows)

    def _store_poll(self, answer: Answer, slot: datetime, observed_at: datetime) -> None:
        name, found = self.stream.name, answer.found
        listed = [(observed_at.replace(microsecond=0), *query) for query in found.queries]
        with self.stream.database.write(inputs.lock(name)) as connection:
            if listed:
                inputs.add_queries(connection, name, answer.source, _table(listed, inputs.QUERIES))
            self._store(connection, answer, slot)
            polled_at = observed_at
            if isinstance(self.source, HistorySource):
                collection.forget_polls(connection, name, answer.source, slot)
                polled_at = self.clock()
            items = len(found.queries or found.documents)
            upsert(connection, polls, [self._row(answer, slot, items) | {"polled_at": polled_at}])

    def _store(self, connection: sa.Connection, answer: Answer, slot: datetime) -> None:
        """The documents, and what the answer says of the source's health."""
        name, documents = self.stream.name, answer.found.documents
        if hits := [document for document in documents if document.query]:
            inputs.add_hits(connection, name, answer.source, slot, _table(hits, _HITS))
        if others := [document for document in documents if not document.query]:
            inputs.add_documents(connection, name, _table(others, _HITS), collected_for=slot)
        collection.note_health(
            connection,
            name,
            answer.source,
            self.clock(),
            answer.status,
            gives=self.source.gives,
            message=answer.message if answer.status in ("failed", "waiting") else None,
            validators=self.context.client.validators if answer.status == "ok" else {},
        )

    def _search_row(self, answer: Answer, slot: datetime, query: str) -> dict[str, object]:
        found = answer.found
        details = {"query": query_key(query), "searched_at": self.clock(), "capped": found.capped, "body": found.body}
        return self._row(answer, slot, len(found.documents)) | details

    def _row(self, answer: Answer, slot: datetime, items: int) -> dict[str, object]:
        return {
            "stream": self.stream.name,
            "slot": slot,
            "source": answer.source,
            "status": answer.status,
            "items": items if answer.status == "ok" else None,
            "message": answer.message,
        }


_HITS = pa.schema((name, inputs.TIME if name == "published_at" else pa.string()) for name in Document._fields)


def _table(rows: Sequence[Sequence[object]], schema: pa.Schema) -> pa.Table:
    return pa.table([list(column) for column in zip(*rows, strict=True)], schema=schema)
