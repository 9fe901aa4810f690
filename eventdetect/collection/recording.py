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
from eventdetect.sources import Document, Found, HistorySource, LiveSource, SearchSource, Source
from eventdetect.store.tables.collection import polls
from eventdetect.store.upsert import upsert

_DOCUMENTS = pa.schema(
    {"slot": inputs.TIME} | {name: inputs.TIME if name == "published_at" else pa.string() for name in Document._fields}
)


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


def store_found(connection: sa.Connection, stream: str, source: str, answers: Sequence[tuple[datetime, Found]]) -> int:
    """Store a source's answers, each with the time that it came. Returns how many sightings were new or better."""
    listed = [(at.replace(microsecond=0), *query) for at, found in answers for query in found.queries]
    documents = [(slot_of(at), document) for at, found in answers for document in found.documents]
    if hits := [(slot, *document) for slot, document in documents if document.query]:
        rows = _table(hits, _DOCUMENTS)
        inputs.add_hits(connection, stream, source, rows["slot"], rows)
    if others := [(slot, *document) for slot, document in documents if not document.query]:
        rows = _table(others, _DOCUMENTS)
        inputs.add_documents(connection, stream, rows, collected_for=rows["slot"])
    return inputs.add_queries(connection, stream, source, _table(listed, inputs.QUERIES)) if listed else 0


@contextmanager
def _stored(asker: Asker[Source], answer: Answer, observed_at: datetime) -> Iterator[sa.Connection]:
    """Store what was found, and what that says of the source's health."""
    stream, source = asker.stream.name, asker.source.name
    with asker.stream.database.write(inputs.lock(stream)) as connection:
        store_found(connection, stream, source, [(observed_at, answer.found)])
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
