"""Exports of OpenSearch's User Behavior Insights: searches and events in one file or several, joined by query id."""

import glob
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from eventdetect import engine
from eventdetect.files import limits, opening
from eventdetect.files.batch import ROWS
from eventdetect.files.layouts import Column, Layout, optional, spelling
from eventdetect.files.log_layouts import PAGE
from eventdetect.settings.files import ReadOptions

# Every column may be blank, because the bulk format puts a line that names the index before each record.
LAYOUT = Layout(
    [
        optional("user", "client_id", kind="id"),
        optional("query", "user_query query", limits.QUERY_CHARACTERS),
        Column("time", "time", "timestamp", blanks=True),
        optional("page", "event_attributes.object.object_id", kind="id"),
        optional("rank", "event_attributes.position.ordinal", limits.RANK, "number"),
        optional("query_id"),
        optional("action_name"),
    ],
    private=True,
)

_JOIN = """
WITH searches AS (FROM records WHERE action_name IS NULL AND time IS NOT NULL),
    clicks AS (FROM records WHERE action_name IN ('click', 'item_click', 'product_click') AND page IS NOT NULL),
    named AS (SELECT query_id, min(query) AS query, min("user") AS "user" FROM searches GROUP BY query_id)
SELECT coalesce(clicks."user", named."user") AS "user", coalesce(clicks.query, named.query) AS query, time, page, rank
FROM clicks LEFT JOIN named USING (query_id)
UNION ALL
SELECT "user", query, time, NULL, NULL FROM searches ANTI JOIN clicks USING (query_id)
"""


def is_export(path: Path, options: ReadOptions) -> bool:
    start = opening.start_of(path).decode(options.encoding, "replace")
    keys = set(re.findall(r'"([^"\\]+)"\s*:', start))
    if {"action_name", "client_id"} <= keys and keys & {"query_id", "event_attributes"}:
        return True
    has_pages = set(map(spelling, keys)) & set(map(spelling, PAGE.names(options.columns)))
    return {"query_id", "user_query"} <= keys and ("query_attributes" in keys or not has_pages)


def join(records: Iterable[pa.Table], scratch: Path) -> Iterator[pa.Table]:
    """A row for each click, with the words of its search, and one for each search that has no click."""
    staged = 0
    for staged, rows in enumerate(records, 1):
        with (scratch / f"{staged}.ubi").open("wb") as file:
            pq.write_table(rows, file)
    if not staged:
        return
    with engine.connect() as duck:
        duck.execute("SET temp_directory = ?", [str(scratch)]).execute("SET memory_limit = '2GB'")
        duck.read_parquet(f"{glob.escape(str(scratch))}/*.ubi").create_view("records")
        for batch in duck.sql(_JOIN).to_arrow_reader(ROWS):
            yield pa.Table.from_batches([batch])
