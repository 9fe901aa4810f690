"""Importing click logs. Each is cleaned once into monthly Parquet, which counts only when the ledger names it."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace
from operator import add
from pathlib import Path

import msgspec
from xxhash import xxh3_128_hexdigest

from eventdetect.clicks import click_store
from eventdetect.clicks.click_store import KIND
from eventdetect.clicks.hash_key import hash_key
from eventdetect.collection.input_file import InputFile, describe, options_of
from eventdetect.errors import Mistake
from eventdetect.files import access_log, clicks, disk, log_layouts, opening, ubi
from eventdetect.files.batch import FileError
from eventdetect.files.inbox import stream_folder, waiting
from eventdetect.files.layouts import Layout
from eventdetect.files.prefetch import prefetch
from eventdetect.files.set_aside import SetAside
from eventdetect.progress import Progress, silent
from eventdetect.settings.files import ReadOptions
from eventdetect.store import click_files, ledger
from eventdetect.wording import count
from eventdetect.workspace import Stream


@dataclass(frozen=True)
class ImportedClicks:
    files: int = 0  # Those that were read.
    known_files: int = 0  # Those that had been imported before.
    rows: int = 0  # Clicks, and searches without one.
    skipped: int = 0  # Rows with no query, user or time.
    set_aside: int = 0  # Rows that could not be read.
    reports: tuple[str, ...] = ()  # The files that list those.
    personal: int = 0  # Rows that seem to hold an email address, or a phone or account number.
    erased: int = 0  # Rows of users who have been erased.
    searches: int = 0  # What rows of totals add up to.
    notes: tuple[str, ...] = ()  # Which columns were read.
    lacking: tuple[str, ...] = ()  # The columns that skipped rows left blank.

    def __add__(self, other: "ImportedClicks") -> "ImportedClicks":
        return ImportedClicks(*map(add, astuple(self), astuple(other)))

    def lines(self) -> list[str]:
        """What to tell the user, but for the rows that were set aside."""
        lines = list(dict.fromkeys(self.notes))
        if self.files:
            totals = f", {self.searches:,} searches in all" if self.searches else ""
            lines.append(f"Imported {count(self.files, 'file')}: {count(self.rows, 'row')}{totals}.")
        if self.skipped:
            lines.append(f"Skipped {count(self.skipped, 'row')} with no {' or no '.join(sorted({*self.lacking}))}.")
        if self.personal:
            lines.append(f"Left out {count(self.personal, 'row')} with an email address, or a phone or account number.")
        if self.erased:
            lines.append(f"Left out {count(self.erased, 'row')} of erased users.")
        if self.known_files:
            lines.append(f"{count(self.known_files, 'file')} had been imported before.")
        return lines


def inbox(stream: Stream) -> Path:
    return stream_folder(stream.home, stream.name)


def ready_files(stream: Stream) -> list[list[Path]]:
    """The inbox's new files, but for those that may still be being written. Each list is to be imported in one call."""
    with stream.database.read() as connection:
        known = ledger.imported(connection, stream.name, KIND)
    logs: list[Path] = []
    parts: list[Path] = []
    for path in waiting(stream.home, stream.name, known.values()):
        try:
            if opening.digest(path) in known:
                continue
            is_part = ubi.is_export(path, stream.settings.inbox)
        except FileError:
            is_part = False  # Its own import will give the cause, and the other files go ahead.
        (parts if is_part else logs).append(path)
    return [[path] for path in logs] + ([parts] if parts else [])


def import_clicks(
    stream: Stream, paths: Sequence[Path], options: ReadOptions | None = None, progress: Progress = silent
) -> ImportedClicks:
    """Each file is stored whole or not at all. One that is imported again with other options replaces itself.

    Without options, files in the inbox are read as the stream's settings say.
    """
    files = [InputFile.at(path) for path in paths]
    # The searches of a UBI export may be in one file and its clicks in another.
    parts = [file for file in files if ubi.is_export(file.path, options or _usual_options(stream, file))]
    logs = [[file] for file in files if file not in parts] + [parts]
    try:
        return sum((_import(stream, log, options, progress) for log in logs if log), ImportedClicks())
    except FileError as error:
        names_an_option = " --" in str(error)
        if options or not names_an_option or not all(_is_in_inbox(stream, file) for file in files):
            raise
        table = f"[streams.{stream.name}.inbox]"
        hint = f'For the inbox, options go under {table} in the settings file, as in columns = {{ OURS = "YOURS" }}'
        raise Mistake(f"{error}. {hint}") from None


def _is_in_inbox(stream: Stream, file: InputFile) -> bool:
    return file.path.parent.resolve() == inbox(stream).resolve()


def _usual_options(stream: Stream, file: InputFile) -> ReadOptions:
    return stream.settings.inbox if _is_in_inbox(stream, file) else ReadOptions()


