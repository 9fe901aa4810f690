"""The folder in which click logs are dropped. `status` looks at it too, so no file is opened here."""

import time
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from eventdetect.files import disk
from eventdetect.settings.checks import suggestion

FOLDER = "inbox"
SETTLED_SECONDS = 60
UNFINISHED = {".tmp", ".temp", ".part", ".partial", ".filepart", ".crdownload"}


def stream_folder(home: Path, stream: str) -> Path:
    return home / FOLDER / stream


def waiting(home: Path, stream: str, imported: Iterable[Any]) -> list[Path]:
    """The files that are ready, and that none of the ledger's `imported` entries knows by name, size and time."""
    seen = {(entry.name, entry.signature) for entry in imported}
    ready = (
        path for path in sorted(stream_folder(home, stream).glob("*")) if path.is_file() and not _why_not_ready(path)
    )
    return [path for path in ready if (path.name, disk.signature(path)) not in seen]


def passed_over(home: Path, streams: Collection[str]) -> list[tuple[Path, str]]:
    """Each file under the inbox folder that none of these streams will take as it is, and why."""
    root = home / FOLDER
    # Hidden files, such as .DS_Store, are nobody's logs. The first pattern follows a stream's folder that is a link.
    found = {*root.glob("[!.]*/**/[!.]*"), *root.glob("[!.]*")}
    return [(path, why) for path in sorted(found) if path.is_file() and (why := _why_not(path, root, streams))]


def _why_not(path: Path, root: Path, streams: Collection[str]) -> str | None:
    *folders, _ = path.relative_to(root).parts
    if not folders:
        return f"It is in no stream's folder: move it to {root / 'STREAM'}."
    if folders[0] not in streams:
        hint = f" ({suggestion(folders[0], streams)})" if streams else ""
        return f"There is no stream {folders[0]}{hint}: add it to the settings file, or move the file."
    if len(folders) > 1:
        return f"It is in a subfolder: move it to {root / folders[0]}."
    return _why_not_ready(path)


def _why_not_ready(path: Path) -> str | None:
    if path.name.startswith((".", "_", "~")) or path.suffix.lower() in UNFINISHED:
        return "Its name marks it as unfinished: rename it when it is complete."
    try:
        age = time.time() - path.stat().st_mtime
    except FileNotFoundError:  # It was renamed a moment ago.
        age = 0
    if age < -SETTLED_SECONDS:
        return "Its time of change is in the future: check the clock of the machine that wrote it, and `touch` it."
    return (
        "It changed in the last minute, and may still be being written: the next run takes it."
        if age < SETTLED_SECONDS
        else None
    )
