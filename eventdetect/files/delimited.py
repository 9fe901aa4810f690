"""CSV and TSV.

Most lines need no more than cutting at the separator, which Arrow does a column at a time. The rest go to the `csv`
module one by one, so that a stray quotation mark costs its own row and never swallows the rows after it. The CSV
readers of Arrow and DuckDB do let it, and searchers type many such marks.
"""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from statistics import mode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eventdetect.files import limits, opening, values
from eventdetect.files.batch import FileError, RawRows
from eventdetect.files.layouts import Layout, is_numbered
from eventdetect.settings.files import ReadOptions

SEPARATORS = ",\t;|"
csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))


@dataclass(frozen=True)
class Header:
    row: int  # 0 if the file has none.
    line: str
    separator: str
    names: list[str]
    places: dict[str, int]  # Of the layout's columns.

    @property
    def keeps_quotes(self) -> bool:
        """In TSV, as in the AOL log, quotation marks are as a rule part of the text."""
        return self.separator == "\t" and '"' not in self.line


def batches(path: Path, layout: Layout, options: ReadOptions) -> Iterator[RawRows]:
    source = opening.lines(path, options.encoding)
    batch = next(source)
    header = _find_header(path, batch.rows["line"][: limits.LINES_ABOVE_HEADER + 1].to_pylist(), layout, options)
    names = {name: header.names[place].strip() for name, place in header.places.items()}
    batch.rows = batch.rows.slice(header.row)
    for following in chain(source, [None]):
        # A quoted cell may run on into the following lines, so the last few wait for them.
        stop = max(batch.rows.num_rows - limits.CELL_LINES, 0) if following else batch.rows.num_rows
        cells, used = _split(batch, stop, header)
        yield RawRows(_columns(cells, header, layout.ragged, batch.unreadable), batch.done, batch.unreadable, names)
        if following:
            batch = RawRows(pa.concat_tables([batch.rows.slice(used), following.rows]), following.done)


def _find_header(path: Path, lines: list[str], layout: Layout, options: ReadOptions) -> Header:
    """The first line that has the columns, whatever titles stand above it."""
    numbered, tried = is_numbered(options.columns), []
    for row, line in enumerate(lines, 1):
        for separator in SEPARATORS:
            names = _cells(line, separator)
            if numbered and len(layout.find(names, {})) < 2:
                continue  # Places fit any line, so only known names show that one is a header.
            tried.append(Header(row, line, separator, names, layout.find(names, options.columns)))
            if not layout.fault(names, options.columns):
                return tried[-1]
    if opening.UNDECODABLE in lines[0]:
        raise FileError(path, f"the file is {opening.not_in(options.encoding)}", 1)
    if numbered:
        tried.append(_no_header(lines, layout, options))
    best = max(tried, key=lambda header: (len(header.places), len(header.names) > 1))
    if fault := layout.fault(best.names, options.columns):
        raise FileError(path, fault, best.row)
    return best


def _no_header(lines: list[str], layout: Layout, options: ReadOptions) -> Header:
    """Columns named by their places. Where several separators are in every line, the others are part of the text."""
    separator = max("\t|;,", key=lambda separator: sum(separator in line for line in lines))
    widths = [len(_cells(line, separator)) for line in lines if separator in line] or [1]
    last_named = max(int(name) for name in options.columns.values() if name.isdecimal())
    names = [str(place + 1) for place in range(max(mode(widths), min(last_named, max(widths))))]
    quotes = '"' if all(line.startswith('"') for line in lines if line) else ""
    return Header(0, quotes, separator, names, layout.find(names, options.columns))


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))[: limits.COLUMNS + 1]


