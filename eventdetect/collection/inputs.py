"""Storing queries, documents and hits. The result is the same in any order, and storing twice changes nothing."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa
from xxhash import xxh3_64_intdigest, xxh32_intdigest

from eventdetect import urls
from eventdetect.slots import SLOT
from eventdetect.store import bulk
from eventdetect.store.tables.inputs import changes, documents, hits, queries

TIME = pa.timestamp("s", "UTC")
QUERIES = pa.schema({"observed_at": TIME, "query": pa.string(), "rank": pa.int32(), "volume": pa.int64()})
DOCUMENTS = pa.schema(
    {"url": pa.string(), "title": pa.string(), "snippet": pa.string(), "published_at": TIME, "outlet": pa.string()}
)
IMPORTED = "import"  # The source of queries that came from files.

Slots: TypeAlias = datetime | pa.ChunkedArray  # One slot for all rows, or one for each.


def lock(stream: str) -> str:
    """The lock to hold while storing a stream's input: two writers of the same rows could deadlock."""
    return f"inputs {stream}"


def add_queries(connection: sa.Connection, stream: str, source: str, rows: pa.Table) -> int:
    """Pool rows shaped as `QUERIES` into their slots, and return how many were new or better."""
    best = {"observed_at": "min", "rank": "min", "volume": "max"}
    rows = rows.append_column("slot", _slots(rows["observed_at"]))
    pooled = rows.group_by(["slot", "query"], use_threads=False).aggregate(list(best.items()))
    pooled = pooled.rename_columns({f"{name}_{how}": name for name, how in best.items()})

    def keep_best(statement: Any) -> Any:
        old, new = queries.c, statement.excluded
        better = {
            name: (new[name] < old[name] if how == "min" else new[name] > old[name])
            | (old[name].is_(None) & new[name].is_not(None))
            for name, how in best.items()
        }
        values = {name: sa.case((test, new[name]), else_=old[name]) for name, test in better.items()}
        return statement.on_conflict_do_update(
            index_elements=list(queries.primary_key), set_=values, where=sa.or_(*better.values())
        )

    return _merge(connection, stream, queries, _with_constants(pooled, source=source), keep_best)


def crowded_slot(connection: sa.Connection, stream: str, first: datetime, last: datetime, most: int) -> datetime | None:
    """A slot with more than `most` imported queries, among those that cover these times."""
    within = (queries.c.stream == stream, queries.c.slot.between(first, last + SLOT), queries.c.source == IMPORTED)
    crowded = sa.select(queries.c.slot).where(*within).group_by(queries.c.slot).having(sa.func.count() > most)
    slot: datetime | None = connection.scalar(crowded.order_by(queries.c.slot).limit(1))
    return slot


def add_documents(connection: sa.Connection, stream: str, rows: pa.Table, collected_for: Slots | None = None) -> int:
    """Store rows shaped as `DOCUMENTS`, and return how many were new or better."""
    return add_versions(connection, stream, best_versions(stream, rows, collected_for))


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
            "id": _ids(stream, rows),
            "slot": slots,
            "published_at": published,
            "dated": dated,
            "url": url,
            "outlet": pc.coalesce(rows["outlet"], urls.outlets(url)) if rows["outlet"].null_count else rows["outlet"],
            "title": rows["title"],
            "snippet": rows["snippet"].fill_null(""),
        }
    )
    versions = versions.append_column("precedence", _precedence(versions))
    order = pc.sort_indices(versions, [("slot", "ascending"), ("precedence", "ascending")]).to_numpy()
    _, firsts = np.unique(versions["id"].to_numpy()[order], return_index=True)
    return versions.take(order[np.sort(firsts)])


def add_versions(connection: sa.Connection, stream: str, versions: pa.Table) -> int:
    """Store what `best_versions` gave, unless an earlier or fuller version is stored."""

    def keep_earliest(statement: Any) -> Any:
        old, new = documents.c, statement.excluded
        return statement.on_conflict_do_update(
            index_elements=["id"],
            set_={name: new[name] for name in versions.column_names},
            where=sa.tuple_(new.slot, new.precedence) < sa.tuple_(old.slot, old.precedence),
        )

    return _merge(connection, stream, documents, versions, keep_earliest)


def add_hits(connection: sa.Connection, stream: str, source: str, slot: Slots, rows: pa.Table) -> int:
    """Store what a source returned for queries: rows shaped as `DOCUMENTS`, with a `query` column."""
    add_documents(connection, stream, rows, collected_for=slot)
    found = pa.table({"query": rows["query"], "document_id": _ids(stream, rows), "slot": _for_each(rows, slot)})
    found = _with_constants(found.group_by(found.column_names).aggregate([]), source=source)
    return _merge(connection, stream, hits, found, lambda statement: statement.on_conflict_do_nothing())


def _merge(
    connection: sa.Connection, stream: str, table: sa.Table, rows: pa.Table, on_conflict: Callable[[Any], Any]
) -> int:
    """Store rows, note the earliest slot that changed, and return how many rows did."""
    if not rows.num_rows:
        return 0
    # Ids come back from the database several times faster than times do.
    returning = "id" if "id" in table.c else "slot"
    changed = bulk.merge(connection, table, _with_constants(rows, stream=stream), on_conflict, returning)
    if changed:
        slots = rows["slot"].filter(pc.is_in(rows[returning], pa.array(changed, rows[returning].type)))
        # Noted even if the cursor has not got there: a detector may be passing that slot right now.
        connection.execute(changes.insert().values(stream=stream, slot=pc.min(slots).as_py()))
    return len(changed)


def _ids(stream: str, rows: pa.Table) -> pa.Array:
    """A headline with no address is known by its words."""
    url, title = (rows[name].combine_chunks() for name in ("url", "title"))
    is_bare = pc.equal(url, "")
    if is_bare.true_count:
        digests = pa.array([f"headline/{xxh3_64_intdigest(text.encode())}" for text in title.to_pylist()])
        url = pc.if_else(is_bare, digests, url)
    return urls.document_ids(stream, url)


def _for_each(rows: pa.Table, slots: Slots) -> pa.Array:
    return pa.repeat(pa.scalar(slots, TIME), rows.num_rows) if isinstance(slots, datetime) else slots.combine_chunks()


def _slots(times: pa.Array) -> pa.Array:
    return pc.ceil_temporal(times, SLOT.seconds, "second", ceil_is_strictly_greater=True)


def _with_constants(rows: pa.Table, **constants: object) -> pa.Table:
    for name, value in constants.items():
        rows = rows.append_column(name, pa.repeat(value, rows.num_rows))
    return rows


def _precedence(versions: pa.Table) -> pa.Array:
    """A sort key: longer snippets first, then dated versions; a hash of the content settles the rest."""
    fields = (versions[name] for name in ("url", "outlet", "title", "snippet"))
    content = pc.binary_join_element_wise(*fields, versions["published_at"].cast(pa.int64()).cast(pa.string()), "\n")
    hashes = np.fromiter(map(xxh32_intdigest, content.cast(pa.binary()).to_pylist()), np.int64, len(content))
    fullness = 2 * pc.utf8_length(versions["snippet"]).to_numpy().astype(np.int64) + versions["dated"].to_numpy()
    return pa.array(hashes - (fullness << 32))
