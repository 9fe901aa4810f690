"""Importing files of queries and documents. The files of one call are stored together or not at all."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from eventdetect.collection import inputs, slots
from eventdetect.collection.input_file import InputFile, options_of
from eventdetect.files import limits
from eventdetect.files.batch import FileError
from eventdetect.files.prefetch import prefetch
from eventdetect.garbage import seldom_collected
from eventdetect.progress import Progress, silent
from eventdetect.settings.files import ReadOptions
from eventdetect.store import ledger, pools, withdrawing
from eventdetect.store.tables.inputs import IMPORTED
from eventdetect.workspace import Stream

Rows = TypeVar("Rows")


@dataclass(frozen=True)
class Imported:
    files: int  # Those that were read.
    known_files: int  # Those that had been imported before.
    rows: int
    stored: int  # New, or better than what was stored.
    replaced: int = 0  # Files that had been read with other options.
    notes: tuple[str, ...] = field(default=(), compare=False)  # How they were read.


def import_queries(
    stream: Stream, paths: Sequence[Path], options: ReadOptions | None = None, progress: Progress = silent
) -> Imported:
    from eventdetect.files import popular  # The readers of tables are slow to load, and polls need none.

    notes: list[str] = []

    def prepare(path: Path, options: ReadOptions) -> Iterator[tuple[int, pa.Table]]:
        tables = popular.read(path, options, progress, notes)
        return ((rows.num_rows, _shaped_as(inputs.QUERIES, rows)) for rows in tables)

    def store(connection: sa.Connection, path: Path, origin: int, rows: pa.Table) -> int:
        stored = inputs.add_queries(connection, stream.name, IMPORTED, rows, origin)
        first, last = pc.min_max(rows["observed_at"]).as_py().values()
        if slot := inputs.crowded_slot(connection, stream.name, first, last, limits.QUERIES_IN_A_SLOT):
            raise FileError(
                path,
                f"the slot {slot:%Y-%m-%d %H:%M} would have more than {limits.QUERIES_IN_A_SLOT:,} queries: "
                "keep the popular ones, or use `import clicks` for a whole search log",
            )
        return stored

    return replace(import_files(stream, "queries", paths, options, prepare, store), notes=tuple(notes))


def import_documents(
    stream: Stream, paths: Sequence[Path], options: ReadOptions | None = None, progress: Progress = silent
) -> Imported:
    from eventdetect.files import documents

    notes: list[str] = []

    def prepare(path: Path, options: ReadOptions) -> Iterator[tuple[int, pa.Table]]:
        for rows in documents.read(path, options, progress, notes):
            snippets = pc.utf8_slice_codeunits(rows["snippet"], 0, limits.SNIPPET_CHARACTERS)
            # Posts, and some items of feeds, have no title.
            titles = pc.coalesce(rows["title"], pc.utf8_slice_codeunits(snippets, 0, 120), "")
            shaped = _shaped_as(inputs.DOCUMENTS, rows, title=titles, snippet=snippets)
            yield rows.num_rows, inputs.best_versions(stream.name, shaped)

    def store(connection: sa.Connection, path: Path, origin: int, versions: pa.Table) -> int:
        return pools.DOCUMENTS.add(connection, stream.name, origin, versions)

    return replace(import_files(stream, "documents", paths, options, prepare, store), notes=tuple(notes))


@seldom_collected()
def import_files(
    stream: Stream,
    kind: str,
    paths: Sequence[Path],
    given: ReadOptions | None,
    prepare: Callable[[Path, ReadOptions], Iterator[tuple[int, Rows]]],
    store: Callable[[sa.Connection, Path, int, Rows], int],
) -> Imported:
    """`prepare` gives a file's batches, each with its number of rows, while `store` writes the one before.

    `store` is told the file's origin. A file that is imported again with other options replaces itself.
    """
    files = {file.digest: file for file in map(InputFile.at, paths)}.values()
    rows: Counter[InputFile] = Counter()
    new, replaced, stored = {}, [], 0
    with stream.database.write(lock=inputs.lock(stream.name)) as connection:
        for file in files:
            entry = ledger.entry_of(connection, stream.name, kind, file.digest)
            earlier = options_of(entry) if entry else None
            if entry and given not in (None, earlier):
                replaced.append(entry)
            elif file.earlier_options(connection, stream, kind):
                continue
            new[file] = given or earlier or ReadOptions()
        with slots.refitting(connection, stream.name) if replaced else nullcontext():
            for entry in replaced:
                withdrawing.withdraw_import(connection, entry)
            batches = ((file, count, batch) for file in new for count, batch in prepare(file.path, new[file]))
            for file, count, batch in prefetch(batches):
                rows[file] += count
                stored += store(connection, file.path, ledger.origin(stream.name, kind, file.digest), batch)
        for file, options in new.items():
            file.check_unchanged()
            file.enter(connection, stream, kind, options, rows[file])
    return Imported(len(new), len(paths) - len(new), rows.total(), stored, len(replaced))


def _shaped_as(schema: pa.Schema, rows: pa.Table, **changed: pa.Array) -> pa.Table:
    return pa.table({name: rows[name] for name in schema.names} | changed).cast(schema)
