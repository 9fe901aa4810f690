"""Any table, as batches of clean and typed rows."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import duckdb
import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from eventdetect import engine
from eventdetect.errors import EventDetectError
from eventdetect.files import access_log, delimited, json_lines, opening, parquet, times, values
from eventdetect.files.batch import FileError, RawRows
from eventdetect.files.layouts import Column, Layout
from eventdetect.files.prefetch import prefetch
from eventdetect.progress import Progress, silent
from eventdetect.settings.files import ReadOptions


def read(
    path: Path,
    layout: Layout,
    options: ReadOptions | None = None,
    progress: Progress = silent,
    notes: list[str] | None = None,
) -> Iterator[pa.Table]:
    """Tables with the layout's columns and `row`. The first row that cannot be read is an error.

    `notes` is told which of the file's columns were read.
    """
    for batch in scan(path, layout, options or ReadOptions(), [] if notes is None else notes):
        if batch.unreadable:
            row, cause = min(batch.unreadable.items())
            raise FileError(path, cause, row)
        if batch.rows.num_rows:
            yield batch.rows
        progress(path.name, batch.done, 1)


def scan(path: Path, layout: Layout, options: ReadOptions, notes: list[str]) -> Iterator[RawRows]:
    """As `read`, but rows that cannot be read are left out and listed."""
    names = [column.name for column in layout.columns]
    if unknown := sorted(options.columns.keys() - names):
        raise EventDetectError(f"--column takes {', '.join(names)}, not {unknown[0]!r}")
    if options.day:
        options = msgspec.structs.replace(options, time_format=None)
        columns = [replace(column, required=False) if column.kind == "time" else column for column in layout.columns]
        layout = replace(layout, columns=columns)
    return prefetch(_cleaned(path, layout, options, notes))


def _cells(path: Path, layout: Layout, options: ReadOptions) -> Iterator[RawRows]:
    if opening.start_of(path).startswith(b"PAR1"):
        return parquet.batches(path, layout, options)
    text = opening.first_text(path, options.encoding)
    if not text:
        raise FileError(path, "the file is empty")
    if "\0" in text[:8]:
        raise FileError(path, f"the file is {opening.not_in(options.encoding)}", 1)
    if access_log.is_one(path, options):
        return access_log.batches(path, layout, options)
    is_json = re.match(r"\[?\s*\{", text) or {".json", ".jsonl", ".ndjson"} & set(map(str.lower, path.suffixes[-2:]))
    return json_lines.batches(path, layout, options) if is_json else delimited.batches(path, layout, options)


def _cleaned(path: Path, layout: Layout, options: ReadOptions, notes: list[str]) -> Iterator[RawRows]:
    with engine.connect(options.timezone) as duck:
        cleaner = _Cleaner(duck, layout, options)
        for batch in prefetch(_cells(path, layout, options)):
            chosen = f"Columns: {', '.join(f'{ours}={theirs}' for ours, theirs in batch.names.items())}."
            if chosen not in notes:
                notes.append(chosen)
            for name in (column.name for column in layout.columns if column.kind == "time" and options.day):
                if name in batch.names:
                    raise FileError(path, f"--day is for a file with no dates, and this has {batch.names[name]!r}")
                batch.rows = batch.rows.append_column(name, pa.repeat(str(options.day), len(batch.rows)))
            columns = {column.name: cleaner.column(batch, column) for column in layout.columns}
            rows = pa.table({"row": batch.rows["row"], **columns})
            if batch.unreadable:
                rows = rows.filter(pc.invert(pc.is_in(rows["row"], pa.array(batch.unreadable, pa.int64()))))
            yield RawRows(rows, batch.done, batch.unreadable)


class _Cleaner:
    """Turns cells into values, and notes on the batch the rows where that fails."""

    def __init__(self, duck: duckdb.DuckDBPyConnection, layout: Layout, options: ReadOptions) -> None:
        self._duck, self._layout, self._options = duck, layout, options
        self._order = options.dates
        self._years = range(layout.first_year, datetime.now(UTC).year + 2)

    def column(self, batch: RawRows, column: Column) -> pa.Array:
        present = column.name in batch.rows.column_names
        cells = batch.rows[column.name].combine_chunks() if present else pa.nulls(len(batch.rows), pa.string())
        texts = self._tidied(values.text(cells), column)

        def refuse(where: pa.Array, cause: str) -> None:
            if where.true_count:
                rows, refused = batch.rows["row"].filter(where).to_pylist(), texts.filter(where).to_pylist()
                for row, value in zip(rows, refused, strict=True):
                    shown = "" if self._layout.private or value is None else f" {value[:40]!r}"
                    batch.unreadable.setdefault(row, f"{column.name}{shown} {cause}")

        if values.may_hold(texts, opening.UNDECODABLE):
            refuse(pc.match_substring(texts, opening.UNDECODABLE), f"is {opening.not_in(self._options.encoding)}")
        if not column.blanks:
            refuse(texts.is_null(), "is empty")
        if column.kind == "id" and values.may_hold(texts, "+"):
            cause = "has been rounded, as a spreadsheet does to long numbers (1.2E+15): export the column as text"
            refuse(pc.match_substring_regex(texts, values.ROUNDED), cause)
        if column.kind == "time":
            return self._times(texts, refuse)
        if column.kind == "number":
            numbers = values.number(texts)
            refuse(pc.and_(texts.is_valid(), numbers.is_null()), "is not a number such as 1200, 1,200 or 20K+")
            too_large = pc.greater(numbers, float(column.most))
            refuse(too_large, f"is above {column.most:,}")
            return pc.if_else(too_large, None, numbers).cast(pa.int64())
        # Bytes are quicker to count than characters, and never fewer.
        if (pc.max(pc.binary_length(texts)).as_py() or 0) > column.most:
            refuse(pc.greater(pc.utf8_length(texts), column.most), f"is longer than {column.most:,} characters")
        return texts

    def _tidied(self, texts: pa.Array, column: Column) -> pa.Array:
        # The row that sums up a table of totals has its label where the day is or, with no days, where the query is.
        if column.blanks and column.kind == ("query" if self._options.day else "time"):
            texts = values.nullify(texts, values.SUM_LABELS)
        if column.kind == "query":
            return values.url_decoded(texts)
        if column.name == "page":
            return values.without_point_zero(texts)
        return values.nullify(texts) if column.kind == "number" else texts

    def _times(self, texts: pa.Array, refuse: Callable[[pa.Array, str], None]) -> pa.Array:
        time_format = self._options.time_format
        if not self._order and not time_format:
            numbered = pc.match_substring_regex(texts, times.NUMBERED)
            self._order = times.evident_order(texts) if numbered.true_count else None
            if numbered.true_count and not self._order:
                cause = "may have its day or its month first: say which with --dates day-first or --dates month-first"
                refuse(numbered, cause)
                texts = pc.if_else(numbered, None, texts)
        moments = times.parse(self._duck, texts, self._options, self._order)
        cause = "is not a time such as 2024-03-01 14:30:00+01:00. For another spelling give --time-format"
        refuse(
            pc.and_(texts.is_valid(), moments.is_null()), f"is not written as {time_format}" if time_format else cause
        )
        first, end = (
            pa.scalar(datetime(y, 1, 1, tzinfo=UTC), times.TIME) for y in (self._years.start, self._years.stop)
        )
        outside = pc.or_(pc.less(moments, first), pc.greater_equal(moments, end))
        refuse(outside, f"is not in the years {self._years[0]} to {self._years[-1]}")
        return moments
