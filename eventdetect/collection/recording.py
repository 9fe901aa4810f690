"""Storing each answer as it comes, in one transaction with the record of having asked."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta

import pyarrow as pa
import sqlalchemy as sa

from eventdetect.collection import asking, inputs, records
from eventdetect.collection.asking import Answer, Asker
from eventdetect.queries import query_key
from eventdetect.slots import slot_of
from eventdetect.sources import Document, HistorySource, LiveSource, SearchSource, Source
from eventdetect.store.tables.collection import polls
from eventdetect.store.upsert import upsert

_DOCUMENTS = pa.schema((name, inputs.TIME if name == "published_at" else pa.string()) for name in Document._fields)


def poll(asker: Asker[LiveSource]) -> Answer:
    with asker.stream.database.read() as connection:
        health = records.health(connection, asker.stream.name).get(asker.source.name)
    asker.context.client.validators = health.validators if health else {}
    answer = asking.poll(asker)
    at = asker.clock()  # Read after the reply, which may have come in the next slot.
    with _stored(asker, answer, at) as connection:
        upsert(connection, polls, [_row(asker, answer, slot_of(at)) | {"polled_at": at}])
    return answer


def pull(asker: Asker[HistorySource], slot: datetime) -> Answer:
    answer = asker.ask(lambda context: asker.source.queries(context, slot))
    with _stored(asker, answer, _just_before(slot)) as connection:
        records.forget_polls(connection, asker.stream.name, asker.source.name, slot)
        upsert(connection, polls, [_row(asker, answer, slot) | {"polled_at": asker.clock()}])
    return answer


def search(asker: Asker[SearchSource], slot: datetime, query: str) -> Answer:
    answer = asking.search(asker, query, slot)
    with _stored(asker, answer, _just_before(slot)) as connection:
        records.add_searches(connection, [_search_row(asker, answer, slot, query)])
    return answer


def skip(asker: Asker[SearchSource], searches: Sequence[tuple[datetime, str]], why: str | None) -> None:
    if rows := [_search_row(asker, Answer("skipped", why), *search) for search in searches]:
        with asker.stream.database.write(inputs.lock(asker.stream.name)) as connection:
            records.add_searches(connection, rows)


@contextmanager
def _stored(asker: Asker[Source], answer: Answer, observed_at: datetime) -> Iterator[sa.Connection]:
    """Store what was found, and what that says of the source's health."""
    stream, source, found, slot = asker.stream.name, asker.source.name, answer.found, slot_of(observed_at)
    with asker.stream.database.write(inputs.lock(stream)) as connection:
        if listed := [(observed_at.replace(microsecond=0), *query) for query in found.queries]:
            inputs.add_queries(connection, stream, source, _table(listed, inputs.QUERIES))
        if hits := [document for document in found.documents if document.query]:
            inputs.add_hits(connection, stream, source, slot, _table(hits, _DOCUMENTS))
        if others := [document for document in found.documents if not document.query]:
            inputs.add_documents(connection, stream, _table(others, _DOCUMENTS), collected_for=slot)
        records.note_health(
            connection,
            stream,
            source,
            asker.clock(),
            answer.status,
            gives=asker.source.gives,
            message=None if answer.status in records.ANSWERED else answer.message,
            validators=asker.context.client.validators if answer.status == "ok" else {},
        )
        yield connection


def _row(asker: Asker[Source], answer: Answer, slot: datetime) -> dict[str, object]:
    return {
        "stream": asker.stream.name,
        "slot": slot,
        "source": asker.source.name,
        "status": answer.status,
        "items": len(answer.found.queries or answer.found.documents) if answer.status == "ok" else None,
        "message": answer.message,
    }


def _search_row(asker: Asker[Source], answer: Answer, slot: datetime, query: str) -> dict[str, object]:
    details = {"searched_at": asker.clock(), "capped": answer.found.capped, "body": answer.found.body}
    return _row(asker, answer, slot) | {"query": query_key(query)} | details


def _just_before(slot: datetime) -> datetime:
    return slot - timedelta(seconds=1)


def _table(rows: Sequence[Sequence[object]], schema: pa.Schema) -> pa.Table:
    return pa.table([list(column) for column in zip(*rows, strict=True)], schema=schema)
