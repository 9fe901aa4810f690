"""Importing recorded polls of Google Trends. From the parsed trends on, they take the path of a live poll."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec
import sqlalchemy as sa

from eventdetect.collection import importing, recording
from eventdetect.files import layouts, opening
from eventdetect.files.batch import FileError
from eventdetect.progress import Progress, silent
from eventdetect.settings.files import ReadOptions
from eventdetect.sources import Found, SourceError, cleaning, google_trends
from eventdetect.store.tables.inputs import IMPORTED
from eventdetect.workspace import Stream

Polls = list[tuple[datetime, Found]]


class _Poll(msgspec.Struct):
    observed_at: datetime
    trends: list[google_trends.Trend]


def import_polls(
    stream: Stream, paths: Sequence[Path], options: ReadOptions | None = None, progress: Progress = silent
) -> importing.Imported:
    def prepare(path: Path, options: ReadOptions) -> Iterator[tuple[int, Polls]]:
        for lines in opening.lines(path, options.encoding):
            progress(f"Reading {path.name}", lines.done, 1)
            numbered = zip(lines.rows["row"].to_pylist(), lines.rows["line"].to_pylist(), strict=True)
            polls = [_read(path, row, line, options) for row, line in numbered if line.strip()]
            yield len(polls), polls

    def store(connection: sa.Connection, path: Path, origin: int, polls: Polls) -> int:
        return recording.store_found(connection, stream.name, IMPORTED, polls, origin)

    return importing.import_files(stream, "polls", paths, options, prepare, store)


def _read(path: Path, row: int, line: str, options: ReadOptions) -> tuple[datetime, Found]:
    if opening.UNDECODABLE in line:
        raise FileError(path, f"the line is {opening.not_in(options.encoding)}", row)
    try:
        poll = msgspec.json.decode(line, type=_Poll)
        found = cleaning.clean(google_trends.found(poll.trends))
    except (msgspec.DecodeError, RecursionError, SourceError) as error:
        raise FileError(path, f"expected one poll a line, as JSON with observed_at and trends ({error})", row) from None
    at = poll.observed_at if poll.observed_at.tzinfo else poll.observed_at.replace(tzinfo=ZoneInfo(options.timezone))
    if not layouts.QUERIES.first_year <= at.year <= datetime.now(UTC).year + 1:
        raise FileError(path, f"observed_at is in the year {at.year}", row)
    return at.astimezone(UTC), found
