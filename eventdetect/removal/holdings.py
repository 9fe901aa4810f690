"""What is stored: the streams, and the files that were imported into them."""

from datetime import date, datetime
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from eventdetect import sources
from eventdetect.collection import slots
from eventdetect.errors import EventDetectError
from eventdetect.files import opening
from eventdetect.settings.checks import suggestion
from eventdetect.slots import day_of
from eventdetect.store import click_files, event_rows, ledger, withdrawing
from eventdetect.store.ledger import State
from eventdetect.store.tables import stream_names
from eventdetect.wording import days
from eventdetect.workspace import Stream, Workspace

_NOTES = {State.TRIMMED: "its start was forgotten", State.EXPIRED: "partly expired"}


class StreamRow(NamedTuple):
    stream: str
    sources: int
    imports: int
    news_days: str
    news_events: int
    click_months: int
    click_events: int


class ImportRow(NamedTuple):
    id: str
    stream: str
    kind: str
    file: str
    rows: int
    within: str
    imported: datetime
    note: str


def streams(workspace: Workspace) -> list[StreamRow]:
    """Those in the settings, and those that hold data."""
    rows = []
    with workspace.database.read() as connection:
        for name in sorted({*workspace.settings.names(), *stream_names(connection)}):
            listed = slots.with_queries(connection, name)
            news, clicks = (
                connection.scalar(sa.select(sa.func.count()).where(table.c.stream == name)) or 0
                for table in event_rows.EVENTS.values()
            )
            is_wrong = name in workspace.settings.mistakes
            rows.append(
                StreamRow(
                    name,
                    0 if is_wrong else len(sources.configured(workspace.settings.stream(name))),
                    len(_wholes(connection, name)),
                    days(*(day_of(slot, "UTC") for slot in listed)) if listed else "",
                    news,
                    len(click_files.by_month(connection, name, retired_too=True)),
                    clicks,
                )
            )
    return rows


def chosen(workspace: Workspace, name: str | None) -> list[Stream]:
    """One stream, which must exist, or else all."""
    with workspace.database.read() as connection:
        names = stream_names(connection) or ["default"]
    if name and name not in (known := {*names, *workspace.settings.names()}):
        raise EventDetectError(f"there is no stream {name}: {suggestion(name, known)}")
    return [workspace.stream(one) for one in ([name] if name else names)]


def imports(connection: sa.Connection, stream: str | None = None) -> list[ImportRow]:
    entries = _wholes(connection, stream)
    periods = {name: withdrawing.periods(connection, name) for name in {entry.stream for entry in entries}}
    return [_row(entry, periods[entry.stream].get(ledger.origin_of(entry))) for entry in entries]


def _row(entry: ledger.Entry, period: tuple[date, date] | None) -> ImportRow:
    note = _NOTES.get(entry.state, "") if entry.traced else "can be forgotten only by period"
    within = days(*period) if period else ""
    return ImportRow(
        ledger.id_of(entry), entry.stream, entry.kind, entry.name, entry.rows_read, within, entry.imported_at, note
    )


def by_id(connection: sa.Connection, id: str, stream: str | None) -> ledger.Entry:
    for entry in _wholes(connection, stream):
        if ledger.id_of(entry) == id.strip().lower():
            return entry
    raise EventDetectError(f"no import{_into(stream)} has the id {id}: see `eventdetect imports`")


def by_file(connection: sa.Connection, path: Path, stream: str | None) -> ledger.Entry:
    """A file is known by its bytes or, if it is no longer there, by its name."""
    entries = ledger.standing(connection, stream)
    digest = opening.digest(path) if path.exists() else None
    same = _wholes_of(connection, [entry for entry in entries if entry.digest == digest])
    named = _wholes_of(connection, [entry for entry in entries if entry.name == path.name])
    if len(found := same if digest else named) == 1:
        return found[0]
    if not (choices := same or named):
        raise EventDetectError(f"{path} has not been imported{_into(stream)}: see `eventdetect imports`")
    cause = "matches several imports" if found else "differs from what was imported under that name"
    listed = (f"--import {ledger.id_of(entry)} (stream {entry.stream}, {entry.imported_at:%F %R})" for entry in choices)
    raise EventDetectError(f"{path} {cause}: choose with {' or '.join(listed)}")


def _wholes(connection: sa.Connection, stream: str | None) -> list[ledger.Entry]:
    """The files of a UBI export are one import."""
    return [entry for entry in ledger.standing(connection, stream) if not entry.part_of]


def _wholes_of(connection: sa.Connection, files: list[ledger.Entry]) -> list[ledger.Entry]:
    wanted = {(file.stream, file.kind, file.part_of or file.digest) for file in files}
    return [entry for entry in _wholes(connection, None) if (entry.stream, entry.kind, entry.digest) in wanted]


def _into(stream: str | None) -> str:
    return f" into stream {stream}" if stream else ""
