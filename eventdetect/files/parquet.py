"""Parquet. Values become text, so that one set of rules reads them whatever their type."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from eventdetect.files import opening
from eventdetect.files.batch import ROWS, Batch, FileError
from eventdetect.files.layouts import Layout
from eventdetect.settings.files import ReadOptions


def batches(path: Path, layout: Layout, options: ReadOptions) -> Iterator[Batch]:
    with _seekable(path) as file:
        try:
            yield from _batches(path, pq.ParquetFile(file, pre_buffer=False), layout, options)
        except (pa.ArrowException, OSError, UnicodeError):
            raise FileError(path, "the Parquet file is cut off or damaged: copy or download it again") from None


def _batches(path: Path, file: pq.ParquetFile, layout: Layout, options: ReadOptions) -> Iterator[Batch]:
    header = file.schema_arrow.names
    if fault := layout.fault(header, options.columns):
        raise FileError(path, fault)
    names = {name: header[place] for name, place in layout.find(header, options.columns).items()}
    for name, own in names.items():
        if pa.types.is_nested(file.schema_arrow.field(own).type):
            raise FileError(path, f"{name} is a list or a structure: choose another with --column {name}=NAME")
    row, unpacked_size, size = 1, 0, path.stat().st_size
    for some in file.iter_batches(ROWS // 4, columns=list(dict.fromkeys(names.values()))):
        unpacked_size += some.nbytes
        opening.check_expansion(path, size, unpacked_size)
        columns = {name: some[own].cast(pa.string()) for name, own in names.items()}
        table = pa.table({"row": np.arange(row, row + len(some)), **columns})
        table.validate(full=True)
        row += len(some)
        yield Batch(table, (row - 1) / max(file.metadata.num_rows, 1))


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
