"""Click logs that could not be read. The inbox's schedule tries each once a day, and not every ten minutes."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eventdetect.workspace import Stream

REST_SECONDS = 24 * 60 * 60


@contextmanager
def noted(stream: "Stream", log: Sequence[Path]) -> Iterator[None]:
    """Note a fault of the files themselves. Any other, such as a database that is down, may be gone by the next run."""
    from eventdetect.files.batch import FileError

    note = _note(stream, log)  # Now, or a file that is mended during the import would be taken for the bad one.
    try:
        yield
    except Exception as error:
        if isinstance(error, FileError) or isinstance(error.__context__, FileError):
            note.parent.mkdir(exist_ok=True)
            note.touch()
        raise


def is_recent(stream: "Stream", log: Sequence[Path]) -> bool:
    note = _note(stream, log)
    return note.exists() and time.time() - note.stat().st_mtime < REST_SECONDS


def _note(stream: "Stream", log: Sequence[Path]) -> Path:
    """An empty file, whose name changes with the log and with the settings by which it is read."""
    from eventdetect.files import disk

    files = [(str(path), disk.signature(path)) for path in log if path.exists()]
    return stream.home / ".refused" / sha256(repr((files, stream.settings.inbox)).encode()).hexdigest()
