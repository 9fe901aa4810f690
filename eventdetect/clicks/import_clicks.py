"""Importing click logs. Each is cleaned once into monthly Parquet, which counts only when the ledger names it."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass, replace
from operator import add
from pathlib import Path

import pyarrow as pa
from xxhash import xxh3_128_hexdigest

from eventdetect.clicks.hash_key import hash_key
from eventdetect.collection.input_file import InputFile, describe
from eventdetect.files import clicks, disk, layouts, opening, ubi
from eventdetect.files.batch import FileError
from eventdetect.files.prefetch import prefetch
from eventdetect.files.set_aside import SetAside
from eventdetect.progress import Progress, silent
from eventdetect.settings.files import ReadOptions
from eventdetect.store import click_files, ledger
from eventdetect.workspace import Stream

KIND = "clicks"
SETTLED_SECONDS = 60
UNFINISHED = {".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload"}


@dataclass(frozen=True)
class ImportedClicks:
    files: int = 0  # Those that were read.
    known_files: int = 0  # Those that had been imported before.
    rows: int = 0  # Clicks, and searches without one.
    skipped: int = 0  # Rows with no query or no user.
    set_aside: int = 0  # Rows that could not be read.
    reports: tuple[str, ...] = ()  # The files that list those.

    def __add__(self, other: "ImportedClicks") -> "ImportedClicks":
        return ImportedClicks(*map(add, astuple(self), astuple(other)))


def inbox(stream: Stream) -> Path:
    return stream.home / "inbox" / stream.name


def ready_files(stream: Stream) -> list[list[Path]]:
    """The inbox's new files, but for those that may still be being written. Each list is to be imported in one call."""
    with stream.database.read() as connection:
        known = ledger.imported(connection, stream.name, KIND)
    seen = {(entry.name, entry.signature) for entry in known.values()}
    logs: list[Path] = []
    parts: list[Path] = []
    for path in filter(_is_settled, sorted(inbox(stream).glob("*"))):
        try:
            if (path.name, opening.signature(path)) in seen or opening.digest(path) in known:
                continue
            is_part = ubi.is_export(path, stream.settings.inbox)
        except FileError:
            is_part = False  # Its own import will give the cause, and the other files go ahead.
        (parts if is_part else logs).append(path)
    return [[path] for path in logs] + ([parts] if parts else [])


def _is_settled(path: Path) -> bool:
    if not path.is_file() or path.name.startswith((".", "_", "~")) or path.suffix.lower() in UNFINISHED:
        return False
    return time.time() - path.stat().st_mtime >= SETTLED_SECONDS


def import_clicks(
    stream: Stream, paths: Sequence[Path], options: ReadOptions | None = None, progress: Progress = silent
) -> ImportedClicks:
    """Each file is stored whole or not at all. One that is imported again with other options replaces itself.

    Without options, files in the inbox are read as the stream's settings say.
    """
    files = [InputFile.at(path) for path in paths]
    # The searches of a UBI export may be in one file and its clicks in another.
    parts = [file for file in files if ubi.is_export(file.path, options or _usual_options(stream, file))]
    logs = [([file], layouts.CLICKS) for file in files if file not in parts] + [(parts, ubi.LAYOUT)]
    return sum((_import(stream, log, layout, options, progress) for log, layout in logs if log), ImportedClicks())


def _usual_options(stream: Stream, file: InputFile) -> ReadOptions:
    return stream.settings.inbox if file.path.parent.resolve() == inbox(stream).resolve() else ReadOptions()


def _import(
    stream: Stream, log: list[InputFile], layout: layouts.Layout, given: ReadOptions | None, progress: Progress
) -> ImportedClicks:
    """Import one log: a single file, or all the files of a UBI export."""
    key, whole, folder = hash_key(stream), _as_one(log), stream.home / KIND / stream.name
    with stream.database.read() as connection:
        earlier = whole.earlier_options(connection, stream, KIND)
        paths = click_files.paths_of(connection, stream.name, whole.digest)
    if earlier and given in (None, earlier) and all((stream.home / path).exists() for path in paths):
        return ImportedClicks(known_files=len(log))
    options = given or earlier or _usual_options(stream, whole)
    # Named after all that decides their content, so ECO can tell by the names alone whether a month has changed.
    name = xxh3_128_hexdigest(f"{whole.digest} {describe(options)}".encode() + key)
    skipped = 0

    def usable(tables: Iterable[pa.Table]) -> Iterator[pa.Table]:
        nonlocal skipped
        for table in tables:
            kept = clicks.usable(table)
            skipped += table.num_rows - kept.num_rows
            yield kept

    with disk.scratch_folder(folder) as scratch:
        aside = SetAside(scratch / "report")
        tables = prefetch(
            clicks.clean(rows, key) for file in log for rows in aside.read(file.path, layout, options, progress)
        )
        written = clicks.write_months(usable(ubi.join(tables, scratch) if layout is ubi.LAYOUT else tables), scratch)
        for file in log:
            file.check_unchanged()
        if skipped and not written:
            advice = "import its searches and events together" if layout is ubi.LAYOUT else "name them with --column"
            raise FileError(whole.path, f"no row has both a user and a query: {advice}")
        months = []
        for month, (unfinished, count) in written.items():
            path = disk.rename(unfinished, folder / f"{month:%Y-%m}-{name}.parquet").relative_to(stream.home)
            months.append({"month": month, "path": path.as_posix(), "clicks": count})
        reports = (str(disk.rename(aside.report, folder / f"set-aside-{name}.csv")),) if aside.count else ()

    rows = sum(count for _, count in written.values())
    with stream.database.write(lock=f"{KIND} {stream.name}") as connection:
        for part in log:  # So that the inbox knows each file again.
            part.enter(connection, stream, KIND, options, 0)
        whole.enter(connection, stream, KIND, options, rows + skipped + aside.count, aside.count)
        click_files.replace_months(connection, stream.name, whole.digest, months)
    for old in paths - {month["path"] for month in months}:
        (stream.home / old).unlink(missing_ok=True)
    return ImportedClicks(len(log), 0, rows, skipped, aside.count, reports)


def _as_one(log: list[InputFile]) -> InputFile:
    """The files of a UBI export are joined, so their clicks are stored under one digest for them all."""
    digests = sorted({file.digest for file in log})
    return log[0] if len(digests) == 1 else replace(log[0], digest=xxh3_128_hexdigest("".join(digests).encode()))