def _split(batch: RawRows, stop: int, header: Header) -> tuple[pa.Table, int]:
    """The `cells` of the records that begin before line `stop`, and how many lines they take."""
    lines, rows = batch.rows["line"].combine_chunks(), batch.rows["row"].to_numpy()
    plain, separator = lines[:stop], header.separator
    # Files that were joined end to end repeat their header.
    kept = pc.not_equal(plain, header.line).to_numpy(zero_copy_only=False)
    hard, used = [], stop
    if values.may_hold(lines, '"'):
        # A line is easy if its quotation marks only wrap cells that hold neither a separator nor another mark.
        wrapped = "" if header.keeps_quotes else f'| *"[^"{separator}]*" *'
        cell = f'(?:[^"{separator}]*{wrapped})'
        easy = pc.match_substring_regex(plain, f"^{cell}(?:[{separator}]{cell})*$")
        hard = np.flatnonzero(kept & ~easy.to_numpy(zero_copy_only=False)).tolist()
        plain = plain if header.keeps_quotes else pc.replace_substring(plain, '"', "")
    kept &= pc.not_equal(pc.ascii_ltrim(plain, f" \t{separator}"), "").to_numpy(zero_copy_only=False)

    records = {}
    for start, end, cells in _quoted_records(lines, hard, header):
        kept[start:end] = False
        used = max(used, end)
        if cells is None:
            batch.unreadable[int(rows[start])] = "a quotation mark is not closed, or not doubled inside a quoted cell"
        else:
            records[start] = cells
    table = pa.table({"row": rows[:stop], "cells": pc.split_pattern(plain, separator)})
    table = table if kept.all() else table.filter(kept)
    if records:
        quoted = pa.table({"row": rows[list(records)], "cells": list(records.values())}, table.schema)
        table = pa.concat_tables([table, quoted])
    return table, used


def _quoted_records(lines: pa.Array, starts: list[int], header: Header) -> Iterator[tuple[int, int, list[str] | None]]:
    """The first line, the line after the last and the cells of each record. A malformed one has no cells."""
    texts = lines.to_pylist() if starts else []
    end = searched = 0
    for start in starts:
        if start < end:
            continue
        # No line is searched twice for a closing mark, which keeps a file full of stray ones quick.
        reach = min(start + (1 if start < searched else limits.CELL_LINES), len(texts))
        following = (texts[place] + "\n" for place in range(start, reach))
        reader = csv.reader(following, delimiter=header.separator, skipinitialspace=True, strict=True)
        cells: list[str] | None
        try:
            cells = next(reader)
        except csv.Error:
            cells = None
        end = start + reader.line_num
        if cells is None or not _was_quoted(cells, texts[start:end], header):
            searched, end = max(searched, end - 1), start + 1
            cells = texts[start].split("\t") if header.keeps_quotes else None
        yield start, end, cells


def _was_quoted(cells: list[str], lines: list[str], header: Header) -> bool:
    """Whether a program quoted these cells, or quotation marks that people typed happen to pair up."""
    if header.keeps_quotes:
        # Excel and pandas quote TSV only where they must.
        written = io.StringIO()
        csv.writer(written, delimiter="\t", lineterminator="\n").writerow(cells)
        holds_rows = any("\n" in cell and "\t" in cell for cell in cells)
        return not holds_rows and written.getvalue() == "\n".join(lines) + "\n"
    are_rows = len(lines) > 1 and all(line.count(header.separator) == len(header.names) - 1 for line in lines)
    # Lines that each have a row's worth of cells are rows, except in documents, where prose may do so by chance.
    return not (are_rows and "query" in header.places)


def _columns(table: pa.Table, header: Header, ragged: bool, unreadable: dict[int, str]) -> pa.Table:
    cells, rows, width = table["cells"].combine_chunks(), table["row"].to_numpy(), len(header.names)
    offsets = cells.offsets.to_numpy()
    starts, counts = offsets[:-1], np.diff(offsets)
    misfits = counts < (0 if ragged else width - (header.names[-1] == ""))  # A header may end in a separator.
    if counts.max(initial=0) > width:
        extra = pc.binary_join(pc.list_slice(cells, width), "")
        misfits |= pc.not_equal(pc.utf8_trim_whitespace(extra), "").to_numpy(zero_copy_only=False)
    columns = {
        name: cells.values.take(pa.array(starts + place, mask=counts <= place)) for name, place in header.places.items()
    }
    if "count" in columns:  # GA4's grand total has no query, and one more cell for its label.
        misfits &= (
            pc.not_equal(pc.ascii_ltrim_whitespace(columns["query"]), "").fill_null(True).to_numpy(zero_copy_only=False)
        )
    for row, count in zip(rows[misfits].tolist(), counts[misfits].tolist(), strict=True):
        unreadable.setdefault(
            row, f"the {'header' if header.row else 'usual row'} has {width} cells and this row has {count}"
        )
    return pa.table({"row": rows, **columns})
