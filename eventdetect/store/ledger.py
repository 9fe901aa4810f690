"""The ledger: which files have been imported, how they were read, and what is left of them."""

from enum import StrEnum
from hashlib import blake2b
from typing import Any, TypeAlias

import sqlalchemy as sa

from eventdetect.store.tables.click_files import imported_files
from eventdetect.store.upsert import upsert

Entry: TypeAlias = sa.Row[Any]
ID_BYTES = 6


class State(StrEnum):
    WHOLE = "whole"
    TRIMMED = "trimmed"  # Its early rows were forgotten. Importing it again brings them back.
    EXPIRED = "expired"  # Retention has deleted data that its events were made from.
    FORGOTTEN = "forgotten"  # Entered only so that the inbox, where it still lies, passes it over.


def origin(stream: str, kind: str, digest: str) -> int:
    """The number by which rows name their import. It is stored, so the formula must never change."""
    return int.from_bytes(blake2b(f"{stream} {kind} {digest}".encode(), digest_size=ID_BYTES).digest())


def origin_of(entry: Entry) -> int:
    return origin(entry.stream, entry.kind, entry.digest)


def id_of(entry: Entry) -> str:
    """As users see and type it."""
    return origin_of(entry).to_bytes(ID_BYTES).hex()


def imported(connection: sa.Connection, stream: str, kind: str) -> dict[str, Entry]:
    """A stream's files of one kind, by digest, forgotten ones included."""
    entries = sa.select(imported_files).where(imported_files.c.stream == stream, imported_files.c.kind == kind)
    return {entry.digest: entry for entry in connection.execute(entries)}


def standing(connection: sa.Connection, stream: str | None = None) -> list[Entry]:
    """The files of one stream or of all that have not been forgotten, in order of import."""
    entries = sa.select(imported_files).where(imported_files.c.state != State.FORGOTTEN)
    found = connection.execute(entries.filter_by(stream=stream) if stream else entries)
    return sorted(found, key=lambda entry: (entry.stream, entry.imported_at, entry.name, entry.digest))


def entry_of(connection: sa.Connection, stream: str, kind: str, digest: str) -> Entry | None:
    return connection.execute(sa.select(imported_files).filter_by(stream=stream, kind=kind, digest=digest)).first()


def enter(connection: sa.Connection, **entry: Any) -> None:
    upsert(connection, imported_files, [entry | {"state": State.WHOLE}])


def mark(connection: sa.Connection, entry: Entry, state: State) -> None:
    connection.execute(imported_files.update().where(_with_parts(entry)).values(state=state))


def strike(connection: sa.Connection, entry: Entry) -> None:
    connection.execute(imported_files.delete().where(_with_parts(entry)))


def _with_parts(entry: Entry) -> sa.ColumnElement[bool]:
    c = imported_files.c
    whole = sa.func.coalesce(c.part_of, c.digest)
    return sa.and_(c.stream == entry.stream, c.kind == entry.kind, whole == entry.digest)
