"""Storing queries, documents and hits. The result is the same in any order, and storing twice changes nothing."""

from datetime import datetime
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa
from xxhash import xxh3_64_intdigest, xxh32_intdigest

from eventdetect import urls
from eventdetect.slots import SLOT
from eventdetect.store import pools
from eventdetect.store.tables.inputs import COLLECTED, FOUND, IMPORTED, queries

TIME = pa.timestamp("s", "UTC")
QUERIES = pa.schema({"observed_at": TIME, "query": pa.string(), "rank": pa.int32(), "volume": pa.int64()})
DOCUMENTS = pa.schema(
    {"url": pa.string(), "title": pa.string(), "snippet": pa.string(), "published_at": TIME, "outlet": pa.string()}
)

Slots: TypeAlias = datetime | pa.ChunkedArray  # One slot for all rows, or one for each.


def lock(stream: str) -> str:
    """The lock to hold while storing a stream's input: two writers of the same rows could deadlock."""
    return f"inputs {stream}"


def add_queries(connection: sa.Connection, stream: str, source: str, rows: pa.Table, origin: int = COLLECTED) -> int:
    """Pool rows shaped as `QUERIES` into their slots, and return how many were new or better."""
    rows = rows.append_column("slot", _slots(rows["observed_at"]))
    pooled = rows.group_by(["slot", "query"], use_threads=False).aggregate(list(pools.BEST.items()))
    pooled = pooled.rename_columns({f"{name}_{how}": name for name, how in pools.BEST.items()})
    return pools.QUERIES.add(connection, stream, origin, pooled.append_column("source", pa.repeat(source, len(pooled))))


def crowded_slot(connection: sa.Connection, stream: str, first: datetime, last: datetime, most: int) -> datetime | None:
    """A slot with more than `most` imported queries, among those that cover these times."""
    within = (queries.c.stream == stream, queries.c.slot.between(first, last + SLOT), queries.c.source == IMPORTED)
    crowded = sa.select(queries.c.slot).where(*within).group_by(queries.c.slot).having(sa.func.count() > most)
    slot: datetime | None = connection.scalar(crowded.order_by(queries.c.slot).limit(1))
    return slot


def add_documents(
    connection: sa.Connection, stream: str, rows: pa.Table, collected_for: Slots | None = None, origin: int = COLLECTED
) -> int:
    """Store rows shaped as `DOCUMENTS`, and return how many were new or better."""
    return pools.DOCUMENTS.add(connection, stream, origin, best_versions(stream, rows, collected_for))


def best_versions(stream: str, rows: pa.Table, collected_for: Slots | None = None) -> pa.Table:
    """One row for each article among rows shaped as `DOCUMENTS`.

    An imported document counts from its publication; a collected one from the slot it was collected for, if later.
    Of an article's versions the earliest stands, so a later one never changes history; within a slot, the fullest.
    A collected document may lack `published_at`, and any document its snippet or outlet.
    """
    published = rows["published_at"].combine_chunks()
    dated = published.is_valid()
    slots = _slots(published)
    if collected_for is not None:
        earliest = _for_each(rows, collected_for)
        slots = pc.if_else(pc.greater(slots, earliest).fill_null(False), slots, earliest)
        published = pc.coalesce(published, pc.subtract(earliest, pa.scalar(SLOT, pa.duration("s"))))
    url = rows["url"].combine_chunks()
    versions = pa.table(
        {
            "id": rows["id"] if "id" in rows.column_names else _ids(stream, rows),
            "slot": slots,
            "published_at": published,
            "dated": dated,
            "url": url,
            "outlet": pc.coalesce(rows["outlet"], urls.outlets(url)) if rows["outlet"].null_count else rows["outlet"],
            "title": rows["title"],
            "snippet": rows["snippet"].fill_null(""),
            "mangled": rows["mangled"] if "mangled" in rows.column_names else pa.repeat(False, rows.num_rows),
        }
    )
    versions = versions.append_column("precedence", _precedence(versions))
    order = pc.sort_indices(versions, [("slot", "ascending"), ("precedence", "ascending")]).to_numpy()
    _, firsts = np.unique(versions["id"].to_numpy()[order], return_index=True)
    return versions.take(order[np.sort(firsts)])


def add_hits(
    connection: sa.Connection, stream: str, source: str, slot: Slots, rows: pa.Table, origin: int = COLLECTED
) -> int:
    """Store what a source returned for queries: rows shaped as `DOCUMENTS`, with a `query` column."""
    origin = FOUND if origin == COLLECTED else origin
    rows = rows.append_column("id", _ids(stream, rows))
    add_documents(connection, stream, rows, slot, origin)
    hit = {"query": rows["query"], "document_id": rows["id"], "slot": _for_each(rows, slot)}
    found = pa.table(hit | {"source": pa.repeat(source, len(rows))})
    return pools.HITS.add(connection, stream, origin, found.group_by(found.column_names).aggregate([]))


def _ids(stream: str, rows: pa.Table) -> pa.Array:
    """A document is known by its `key` if it has one, else by its address, else by its headline."""
    url, title = (rows[name].combine_chunks() for name in ("url", "title"))
    if "key" in rows.column_names:
        url = pc.coalesce(rows["key"].combine_chunks(), url)
    is_bare = pc.equal(url, "")
    if is_bare.true_count:
        digests = pa.array([f"headline/{xxh3_64_intdigest(text.encode())}" for text in title.to_pylist()])
        url = pc.if_else(is_bare, digests, url)
    return urls.document_ids(stream, url)


def _for_each(rows: pa.Table, slots: Slots) -> pa.Array:
    return pa.repeat(pa.scalar(slots, TIME), rows.num_rows) if isinstance(slots, datetime) else slots.combine_chunks()


def _slots(times: pa.Array) -> pa.Array:
    without_zone = times.cast(pa.timestamp("s"))  # Or Arrow would look up UTC's offset for each.
    return pc.ceil_temporal(without_zone, SLOT.seconds, "second", ceil_is_strictly_greater=True).cast(TIME)


def _precedence(versions: pa.Table) -> pa.Array:
    """A sort key: longer snippets first, then dated versions; a hash of the content settles the rest."""
    fields = (versions[name] for name in ("url", "outlet", "title", "snippet"))
    content = pc.binary_join_element_wise(*fields, versions["published_at"].cast(pa.int64()).cast(pa.string()), "\n")
    hashes = np.fromiter(map(xxh32_intdigest, content.cast(pa.binary()).to_pylist()), np.int64, len(content))
    fullness = 2 * pc.utf8_length(versions["snippet"]).to_numpy().astype(np.int64) + versions["dated"].to_numpy()
    fullness[versions["mangled"].to_numpy()] = -1  # A mangled title loses to any other.
    return pa.array(hashes - (fullness << 32))
