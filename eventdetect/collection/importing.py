"""Importing files of queries and documents. The files of one call are stored together or not at all."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from eventdetect.collection import inputs
from eventdetect.collection.input_file import InputFile
from eventdetect.files import layouts, limits, read, trending
from eventdetect.files.batch import FileError
from eventdetect.files.prefetch import prefetch
from eventdetect.progress import Progress, silent
from eventdetect.settings.files import ReadOptions
from eventdetect.workspace import Stream

Rows = TypeVar("Rows")


@dataclass(frozen=True)
class Imported:
    files: int  # Those that were read.
    known_files: int  # Those that had been imported before.
    rows: int
    stored: int  # New, or better than what was stored.


def import_queries(
    stream: Stream, paths: Sequence[Path], options: ReadOptions | None = None, progress: Progress = silent
) -> Imported:
    def prepare(path: Path, options: ReadOptions) -> Iterator[tuple[int, pa.Table]]:
        if trending.is_export(path, options):
            tables = trending.sightings(path, options)
        else:
            tables = read(path, layouts.QUERIES, options, progress)
        return ((rows.num_rows, _shaped_as(inputs.QUERIES, rows)) for rows in tables)

    def store(connection: sa.Connection, path: Path, rows: pa.Table) -> int:
        stored = inputs.add_queries(connection, stream.name, inputs.IMPORTED, rows)
        first, last = pc.min_max(rows["observed_at"]).as_py().values()
        if slot := inputs.crowded_slot(connection, stream.name, first, last, limits.QUERIES_IN_A_SLOT):
            raise FileError(
                path,
                f"the slot {slot:%Y-%m-%d %H:%M} would have more than {limits.QUERIES_IN_A_SLOT:,} queries: "
                "keep the popular ones, or use `import clicks` for a whole search log",
            )
        return stored

    return import_files(stream, "queries", paths, options, prepare, store)


def import_documents(
    stream: Stream, paths: Sequence[Path], options: ReadOptions | None = None, progress: Progress = silent
) -> Imported:
    def prepare(path: Path, options: ReadOptions) -> Iterator[tuple[int, pa.Table]]:
        for rows in read(path, layouts.DOCUMENTS, options, progress):
            snippets = pc.utf8_slice_codeunits(rows["snippet"], 0, limits.SNIPPET_CHARACTERS)
            # Posts, and some items of feeds, have no title.
            titles = pc.coalesce(rows["title"], pc.utf8_slice_codeunits(snippets, 0, 120), "")
            documents = _shaped_as(inputs.DOCUMENTS, rows, title=titles, snippet=snippets)
            yield rows.num_rows, inputs.best_versions(stream.name, documents)

    def store(connection: sa.Connection, path: Path, versions: pa.Table) -> int:
        return inputs.add_versions(connection, stream.name, versions)

    return import_files(stream, "documents", paths, options, prepare, store)


def import_files(
    stream: Stream,
    kind: str,
    paths: Sequence[Path],
    given: ReadOptions | None,
    prepare: Callable[[Path, ReadOptions], Iterator[tuple[int, Rows]]],
    store: Callable[[sa.Connection, Path, Rows], int],
) -> Imported:
    """`prepare` gives a file's batches, each with its number of rows, while `store` writes the one before."""
    files = {file.digest: file for file in map(InputFile.at, paths)}.values()
    rows: Counter[InputFile] = Counter()
    options, stored = given or ReadOptions(), 0
    with stream.database.write(lock=inputs.lock(stream.name)) as connection:
        new = []
        for file in files:
            if not (earlier := file.earlier_options(connection, stream, kind)):
                new.append(file)
            elif given and given != earlier:
                cause = "was imported with other options, and its rows would now count twice: use a new --stream"
                raise FileError(file.path, cause)
        batches = ((file, count, batch) for file in new for count, batch in prepare(file.path, options))
        for file, count, batch in prefetch(batches):
            rows[file] += count
            stored += store(connection, file.path, batch)
        for file in new:
            file.check_unchanged()
            file.enter(connection, stream, kind, options, rows[file])
    return Imported(len(new), len(paths) - len(new), rows.total(), stored)


def _shaped_as(schema: pa.Schema, rows: pa.Table, **changed: pa.Array) -> pa.Table:
    return pa.table({name: rows[name] for name in schema.names} | changed).cast(schema)
