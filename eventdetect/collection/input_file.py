"""Knowing a file again, so that importing it twice costs little and changes nothing."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import sqlalchemy as sa

from eventdetect.files import opening
from eventdetect.files.batch import FileError
from eventdetect.settings.files import ReadOptions
from eventdetect.store import ledger
from eventdetect.store.ledger import State
from eventdetect.workspace import Stream


def describe(options: ReadOptions) -> str:
    return msgspec.json.encode(options, order="sorted").decode()


def options_of(entry: ledger.Entry) -> ReadOptions:
    return msgspec.json.decode(entry.options, type=ReadOptions)


@dataclass(frozen=True)
class InputFile:
    """A file as it was before it was read."""

    path: Path
    signature: str  # Its size and time of change.
    digest: str  # Of its bytes.

    @classmethod
    def at(cls, path: Path) -> "InputFile":
        return cls(Path(path), opening.signature(Path(path)), opening.digest(Path(path)))

    def earlier_options(self, connection: sa.Connection, stream: Stream, kind: str) -> ReadOptions | None:
        """How it was read, if it has been imported and none of it has been forgotten."""
        entry = ledger.entry_of(connection, stream.name, kind, self.digest)
        return options_of(entry) if entry and entry.state in (State.WHOLE, State.EXPIRED) else None

    def check_unchanged(self) -> None:
        if opening.signature(self.path) != self.signature:
            raise FileError(self.path, "the file is still being written: import it when it is complete")

    def enter(
        self,
        connection: sa.Connection,
        stream: Stream,
        kind: str,
        options: ReadOptions,
        rows: int,
        set_aside: int = 0,
        part_of: str | None = None,
    ) -> None:
        """Record it in the ledger."""
        ledger.enter(
            connection,
            stream=stream.name,
            kind=kind,
            digest=self.digest,
            options=describe(options),
            name=self.path.name.encode(errors="replace").decode(),
            signature=self.signature,
            imported_at=datetime.now(UTC),
            rows_read=rows,
            rows_set_aside=set_aside,
            part_of=part_of,
        )
