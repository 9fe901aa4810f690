"""CSV and TSV.

Most lines need no more than cutting at the separator, which Arrow does a column at a time. The rest go to the `csv`
module one by one, so that a stray quotation mark costs its own row and never swallows the rows after it.
"""

import csv
import io
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eventdetect.files import limits, opening
from eventdetect.files.batch import Batch, FileError
from eventdetect.files.layouts import Layout
from eventdetect.settings.files import ReadOptions

SEPARATORS = ",\t;|"
csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))


@dataclass(frozen=True)
class Header:
    row: int
    line: str
    separator: str
    names: list[str]

    @property
    def keeps_quotes(self) -> bool:
        """In TSV, as in the AOL log, quotation marks are as a rule part of the text."""
        return self.separator == "\t" and '"' not in self.line


def batches(path: Path, layout: Layout, options: ReadOptions) -> Iterator[Batch]:
    source = opening.lines(path, options.encoding)
    batch = next(source)
    header = _find_header(path, batch, layout, options)
    places = layout.find(header.names, options.columns)
    batch.rows = batch.rows.slice(header.row)
    batch.unreadable = {row: cause for row, cause in batch.unreadable.items() if row > header.row}
    for following in chain(source, [None]):
        # A quoted cell may run on into the following lines, so the last few wait for them.
        stop = max(batch.rows.num_rows - limits.CELL_LINES, 0) if following else batch.rows.num_rows
        cells, used = _split(batch, stop, header)
        yield Batch(_columns(cells, places, header, layout.ragged, batch.unreadable), batch.done, batch.unreadable)
        if following:
            following.rows = pa.concat_tables([batch.rows.slice(used), following.rows])
            batch = following


def _find_header(path: Path, batch: Batch, layout: Layout, options: ReadOptions) -> Header:
    """The first line that has the columns, whatever titles stand above it."""
    lines = batch.rows["line"][: limits.LINES_ABOVE_HEADER + 1].to_pylist()
    tried = []
    for row, line in enumerate(lines, 1):
        for separator in SEPARATORS:
            header = Header(row, line, separator, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
            if not layout.fault(header.names, options.columns):
                return header
            tried.append(header)
    if opening.UNDECODABLE in lines[0]:
        raise FileError(path, opening.wrong_encoding(options.encoding), 1)
    best = max(tried, key=lambda header: (len(layout.find(header.names, options.columns)), len(header.names) > 1))
    raise FileError(path, str(layout.fault(best.names, options.columns)), best.row)


def _split(batch: Batch, stop: int, header: Header) -> tuple[pa.Table, int]:
    """The `cells` of the records that begin before line `stop`, and how many lines they take."""
    lines, rows = batch.rows["line"].combine_chunks(), batch.rows["row"].to_numpy()
    plain, separator = lines[:stop], header.separator
    kept = pc.not_equal(plain, header.line).to_numpy(zero_copy_only=False)  # Files get joined end to end.
    hard, used = [], stop
    if b'"' in (lines.buffers()[2] or pa.py_buffer(b"")).to_pybytes():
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
        if cells is None or (header.keeps_quotes and not _needed_quotes(cells, texts[start:end])):
            searched, end = max(searched, end - 1), start + 1
            cells = texts[start].split("\t") if header.keeps_quotes else None
        yield start, end, cells


def _needed_quotes(cells: list[str], lines: list[str]) -> bool:
    """Whether these lines of TSV are as Excel or pandas, which quote only where they must, would write these cells."""
    written = io.StringIO()
    csv.writer(written, delimiter="\t", lineterminator="\n").writerow(cells)
    swallows_rows = any("\n" in cell and "\t" in cell for cell in cells)
    return not swallows_rows and written.getvalue() == "\n".join(lines) + "\n"


def _columns(
    table: pa.Table, places: dict[str, int], header: Header, ragged: bool, unreadable: dict[int, str]
) -> pa.Table:
    cells, rows, width = table["cells"].combine_chunks(), table["row"].to_numpy(), len(header.names)
    offsets = cells.offsets.to_numpy()
    starts, counts = offsets[:-1], np.diff(offsets)
    misfits = counts < (0 if ragged else len(header.names) - (header.names[-1] == ""))
    if counts.max(initial=0) > width:
        extra = pc.binary_join(pc.list_slice(cells, width), "")
        misfits |= pc.not_equal(pc.utf8_trim_whitespace(extra), "").to_numpy(zero_copy_only=False)
    for row, count in zip(rows[misfits].tolist(), counts[misfits].tolist(), strict=True):
        unreadable.setdefault(row, f"the header has {width} cells and this row has {count}")
    columns = {
        name: cells.values.take(pa.array(starts + place, mask=counts <= place)) for name, place in places.items()
    }
    return pa.table({"row": rows, **columns})
