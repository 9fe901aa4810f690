"""Cleaning a click log, and writing it as one Parquet file for each month."""

from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from datetime import date
from functools import reduce
from hashlib import blake2b
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from eventdetect.arrays import change_non_ascii
from eventdetect.files import disk, values

SCHEMA = pa.schema(
    {"user": pa.uint64(), "query": pa.string(), "time": pa.timestamp("us"), "page": pa.string(), "rank": pa.int32()}
)
REMOVED = ("-",)  # What the AOL log has in place of a query that was taken out.


def hash_users(users: pa.Array, key: bytes) -> pa.Array:
    """Keyed BLAKE2b, which is a standard, so that no upgrade turns the same people into new ones."""
    keyed = blake2b(key=key, digest_size=8)
    distinct = users.cast(pa.binary()).dictionary_encode()
    digests = []
    for user in distinct.dictionary.to_pylist():
        hashed = keyed.copy()
        hashed.update(user)
        digests.append(hashed.digest())
    return pa.array(np.frombuffer(b"".join(digests), "<u8")).take(distinct.indices)


def clean(rows: pa.Table, key: bytes) -> pa.Table:
    """Hash the users and fold the queries, as `query_key` does."""
    user, query, page = (rows[name].combine_chunks() for name in ("user", "query", "page"))
    query = pc.ascii_lower(values.nullify(query, REMOVED))
    cleaned = {
        "user": hash_users(values.nullify(user), key),
        "query": change_non_ascii(query, _fold),
        "time": rows["time"].cast(SCHEMA.field("time").type),
        "page": values.nullify(page),
    }
    return pa.table({name: rows[name] for name in rows.column_names} | cleaned)


def _fold(queries: pa.Array) -> pa.Array:
    distinct = queries.dictionary_encode()
    return pa.array(map(str.casefold, distinct.dictionary.to_pylist()), pa.string()).take(distinct.indices)


def usable(rows: pa.Table) -> pa.Table:
    """The rows that say who searched for what, and when."""
    complete = reduce(pc.and_, (rows[name].is_valid() for name in ("user", "query", "time")))
    return rows if pc.all(complete).as_py() else rows.filter(complete)


def write_months(tables: Iterable[pa.Table], folder: Path) -> dict[date, tuple[Path, int]]:
    """Write clicks to disk for good, where only this account can read them. Returns each month's file and count."""
    writers: dict[date, pq.ParquetWriter] = {}
    counts: Counter[date] = Counter()
    with ExitStack() as stack:
        for table in tables:
            clicks = table.select(SCHEMA.names).cast(SCHEMA)
            months = clicks["time"].to_numpy().astype("datetime64[M]")
            present = pc.unique(months.view(np.int64)).to_numpy().view(months.dtype)
            for month in present:
                first_day = month.item()
                if first_day not in writers:
                    file = stack.enter_context(disk.private_file(folder / str(first_day), "wb"))
                    writer = pq.ParquetWriter(file, SCHEMA, use_dictionary=["rank"], write_statistics=["time"])
                    writers[first_day] = stack.enter_context(writer)
                some = clicks if len(present) == 1 else clicks.filter(months == month)
                writers[first_day].write_table(some)
                counts[first_day] += some.num_rows
    return {month: (folder / str(month), count) for month, count in counts.items()}
