"""Importing click logs. Each file is cleaned once into monthly Parquet, and counts only when the ledger names it."""

import csv
import os
import shutil
import tempfile
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock, Timeout
from xxhash import xxh3_128_hexdigest

from eventdetect.files import clicks, layouts, limits, opening, scan, ubi
from eventdetect.files.batch import FileError, ahead
from eventdetect.jobs.hash_key import hash_key
from eventdetect.jobs.ledger import Found, describe
from eventdetect.progress import Progress, silent
from eventdetect.settings.files import ReadOptions
from eventdetect.store import click_files
from eventdetect.workspace import Stream

KIND = "clicks"
SETTLED_SECONDS = 60
UNFINISHED = {".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload"}


@dataclass
class ImportedClicks:
    files: int = 0  # Those that were read.
    known_files: int = 0  # Those that had been imported before.
    rows: int = 0  # Clicks and searches without one.
    skipped: int = 0  # Rows with no query or no user.
    set_aside: int = 0  # Rows that could not be read.
    reports: tuple[str, ...] = ()  # Files that list those rows.


def inbox(stream: Stream) -> Path:
    return stream.home / "inbox" / stream.name


def ready_files(stream: Stream) -> list[Path]:
    """The inbox's files that have not been imported, but for those that may still be being written."""
    with stream.database.read() as connection:
        known = click_files.imported(connection, stream.name, KIND)
    seen = {(entry.name, entry.signature) for entry in known.values()}
    ready = []
    for path in sorted(inbox(stream).glob("*")):
        if not path.is_file() or path.name.startswith((".", "_", "~")) or path.suffix.lower() in UNFINISHED:
            continue
        if time.time() - path.stat().st_mtime < SETTLED_SECONDS:
            continue
        try:
            if (path.name, opening.signature(path)) in seen or opening.digest(path) in known:
                continue
        except FileError:
            pass  # Its own import will say so, and the other files go ahead.
        ready.append(path)
    return ready


def import_clicks(
    stream: Stream, paths: Sequence[Path], options: ReadOptions | None = None, progress: Progress = silent
) -> ImportedClicks:
    """Each file is stored whole or not at all. One that is imported again with other options replaces itself."""
    options = options or ReadOptions()
    files = [Found.at(path) for path in paths]
    key = hash_key(stream)
    result = ImportedClicks()
    # The searches of a UBI export may be in one file and its clicks in another.
    ubi_files = [found for found in files if ubi.is_export(found.path, options)]
    for log in filter(None, [*([found] for found in files if found not in ubi_files), ubi_files]):
        with stream.database.read() as connection:
            known = click_files.imported(connection, stream.name, KIND).get(_as_one(log).digest)
        if known and known.options == describe(options):
            result.known_files += len(log)
            continue
        with _scratch(stream.home / KIND / stream.name) as scratch:
            _Import(stream, log, options, key, scratch, progress).run(log is ubi_files, result)
    return result


def _as_one(log: list[Found]) -> Found:
    digests = sorted({found.digest for found in log})
    return log[0] if len(digests) == 1 else replace(log[0], digest=xxh3_128_hexdigest("".join(digests).encode()))


@dataclass
class _Import:
    stream: Stream
    log: list[Found]
    options: ReadOptions
    key: bytes
    scratch: Path
    progress: Progress
    skipped: int = 0
    set_aside: int = 0

    def run(self, is_ubi: bool, result: ImportedClicks) -> None:
        layout = ubi.LAYOUT if is_ubi else layouts.CLICKS
        rows = ahead(clicks.clean(rows, self.key) for found in self.log for rows in self._readable(found, layout))
        written = clicks.write_months(self._usable(ubi.join(rows, self.scratch) if is_ubi else rows), self.scratch)
        whole, folder = _as_one(self.log), self.scratch.parent
        count = sum(count for _, count in written.values())
        if self.skipped and not count:
            hint = (
                "import its searches and events together" if is_ubi else "check the columns, or name them with --column"
            )
            raise FileError(whole.path, f"no row has both a user and a query: {hint}")

        name = xxh3_128_hexdigest(f"{whole.digest} {describe(self.options)}".encode() + self.key)
        months = []
        for month, (file, clicks_in_month) in written.items():
            path = file.replace(folder / f"{month:%Y-%m}-{name}.parquet").relative_to(self.stream.home)
            months.append({"month": month, "path": path.as_posix(), "clicks": clicks_in_month})
        if self.set_aside:
            result.reports += (str((self.scratch / "report").replace(folder / f"set-aside-{name}.csv")),)
        _sync(folder)
        with self.stream.database.write(lock=f"{KIND} {self.stream.name}") as connection:
            whole.enter(
                connection, self.stream, KIND, self.options, count + self.skipped + self.set_aside, self.set_aside
            )
            replaced = click_files.replace_months(connection, self.stream.name, whole.digest, months)
        for old in replaced:
            (self.stream.home / old).unlink(missing_ok=True)
        result.files += len(self.log)
        result.rows += count
        result.skipped += self.skipped
        result.set_aside += self.set_aside

    def _readable(self, found: Found, layout: layouts.Layout) -> Iterator[pa.Table]:
        """A file's rows. Those that cannot be read are listed by number, never by content."""
        rows = unreadable = 0
        first = None

        def check(most_rows: float) -> None:
            if first and unreadable > limits.UNREADABLE_SHARE * most_rows:
                share = (
                    f"{unreadable:,} of {rows:,} rows are unreadable, and the limit is {limits.UNREADABLE_SHARE:.0%}"
                )
                raise FileError(found.path, f"{first[1]} ({share})", first[0])

        with open(self.scratch / "report", "a", encoding="utf-8", errors="replace", opener=clicks.private) as file:
            report = csv.writer(file, lineterminator="\n")
            if not file.tell():
                report.writerow(["file", "row", "cause"])
            for batch in scan(found.path, layout, self.options):
                rows, unreadable = (
                    rows + batch.rows.num_rows + len(batch.unreadable),
                    unreadable + len(batch.unreadable),
                )
                first = first or min(batch.unreadable.items(), default=None)
                check(4 * rows / batch.done)  # Give up early once the rest of the file cannot make up for it.
                report.writerows((found.path.name, *entry) for entry in sorted(batch.unreadable.items()))
                yield batch.rows
                self.progress(found.path.name, batch.done, 1)
        found.check_unchanged()
        check(rows)
        self.set_aside += unreadable

    def _usable(self, tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
        for rows in tables:
            usable = pc.and_(pc.and_(rows["user"].is_valid(), rows["query"].is_valid()), rows["time"].is_valid())
            kept = rows if pc.all(usable).as_py() else rows.filter(usable)
            self.skipped += rows.num_rows - kept.num_rows
            yield kept


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """A folder for one import's unfinished files. Those of imports that were killed are cleared away first."""
    for private in (folder.parent, folder):
        private.mkdir(mode=0o700, exist_ok=True)
    with FileLock(folder / ".lock"):
        for other in folder.glob(".unfinished-*"):
            try:
                with FileLock(other / "lock", timeout=0):
                    shutil.rmtree(other, ignore_errors=True)
            except (Timeout, FileNotFoundError):
                continue
        scratch = Path(tempfile.mkdtemp(prefix=".unfinished-", dir=folder))
        in_use = FileLock(scratch / "lock")
        in_use.acquire()
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        in_use.release()


def _sync(folder: Path) -> None:
    """Make the new names outlive a power cut, as the ledger's entry will."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)
