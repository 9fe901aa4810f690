"""Reading a log of which a few rows may be unreadable."""

import csv
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from eventdetect.files import disk, limits
from eventdetect.files.batch import FileError
from eventdetect.files.layouts import Layout
from eventdetect.files.reader import scan
from eventdetect.progress import Progress
from eventdetect.settings.files import ReadOptions


class SetAside:
    """Unreadable rows, listed in a file by number and cause, never by content."""

    def __init__(self, report: Path) -> None:
        self.report = report
        self.count = 0

    def read(
        self, path: Path, layout: Layout, options: ReadOptions, progress: Progress, notes: list[str]
    ) -> Iterator[pa.Table]:
        """A file's readable rows. Too many others are an error."""
        rows = unreadable = 0
        first = None

        def check(most_rows: float) -> None:
            if first and unreadable > limits.UNREADABLE_SHARE * most_rows:
                share = (
                    f"{unreadable:,} of {rows:,} rows are unreadable, and the limit is {limits.UNREADABLE_SHARE:.0%}"
                )
                raise FileError(path, f"{first[1]} ({share})", first[0])

        for batch in scan(path, layout, options, notes):
            rows += batch.rows.num_rows + len(batch.unreadable)
            unreadable += len(batch.unreadable)
            first = first or min(batch.unreadable.items(), default=None)
            # Give up early if they would be too many even for a file four times as long as this one seems.
            check(4 * rows / batch.done)
            if batch.unreadable:
                self._list(path, batch.unreadable)
            yield batch.rows
            progress(path.name, batch.done, 1)
        check(rows)

    def _list(self, path: Path, unreadable: dict[int, str]) -> None:
        with disk.private_file(self.report, "a", encoding="utf-8", errors="replace") as file:
            header = [] if self.count else [("file", "row", "cause")]
            csv.writer(file, lineterminator="\n").writerows(
                [*header, *((path, *row) for row in sorted(unreadable.items()))]
            )
        self.count += len(unreadable)
