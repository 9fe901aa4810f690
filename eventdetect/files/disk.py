"""Writing files that only their owner can read, and that appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout


@contextmanager
def private_file(path: Path, mode: str, **options: Any) -> Iterator[IO[Any]]:
    """A file that is safely on disk when the block ends."""
    with open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600), **options) as file:
        yield file
        file.flush()
        os.fsync(file)


def signature(path: Path) -> str:
    """What changes whenever a file is written."""
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}"


def rename(finished: Path, path: Path) -> Path:
    """Give a file its name, in a way that outlives a power cut, as the database's record of it will."""
    finished.replace(path)
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
    return path


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A folder for unfinished files. Those that killed processes left behind are cleared away first."""
    for folder in (parent.parent, parent):
        folder.mkdir(mode=0o700, exist_ok=True)
    with FileLock(parent / ".lock", mode=0o600):
        for other in parent.glob(".unfinished-*"):
            with suppress(Timeout, FileNotFoundError), FileLock(other / "lock", timeout=0):
                shutil.rmtree(other, ignore_errors=True)
        scratch = Path(tempfile.mkdtemp(prefix=".unfinished-", dir=parent))
        in_use = FileLock(scratch / "lock").acquire()
    with in_use:
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
