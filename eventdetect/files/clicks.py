"""Cleaning a click log, and writing it as one Parquet file for each month."""

import glob
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from datetime import date
from hashlib import blake2b
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from eventdetect import engine
from eventdetect.arrays import change_non_ascii
from eventdetect.files import disk, values
from eventdetect.files.batch import ROWS
from eventdetect.files.log_layouts import Counts
from eventdetect.personal import holds_email, looks_personal

WRITING = {"compression": "lz4", "use_dictionary": ["rank"], "write_statistics": ["time"]}  # LZ4 is quickest to read.
SCHEMA = pa.schema(
    {"user": pa.uint64(), "query": pa.string(), "time": pa.timestamp("us"), "page": pa.string(), "rank": pa.int32()}
)
# A row of totals stands for `count` searches, and has no user. Rows of one file add up, even identical ones.
TOTALS_SCHEMA = pa.schema([*SCHEMA, ("count", pa.int64()), ("clicks", pa.int64())])
# What the AOL log and Google Analytics write in place of a query.
NO_QUERY = ("-", "(not set)", "(not provided)", "(other)")
NO_USER = (*values.NOTHING, "(not set)", "undefined", "false", "anonymous", "guest")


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
    columns = {name: rows[name].combine_chunks() for name in rows.column_names}
    ids = [values.nullify(columns.pop(name), NO_USER) for name in ("user", "visitor", "session") if name in columns]
    query = pc.ascii_lower(values.nullify(columns["query"], NO_QUERY))
    columns |= {
        "user": hash_users(pc.coalesce(*ids), key) if ids else pa.nulls(len(rows), pa.uint64()),
        "query": change_non_ascii(query, lambda wide: values.each_distinct(wide, str.casefold)),
        "time": columns["time"].cast(SCHEMA.field("time").type),
        "page": values.nullify(columns["page"]),
    }
    if "count" not in columns:
        return pa.table(columns)
    # A search that had no results had no clicks, even where the file does not count clicks.
    columns["clicks"] = pc.coalesce(columns["clicks"], pc.if_else(pc.equal(columns["results"], 0), 0, None))
    return pa.table(columns | {"rank": pa.nulls(len(rows), pa.int32())}).filter(pc.greater(columns["count"], 0))


def join(records: Iterable[pa.Table], sql: str, scratch: Path) -> Iterator[pa.Table]:
    """A row for each click, with the words of its search, and one for each search that has no click."""
    staged = 0
    for staged, rows in enumerate(records, 1):
        with (scratch / f"{staged}.staged").open("wb") as file:
            pq.write_table(rows, file)
    if not staged:
        return
    with engine.connect() as duck:
        duck.execute("SET temp_directory = ?", [str(scratch)]).execute("SET memory_limit = '2GB'")
        duck.read_parquet(f"{glob.escape(str(scratch))}/*.staged").create_view("records")
        for batch in duck.sql(sql).to_arrow_reader(ROWS):
            yield pa.Table.from_batches([batch])


class Sieve:
    """Lets through the rows that may be stored, and counts the others."""

    def __init__(self, counts: Counts) -> None:
        self._needed = ("query", "time") if counts == "totals" else ("query", "time", "user")
        self.lacking: Counter[str] = Counter()  # Rows, by the first column that they leave blank.
        self.personal = 0
        self.kept = 0
        self.searches = 0  # Of totals.

    def __call__(self, rows: pa.Table) -> pa.Table:
        for name in self._needed:
            if blanks := rows[name].null_count:
                self.lacking[name] += blanks
                rows = rows.filter(rows[name].is_valid())
        query, page = rows["query"].combine_chunks(), rows["page"].combine_chunks()
        personal = looks_personal(query)
        if values.may_hold(page, "@") or values.may_hold(page, "%"):
            personal = pc.or_(personal, holds_email(page))
        if personal.true_count:
            self.personal += personal.true_count
            rows = rows.filter(pc.invert(personal))
        self.kept += len(rows)
        if "count" in rows.column_names:
            self.searches += pc.sum(rows["count"], min_count=0).as_py()
        return rows


def write_months(tables: Iterable[pa.Table], folder: Path, counts: Counts) -> dict[date, tuple[Path, int]]:
    """Write clicks to disk for good, where only this account can read them. Returns each month's file and count."""
    writers: dict[date, pq.ParquetWriter] = {}
    rows: Counter[date] = Counter()
    schema = (TOTALS_SCHEMA if counts == "totals" else SCHEMA).with_metadata({"counts": counts})
    with ExitStack() as stack:
        for table in tables:
            clicks = table.select(schema.names).cast(schema)
            months = clicks["time"].to_numpy().astype("datetime64[M]")
            present = pc.unique(months.view(np.int64)).to_numpy().view(months.dtype)
            for month in present:
                first_day = month.item()
                if first_day not in writers:
                    file = stack.enter_context(disk.private_file(folder / str(first_day), "wb"))
                    writer = pq.ParquetWriter(file, schema, **WRITING)
                    writers[first_day] = stack.enter_context(writer)
                some = clicks if len(present) == 1 else clicks.filter(months == month)
                writers[first_day].write_table(some)
                rows[first_day] += some.num_rows
    return {month: (folder / str(month), count) for month, count in rows.items()}
