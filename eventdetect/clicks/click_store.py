"""Changing a stream's cleaned clicks. A Parquet file is written, renamed, and only then named in the database."""

from collections.abc import Callable, Collection, Mapping
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import sqlalchemy as sa
from xxhash import xxh3_64_hexdigest

from eventdetect.collection.input_file import InputFile
from eventdetect.files import clicks, disk
from eventdetect.settings.files import ReadOptions
from eventdetect.store import click_files
from eventdetect.store.tables.click_files import EVERY_STREAM, erased_users
from eventdetect.workspace import Stream

KIND = "clicks"
REPORT = "set-aside-"


def lock(stream: str) -> str:
    """The lock to hold while giving Parquet files their names, or deleting those that the database does not name."""
    return f"{KIND} {stream}"


def folder(stream: Stream) -> Path:
    return stream.home / KIND / stream.name


class Rows(NamedTuple):
    """Some of the rows of Parquet files: those whose value in a column passes a test."""

    column: str
    test: Callable[[pa.ChunkedArray], pa.ChunkedArray]
    name: str  # Differs whenever the test does.

    @classmethod
    def of_users(cls, hashes: Collection[int]) -> "Rows":
        return cls("user", lambda users: pc.is_in(users, pa.array(hashes, pa.uint64())), repr(sorted(hashes)))

    def count_in(self, path: Path) -> int:
        with pq.ParquetFile(path) as file:
            batches = file.iter_batches(columns=[self.column])
            return sum(self.test(batch[self.column]).true_count for batch in batches)

    def copy_without(self, path: Path, scratch: Path) -> Path:
        """The copy has a name of its own, by which ECO sees that the month has changed."""
        month_and_import = "-".join(path.stem.split("-")[:3])
        copy = scratch / f"{month_and_import}-{xxh3_64_hexdigest(f'{path.name} {self.name}'.encode())}.parquet"
        with (
            pq.ParquetFile(path) as file,
            disk.private_file(copy, "wb") as out,
            pq.ParquetWriter(out, file.schema_arrow, **clicks.WRITING) as writer,
        ):
            for group in (file.read_row_group(n, use_threads=False) for n in range(file.num_row_groups)):
                going = self.test(group[self.column])
                writer.write_table(group.filter(pc.invert(going)) if pc.any(going).as_py() else group)
        return copy


def keep(
    stream: Stream,
    whole: InputFile,
    parts: Collection[InputFile],
    options: ReadOptions,
    name: str,
    written: Mapping[date, tuple[Path, int]],
    *,
    report: Path | None,
    rows_read: int,
    set_aside: int,
) -> int:
    """Store a log's months, which lie in a scratch folder, in place of any earlier reading of it.

    Erased users are left out here, under the lock, since one may have been erased while the log was being read.
    Returns the number of rows stored.
    """
    months: list[dict[str, Any]] = []
    with stream.database.write(lock(stream.name)) as connection:
        listed = sa.select(erased_users.c.user_hash).where(erased_users.c.stream.in_([stream.name, EVERY_STREAM]))
        hashes = set(map(int, connection.scalars(listed)))
        erased = Rows.of_users(hashes)
        for month, (path, count) in written.items():
            path = path.rename(path.with_name(f"{month:%Y-%m}-{name}.parquet"))
            if hashes and (going := erased.count_in(path)):
                path, count = erased.copy_without(path, path.parent), count - going
            if count:
                months.append({"month": month, "path": put_in_place(stream, path), "clicks": count})
        if report:
            disk.rename(report, folder(stream) / f"{REPORT}{name}.csv")
        replaced = click_files.paths_of(connection, stream.name, whole.digest)
        for part in parts:  # So that the inbox knows each file again.
            part.enter(connection, stream, KIND, options, 0, part_of=whole.digest)
        whole.enter(connection, stream, KIND, options, rows_read, set_aside)
        click_files.replace_months(connection, stream.name, whole.digest, months)
    if replaced:
        with stream.database.write(lock(stream.name)) as connection:
            sweep(connection, stream, only={_import_of(Path(path)) for path in replaced})
    return sum(month["clicks"] for month in months)


def put_in_place(stream: Stream, finished: Path) -> str:
    """Move a file out of its scratch folder, and return its path as the database is to name it."""
    return disk.rename(finished, folder(stream) / finished.name).relative_to(stream.home).as_posix()


def sweep(connection: sa.Connection, stream: Stream, only: Collection[str] | None = None) -> None:
    """Delete the Parquet files that the database does not name, and the reports of imports that have none left."""
    named = {stream.home / path for paths in click_files.by_month(connection, stream.name).values() for path in paths}
    reports = {folder(stream) / f"{REPORT}{_import_of(path)}.csv" for path in named}
    for path in {*folder(stream).glob("*.parquet"), *folder(stream).glob(f"{REPORT}*")} - named - reports:
        if only is None or _import_of(path) in only:
            path.unlink(missing_ok=True)


def _import_of(path: Path) -> str:
    """The NAME in 2024-03-NAME.parquet, 2024-03-NAME-COPY.parquet and set-aside-NAME.csv."""
    return "".join(path.stem.split("-")[2:3])
