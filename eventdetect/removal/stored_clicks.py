"""Counting and removing cleaned clicks: whole Parquet files, or some rows of each."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import sqlalchemy as sa

from eventdetect.clicks import click_store
from eventdetect.clicks.click_store import Rows
from eventdetect.errors import EventDetectError
from eventdetect.files import disk
from eventdetect.store.click_files import next_month
from eventdetect.store.pools import Condition
from eventdetect.store.tables.click_files import click_files
from eventdetect.workspace import Stream

THREADS = 2
ALL_FILES = sa.true()


def count(connection: sa.Connection, stream: Stream, which: Condition = ALL_FILES, rows: Rows | None = None) -> int:
    return sum(going for _, going in _affected(connection, stream, which, rows))


def remove(
    connection: sa.Connection, stream: Stream, which: Condition = ALL_FILES, rows: Rows | None = None
) -> set[str]:
    """Returns the digests of the logs that lost any. The old files stay on disk until the commit is safe."""
    affected = _affected(connection, stream, which, rows)
    copies = {}
    if rows and (paths := [file.path for file, going in affected if going < file.clicks]):
        with disk.scratch_folder(click_store.folder(stream)) as scratch, ThreadPoolExecutor(THREADS) as pool:
            written = pool.map(lambda path: rows.copy_without(stream.home / path, scratch), paths)
            copies = {path: click_store.put_in_place(stream, copy) for path, copy in zip(paths, written, strict=True)}
    for file, going in affected:
        entry = {"stream": stream.name, "digest": file.digest, "month": file.month}
        shortened = click_files.update().values(path=copies.get(file.path), clicks=file.clicks - going)
        connection.execute((shortened if file.path in copies else click_files.delete()).filter_by(**entry))
    return {file.digest for file, _ in affected}


def _affected(
    connection: sa.Connection, stream: Stream, which: Condition, rows: Rows | None
) -> Sequence[tuple[sa.Row[Any], int]]:
    """Each file that would change, and how many rows it would lose."""
    files = connection.execute(click_files.select().where(click_files.c.stream == stream.name, which)).all()
    if not rows:
        return [(file, 0 if file.retired else file.clicks) for file in files]
    if rows.column == "time" and (month := next((file.month for file in files if file.retired), None)):
        raise EventDetectError(
            f"the clicks of {month:%B %Y} have expired, so its events can only go together: "
            f"give --before {month} or --before {next_month(month)}"
        )
    counted = ((file, rows.count_in(stream.home / file.path)) for file in files if not file.retired)
    return [(file, going) for file, going in counted if going]
