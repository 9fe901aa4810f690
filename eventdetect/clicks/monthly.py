"""Running ECO on the months of a stream's click log. `status` imports this, so the detector is imported late."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import sqlalchemy as sa

from eventdetect.clicks import click_events
from eventdetect.progress import Progress, silent
from eventdetect.store import aliases, click_files
from eventdetect.workspace import Stream

if TYPE_CHECKING:
    from eventdetect.clicks.eco.events import ClickEvent, Finding


@dataclass(frozen=True)
class Detected:
    months: int = 0  # Read by this run.
    changed: int = 0  # Events that it found or changed.
    events: int = 0  # In the stream, if any month was read.


@dataclass(frozen=True)
class _Ledger:
    """What a stream's months should have been read from, and what they were read from."""

    files: dict[date, list[str]]
    inputs: dict[date, str]
    settings: Any
    read: dict[date, tuple[str, Any]]

    @classmethod
    def of(cls, connection: sa.Connection, stream: Stream) -> "_Ledger":
        files, settings = click_files.by_month(connection, stream.name), stream.settings
        windows = {month: [files[held] for held in settings.clicks.window(month, files)] for month in files}
        inputs = {
            month: blake2b(msgspec.json.encode(held), digest_size=16).hexdigest() for month, held in windows.items()
        }
        shaping = {"language": settings.language, "ignore_queries": settings.ignore_queries}
        shaping = msgspec.json.decode(msgspec.json.encode(shaping | msgspec.structs.asdict(settings.clicks)))
        return cls(files, inputs, shaping, click_events.months(connection, stream.name))

    def stale(self) -> list[date]:
        return [month for month, inputs in self.inputs.items() if self.read.get(month) != (inputs, self.settings)]

    def void(self) -> set[date]:
        """The months whose findings must not be joined to new ones: their settings differ, or their files are gone."""
        return {month for month, (_, used) in self.read.items() if used != self.settings or month not in self.files}


def logged_months(stream: Stream) -> list[date]:
    with stream.database.read() as connection:
        return list(click_files.by_month(connection, stream.name))


def stale_months(stream: Stream) -> list[date]:
    """The months that were never read, or were read from other files or with other settings."""
    with stream.database.read() as connection:
        return _Ledger.of(connection, stream).stale()


def run(stream: Stream, month: date | None = None, *, catch_up: bool = False, progress: Progress = silent) -> Detected:
    """Bring one month up to date (with `catch_up`, those before it too), or all of them. All or nothing is stored.

    Months that were read with other settings are always read again, so that old and new never mix.
    """
    with stream.database.read() as connection:
        ledger = _Ledger.of(connection, stream)
    wanted = [
        stale
        for stale in ledger.stale()
        if month is None or stale == month.replace(day=1) or (catch_up and stale < month) or stale in ledger.void()
    ]
    if not wanted and not ledger.void():
        return Detected()

    from eventdetect.clicks.eco import months

    found = dict(months.read(_paths(stream, ledger.files), wanted, stream.settings, progress))
    with stream.database.write(lock=f"eco {stream.name}") as connection:
        return _store(connection, stream, ledger, found)


def preview(stream: Stream, progress: Progress = silent) -> "list[ClickEvent]":
    """The events that the stream's settings give. Nothing is stored."""
    from eventdetect.clicks.eco import months

    with stream.database.read() as connection:
        files = click_files.by_month(connection, stream.name)
    return months.detect(_paths(stream, files), stream.settings, stream.name, progress)


def _paths(stream: Stream, files: Mapping[date, list[str]]) -> dict[date, list[Path]]:
    return {month: [stream.home / name for name in names] for month, names in files.items()}


def _store(connection: sa.Connection, stream: Stream, used: _Ledger, found: "dict[date, list[Finding]]") -> Detected:
    from eventdetect.clicks.eco import months
    from eventdetect.clicks.eco.events import Finding

    # Another run may have stored a month meanwhile, perhaps from newer files than this one saw.
    now = _Ledger.of(connection, stream)
    fresh = {month: found[month] for month in now.stale() if month in found}
    stored = click_events.findings(connection, stream.name)
    old = {month: msgspec.msgpack.decode(packed, type=list[Finding]) for month, packed in stored.items()}
    rows = [
        {
            "month": month,
            "inputs": used.inputs[month],
            "settings": used.settings,
            "findings": msgspec.msgpack.encode(new),
        }
        for month, new in fresh.items()
    ]
    click_events.replace_months(connection, stream.name, rows, now.void())

    before = months.join(old, stream.name)
    after = months.join({month: old[month] for month in old.keys() - now.void()} | fresh, stream.name)
    earlier = {event.id: event for event in months.events(before)}
    events = months.events(after)
    unchanged = {event.id for event in events if earlier.get(event.id) == event}
    click_events.replace_events(connection, stream.name, msgspec.to_builtins(events, builtin_types=[date]), unchanged)
    aliases.record(connection, months.successors(before, after), [event.id for event in events])
    return Detected(len(found), len(events) - len(unchanged), len(events))
