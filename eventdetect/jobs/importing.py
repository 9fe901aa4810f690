"""Importing files of queries and documents. The files of one call are stored together or not at all."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from eventdetect.files import layouts, limits, read, trending
from eventdetect.files.batch import FileError
from eventdetect.jobs.ledger import Found, describe
from eventdetect.progress import Progress, silent
from eventdetect.settings.files import ReadOptions
from eventdetect.store import click_files, inputs
from eventdetect.workspace import Stream


@dataclass(frozen=True)
class Imported:
    files: int  # Those that were read.
    known_files: int  # Those that had been imported before.
    rows: int
    stored: int  # New, or better than what was stored.


def import_queries(
    stream: Stream, paths: Sequence[Path], options: ReadOptions | None = None, progress: Progress = silent
) -> Imported:
    def store(connection: sa.Connection, path: Path, options: ReadOptions) -> Iterator[tuple[int, int]]:
        is_trending = trending.is_export(path, options)
        for rows in (
            [trending.sightings(path, options)] if is_trending else read(path, layouts.QUERIES, options, progress)
        ):
            if rows.num_rows:
                yield (
                    rows.num_rows,
                    inputs.add_queries(connection, stream.name, inputs.IMPORTED, _as(inputs.QUERIES, rows)),
                )
                first, last = pc.min_max(rows["observed_at"]).as_py().values()
                if slot := inputs.crowded_slot(connection, stream.name, first, last, limits.QUERIES_IN_A_SLOT):
                    raise FileError(
                        path,
                        f"the slot {slot:%Y-%m-%d %H:%M} would have more than {limits.QUERIES_IN_A_SLOT:,} queries: "
                        "keep the popular ones, or use `import clicks` for a whole search log",
                    )

    return _import(stream, "queries", paths, options or ReadOptions(), store)


def import_documents(
    stream: Stream, paths: Sequence[Path], options: ReadOptions | None = None, progress: Progress = silent
) -> Imported:
    def store(connection: sa.Connection, path: Path, options: ReadOptions) -> Iterator[tuple[int, int]]:
        for rows in read(path, layouts.DOCUMENTS, options, progress):
            if rows.num_rows:
                snippets = pc.utf8_slice_codeunits(rows["snippet"], 0, limits.SNIPPET_CHARACTERS)
                # Posts, and some items of feeds, have no title.
                titles = pc.coalesce(rows["title"], pc.utf8_slice_codeunits(snippets, 0, 120), "")
                documents = _as(inputs.DOCUMENTS, rows, title=titles, snippet=snippets)
                yield rows.num_rows, inputs.add_documents(connection, stream.name, documents)

    return _import(stream, "documents", paths, options or ReadOptions(), store)


def _import(
    stream: Stream,
    kind: str,
    paths: Sequence[Path],
    options: ReadOptions,
    store: Callable[[sa.Connection, Path, ReadOptions], Iterable[tuple[int, int]]],
) -> Imported:
    files = {found.digest: found for found in map(Found.at, paths)}
    read_files = rows = stored = 0
    with stream.database.write(lock=inputs.lock(stream.name)) as connection:
        known = click_files.imported(connection, stream.name, kind)
        for found in files.values():
            if found.digest in known and known[found.digest].options == describe(options):
                continue
            counts = list(store(connection, found.path, options))
            found.check_unchanged()
            rows_read = sum(count for count, _ in counts)
            found.enter(connection, stream, kind, options, rows_read)
            read_files, rows, stored = read_files + 1, rows + rows_read, stored + sum(count for _, count in counts)
    return Imported(read_files, len(paths) - read_files, rows, stored)


def _as(schema: pa.Schema, rows: pa.Table, **changed: pa.Array) -> pa.Table:
    return pa.table({name: rows[name] for name in schema.names} | changed).cast(schema)
