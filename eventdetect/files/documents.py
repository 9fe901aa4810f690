"""Files of news articles or posts."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from eventdetect.files import layouts, reader
from eventdetect.progress import Progress
from eventdetect.settings.files import ReadOptions
from eventdetect.wording import count

_WITHDRAWN = "[Removed]"  # NewsAPI's title for an article that it may no longer give.


def read(path: Path, options: ReadOptions, progress: Progress, notes: list[str]) -> Iterator[pa.Table]:
    withdrawn = 0
    for rows in reader.read(path, layouts.DOCUMENTS, options, progress, notes):
        kept = rows.filter(pc.not_equal(rows["title"], _WITHDRAWN).fill_null(True))
        withdrawn += len(rows) - len(kept)
        if len(kept):
            yield kept
    if withdrawn:
        notes.append(f"Skipped {count(withdrawn, 'row')} of {path.name} marked {_WITHDRAWN}.")
