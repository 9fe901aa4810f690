"""What every stage of reading hands to the next."""

from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from eventdetect.errors import EventDetectError

ROWS = 200_000


class FileError(EventDetectError):
    def __init__(self, path: Path, cause: str, row: int | None = None) -> None:
        super().__init__(f"{path}, row {row}: {cause}" if row else f"{path}: {cause}")


@dataclass
class RawRows:
    """Some of a file's rows. The column `row` numbers them as an editor numbers the file's lines."""

    rows: pa.Table
    done: float  # The share of the file that has been read.
    unreadable: dict[int, str] = field(default_factory=dict)  # Rows that were left out, and why.
    names: dict[str, str] = field(default_factory=dict)  # What the file calls each column.
