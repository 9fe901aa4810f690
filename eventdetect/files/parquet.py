"""Parquet. Values become text, so that one set of rules reads them whatever their type."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from eventdetect.files import opening
from eventdetect.files.batch import ROWS, FileError, RawRows
from eventdetect.files.layouts import Layout
from eventdetect.settings.files import ReadOptions


def batches(path: Path, layout: Layout, options: ReadOptions) -> Iterator[RawRows]:
    with _seekable(path) as file:
        try:
            yield from _batches(path, file, layout, options)
        except (pa.ArrowException, OSError, UnicodeError):
            raise FileError(path, "the Parquet file is cut off or damaged: copy or download it again") from None


def _batches(path: Path, file: IO[bytes], layout: Layout, options: ReadOptions) -> Iterator[RawRows]:
    schema = pq.read_schema(file)
    if fault := layout.fault(schema.names, options.columns):
        raise FileError(path, fault)
    names = {name: schema.names[place] for name, place in layout.find(schema.names, options.columns).items()}
    for name, own in names.items():
        if pa.types.is_nested(schema.field(own).type):
            raise FileError(path, f"{name} is a list or a structure: choose another with --column {name}=NAME")
    # As dictionaries, texts can be measured before they are spelt out: one long text may stand in a million rows.
    wanted = list(dict.fromkeys(names.values()))
    parquet = pq.ParquetFile(file, pre_buffer=False, read_dictionary=wanted)
    groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
    opening.check_expansion(path, path.stat().st_size, sum(group.total_byte_size for group in groups))
    row, size = 1, 0
    for some in parquet.iter_batches(ROWS // 2, columns=wanted):
        size += sum(map(_size, some.columns))
        opening.check_expansion(path, path.stat().st_size, size)
        columns = {name: _as_text(some[own]) for name, own in names.items()}
        table = pa.table({"row": np.arange(row, row + len(some)), **columns})
        table.validate(full=True)
        row += len(some)
        yield RawRows(table, (row - 1) / max(parquet.metadata.num_rows, 1), names=names)


def _as_text(column: pa.Array) -> pa.Array:
    """pandas turns whole numbers into floats when some are missing. Those that are still exact are written in full."""
    texts = column.cast(pa.string())
    if not pa.types.is_float64(column.type):
        return texts
    whole = pc.and_(pc.equal(column, pc.floor(column)), pc.less(pc.abs(column), 2.0**53))
    return pc.coalesce(pc.if_else(whole, column, None).cast(pa.int64()).cast(pa.string()), texts)


def _size(column: pa.Array) -> int:
    if not pa.types.is_dictionary(column.type):
        return int(column.nbytes)
    return int(pc.sum(pc.binary_length(column.dictionary).take(column.indices), min_count=0).as_py())


@contextmanager
def _seekable(path: Path) -> Iterator[IO[bytes]]:
    with opening.unpacked(path) as (content, file):
        if content is file:
            yield file
            return
        with tempfile.TemporaryFile() as copy:
            while block := content.read(opening.BLOCK):
                opening.check_expansion(path, file.tell(), content.tell())
                copy.write(block)
            yield copy