def _import(stream: Stream, log: list[InputFile], given: ReadOptions | None, progress: Progress) -> ImportedClicks:
    """Import one log: a single file, or all the files of a UBI export."""
    key, whole, folder = hash_key(stream), _as_one(log), click_store.folder(stream)
    with stream.database.read() as connection:
        earlier = whole.earlier_options(connection, stream, KIND)
        paths = click_files.paths_of(connection, stream.name, whole.digest)
    if earlier and given in (None, earlier) and all((stream.home / path).exists() for path in paths):
        return ImportedClicks(known_files=len(log))
    options = given or earlier or _usual_options(stream, whole)
    # Named after all that decides their content, so ECO can tell by the names alone whether a month has changed.
    name = xxh3_128_hexdigest(f"{whole.digest} {describe(options)}".encode() + key)
    layout = _layout_of(whole.path, options)
    counts = log_layouts.what_it_counts(options.columns)
    _check_same_kind(stream, whole, counts)
    # A total belongs to the day that it names, wherever midnight fell.
    reading = msgspec.structs.replace(options, timezone="UTC") if counts == "totals" else options
    sieve = clicks.Sieve(counts)
    notes: list[str] = []

    with disk.scratch_folder(folder) as scratch:
        aside, columns = SetAside(scratch / "report"), log_layouts.as_chosen(layout, options.columns)
        tables = prefetch(
            clicks.clean(rows, key) for file in log for rows in aside.read(file.path, columns, reading, progress, notes)
        )
        if columns.join:
            tables = clicks.join(tables, columns.join, scratch)
        written = clicks.write_months(map(sieve, tables), scratch, counts)
        for file in log:
            file.check_unchanged()
        _check_most_are_kept(whole.path, sieve, layout, options, notes)
        skipped = sieve.lacking.total()
        rows_read = sieve.kept + skipped + sieve.personal + aside.count
        report = aside.report if aside.count else None
        stored = click_store.keep(
            stream, whole, log, options, name, written, report=report, rows_read=rows_read, set_aside=aside.count
        )
    return ImportedClicks(
        files=len(log),
        rows=stored,
        skipped=skipped,
        set_aside=aside.count,
        reports=(str(folder / f"{click_store.REPORT}{name}.csv"),) if report else (),
        personal=sieve.personal,
        erased=sieve.kept - stored,
        searches=sieve.searches,
        notes=tuple(notes),
        lacking=tuple(sieve.lacking),
    )


def _layout_of(path: Path, options: ReadOptions) -> Layout:
    if ubi.is_export(path, options):
        return ubi.LAYOUT
    return access_log.LAYOUT if access_log.is_one(path, options) else log_layouts.USERS


def _check_same_kind(stream: Stream, file: InputFile, counts: log_layouts.Counts) -> None:
    with stream.database.read() as connection:
        entries = ledger.standing(connection, stream.name)
    for entry in (entry for entry in entries if entry.kind == KIND and entry.digest != file.digest):
        has_totals = bool(options_of(entry).columns.get("count"))
        if has_totals != (counts == "totals"):
            held = "totals" if has_totals else "single searches"
            cause = f"the stream {stream.name} holds {held}, and totals cannot be compared with single searches"
            raise FileError(file.path, f"{cause}: choose another with --stream")


def _check_most_are_kept(
    path: Path, sieve: clicks.Sieve, layout: Layout, options: ReadOptions, notes: list[str]
) -> None:
    """A log that is mostly blank has, as a rule, been read from the wrong column."""
    lacking = sieve.lacking.copy()
    if sieve.kept and "query" in options.columns:
        del lacking["query"]  # In a table of all a site's events, most are no searches.
    if sieve.kept and layout is ubi.LAYOUT:
        del lacking["time"]  # Early versions give none to a search that had no event.
    if lacking.total() <= sieve.kept + sieve.personal:
        return
    [(name, rows)] = lacking.most_common(1)
    if layout is ubi.LAYOUT:
        advice = "Import the export's searches and events together"
    elif name == "query" and sieve.kept:
        advice = "Name the right column with --column query=NAME, or this one if such rows are no searches"
    elif name == "user":
        advice = "Name the right column with --column user=NAME or --column session=NAME, or take those rows out"
    else:
        advice = f"Name the right column with --column {name}=NAME"
    total = sieve.kept + sieve.personal + sieve.lacking.total()
    raise FileError(path, f"{rows:,} of {count(total, 'row')} have no {name}. {notes[-1]} {advice}")


def _as_one(log: list[InputFile]) -> InputFile:
    """The files of a UBI export are joined, so their clicks are stored under one digest for them all."""
    digests = sorted({file.digest for file in log})
    return log[0] if len(digests) == 1 else replace(log[0], digest=xxh3_128_hexdigest("".join(digests).encode()))
