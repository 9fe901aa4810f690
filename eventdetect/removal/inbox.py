"""The originals of imported click logs that still lie in a stream's inbox."""

from collections.abc import Collection
from pathlib import Path

import sqlalchemy as sa

from eventdetect.clicks.click_store import KIND
from eventdetect.files import opening
from eventdetect.files.batch import FileError
from eventdetect.files.inbox import stream_folder
from eventdetect.store import ledger
from eventdetect.wording import count
from eventdetect.workspace import Stream


def originals(connection: sa.Connection, stream: Stream, entries: Collection[ledger.Entry]) -> dict[Path, str]:
    """The files whose bytes are those of these imports, each with its import's digest."""
    wanted = {entry.digest for entry in entries}
    known = ledger.imported(connection, stream.name, KIND).values()
    wholes = {entry.digest: whole for entry in known if (whole := entry.part_of or entry.digest) in wanted}
    sizes = {int(entry.signature.split()[0]) for entry in known if entry.digest in wholes}
    found = {}
    for path in stream_folder(stream.home, stream.name).glob("*"):
        try:
            if path.is_file() and path.stat().st_size in sizes and (digest := opening.digest(path)) in wholes:
                found[path] = wholes[digest]
        except (FileError, FileNotFoundError):
            continue  # It is no log, or another process has just removed it.
    return found


def notice(connection: sa.Connection, stream: Stream, entries: Collection[ledger.Entry]) -> list[str]:
    if not (paths := originals(connection, stream, entries)):
        return []
    folder = stream_folder(stream.home, stream.name)
    return [f"Yours to delete: {count(len(paths), 'original file')} in {folder}, which the inbox will not read again."]


def strike_off(connection: sa.Connection, stream: Stream, entries: Collection[ledger.Entry]) -> None:
    """Take imports off the ledger. One that is still in the inbox keeps a mark, or the next run would bring it back."""
    waiting = set(originals(connection, stream, entries).values())
    for entry in entries:
        if entry.digest in waiting:
            ledger.mark(connection, entry, ledger.State.FORGOTTEN)
        else:
            ledger.strike(connection, entry)
