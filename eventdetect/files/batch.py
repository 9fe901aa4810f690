"""What every stage of reading hands to the next."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from eventdetect.errors import EventDetectError

ROWS = 200_000
T = TypeVar("T")


class FileError(EventDetectError):
    def __init__(self, path: Path, cause: str, row: int | None = None) -> None:
        super().__init__(f"{path}, row {row}: {cause}" if row else f"{path}: {cause}")


@dataclass
class Batch:
    """Some of a file's rows. The column `row` numbers them as an editor numbers the file's lines."""

    rows: pa.Table
    done: float  # The share of the file that has been read.
    unreadable: dict[int, str] = field(default_factory=dict)  # Rows that were left out, and why.


def ahead(items: Iterator[T]) -> Iterator[T]:
    """Make each item in another thread while the one before is being used."""
    thread = ThreadPoolExecutor(1)
    try:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item
    finally:
        thread.shutdown(wait=False)  # After an error, the garbage collector may get here in that very thread.
