"""Storing each answer as it comes, in one transaction with the record of having asked."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta

import pyarrow as pa
import sqlalchemy as sa

from eventdetect import urls
from eventdetect.collection import asking, inputs, pruning, records
from eventdetect.collection.asking import Answer, Asker
from eventdetect.queries import query_key
from eventdetect.slots import SLOT, slot_of
from eventdetect.sources import Document, Found, HistorySource, SearchSource, Source
from eventdetect.store.tables.collection import polls
from eventdetect.store.tables.columns import among
from eventdetect.store.tables.inputs import COLLECTED, documents
from eventdetect.store.upsert import upsert

_DOCUMENTS = pa.schema(
    {"slot": inputs.TIME}
    | dict.fromkeys(Document._fields, pa.string())
    | {"published_at": inputs.TIME, "mangled": pa.bool_()}
)


def pull(asker: Asker[HistorySource], slot: datetime) -> Answer:
    answer = asker.ask(lambda context: asker.source.queries(context, slot))
    with _stored(asker, answer, _just_before(slot)) as connection:
        records.forget_polls(connection, asker.stream.name, asker.source.name, slot)
        row = request_row(asker.stream.name, asker.source.name, answer, slot)
        upsert(connection, polls, [row | {"polled_at": asker.clock()}])
    return answer


def search(asker: Asker[SearchSource], slot: datetime, query: str) -> Answer:
    answer = asking.search(asker, query, slot)
    if answer.status != "skipped":
        with _stored(asker, answer, _just_before(slot)) as connection:
            records.add_searches(connection, [_search_row(asker, answer, slot, query)])
            if answer.found.body:
                pruning.prune_replies(connection, asker.stream.name)
    return answer


def skip(asker: Asker[SearchSource], searches: Sequence[tuple[datetime, str]], why: str | None) -> None:
    if rows := [_search_row(asker, Answer("skipped", why), *search) for search in searches]:
        with asker.stream.database.write(inputs.lock(asker.stream.name)) as connection:
            records.add_searches(connection, rows)


def store_found(
    connection: sa.Connection,
    stream: str,
    source: str,
    answers: Sequence[tuple[datetime, Found]],
    origin: int = COLLECTED,
) -> int:
    """Store a source's answers, each with the time that it came. Returns how many sightings were new or better."""
    timed = [(int(at.timestamp()), slot_of(at), found) for at, found in answers]
    listed = [(seconds, *query) for seconds, _, found in timed for query in found.queries]
    sent = _mangled_apart(connection, stream, [(slot, one) for _, slot, found in timed for one in found.documents])
    if hits := [(slot, *document) for slot, document in sent if document.query]:
        rows = _table(hits, _DOCUMENTS)
        inputs.add_hits(connection, stream, source, rows["slot"], rows, origin)
    if others := [(slot, *document) for slot, document in sent if not document.query]:
        rows = _table(others, _DOCUMENTS)
        inputs.add_documents(connection, stream, rows, rows["slot"], origin)
    return inputs.add_queries(connection, stream, source, _table(listed, inputs.QUERIES), origin) if listed else 0


def _mangled_apart(
    connection: sa.Connection, stream: str, found: list[tuple[datetime, Document]]
) -> list[tuple[datetime, Document]]:
    """The earliest version of an article stands, so a mangled one that comes first must be a document of its own.

    Otherwise it would replace a clean version from a later slot, or keep it out.
    """
    addresses = [document.url for _, document in found if document.mangled]
    if not addresses:
        return found
    ids = dict(zip(addresses, urls.document_ids(stream, pa.array(addresses)).to_pylist(), strict=True))
    stored = sa.select(documents.c.id, documents.c.slot).where(among(documents.c.id, set(ids.values())))
    first_seen = {row.id: row.slot for row in connection.execute(stored)}
    apart = []
    for slot, document in found:
        if document.mangled and first_seen.get(ids[document.url], slot + SLOT) > slot:
            document = document._replace(key=f"mangled/{ids[document.url]}")
        apart.append((slot, document))
    return apart


@contextmanager
def _stored(asker: Asker[Source], answer: Answer, observed_at: datetime) -> Iterator[sa.Connection]:
    """Store what was found, and what that says of the source's health."""
    stream, source = asker.stream.name, asker.source.name
    with asker.stream.database.write(inputs.lock(stream)) as connection:
        store_found(connection, stream, source, [(observed_at, answer.found)])
        at, gives = asker.clock(), asker.source.gives
        records.note_health(connection, stream, source, at, answer.status, answer.message, gives=gives)
        yield connection


def request_row(stream: str, source: str, answer: Answer, slot: datetime) -> dict[str, object]:
    """What `polls` and `searches` have in common."""
    return {
        "stream": stream,
        "slot": slot,
        "source": source,
        "status": answer.status,
        "items": len(answer.found.queries or answer.found.documents) if answer.status in records.GAVE_ITEMS else None,
        "message": answer.message,
    }


def _search_row(asker: Asker[Source], answer: Answer, slot: datetime, query: str) -> dict[str, object]:
    found, row = answer.found, request_row(asker.stream.name, asker.source.name, answer, slot)
    details = {"capped": found.capped, "body": found.body, "doubts": int(found.doubtful or answer.status == "partial")}
    return row | {"query": query_key(query), "searched_at": asker.clock()} | details


def _just_before(slot: datetime) -> datetime:
    return slot - timedelta(seconds=1)


def _table(rows: Sequence[Sequence[object]], schema: pa.Schema) -> pa.Table:
    return pa.table([list(column) for column in zip(*rows, strict=True)], schema=schema)
