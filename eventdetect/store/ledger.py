"""The ledger: which files have been imported, and how they were read."""

from typing import Any

import sqlalchemy as sa

from eventdetect.store.tables.click_files import imported_files
from eventdetect.store.upsert import upsert


def imported(connection: sa.Connection, stream: str, kind: str) -> dict[str, sa.Row[Any]]:
    """A stream's files of one kind, by digest."""
    entries = sa.select(imported_files).where(imported_files.c.stream == stream, imported_files.c.kind == kind)
    return {entry.digest: entry for entry in connection.execute(entries)}


def options_of(connection: sa.Connection, stream: str, kind: str, digest: str) -> str | None:
    """How a file was read, if it has been."""
    entry = sa.select(imported_files.c.options).filter_by(stream=stream, kind=kind, digest=digest)
    options: str | None = connection.scalar(entry)
    return options


def enter(connection: sa.Connection, **entry: Any) -> None:
    upsert(connection, imported_files, [entry])
