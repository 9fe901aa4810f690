"""Running ECO on the months of a stream's click log. `status` imports this, so the detector is imported late."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import sqlalchemy as sa

from eventdetect.clicks import click_events
from eventdetect.clicks.eco.events import ClickEvent
from eventdetect.errors import EventDetectError
from eventdetect.garbage import seldom_collected
from eventdetect.progress import Progress, silent
from eventdetect.store import aliases, click_files, event_rows
from eventdetect.store.revising import revising
from eventdetect.workspace import Stream

if TYPE_CHECKING:
    from eventdetect.clicks.eco.pipeline import Result

METHOD = ("clicks/eco/*.py", "arrays.py", "ids.py", "personal.py", "queries.py", "text.py", "settings/languages.py")


@dataclass(frozen=True)
class Detected:
    months: int = 0  # Read by this run.
    changed: int = 0  # Events that it found or changed.
    events: int = 0  # In the stream, if any month was read.


@dataclass(frozen=True)
class MonthState:
    month: date
    files: int
    state: str  # up to date, not read, out of date, retired, or stray dates
    last_day: date | None = None  # The last with real traffic.
    searches: int | None = None
    left_out: dict[str, int] = field(default_factory=dict)  # The searches that each kind of pruning removed.


@cache
def version() -> str:
    """A hash of the method's own code, so that no change to it can leave old findings in place."""
    files = sorted(file for pattern in METHOD for file in Path(__file__).parents[1].glob(pattern))
    return _digest([file.read_text(encoding="utf-8") for file in files])


def _digest(value: object) -> str:
    return blake2b(msgspec.json.encode(value), digest_size=16).hexdigest()


@dataclass(frozen=True)
class _Ledger:
    """What a stream's months should have been read from, and what they were read from."""

    files: dict[date, list[str]]
    retired: set[date]  # Their clicks are deleted, so their findings stand whatever changes.
    inputs: dict[date, str]
    settings: Any
    read: dict[date, tuple[str, Any]]

    @classmethod
    def of(cls, connection: sa.Connection, stream: Stream) -> "_Ledger":
        settings, retired = stream.settings, click_files.retired_months(connection, stream.name)
        # Retired files keep their names, so deleting a month makes no later one stale.
        names = click_files.by_month(connection, stream.name, retired_too=True)
        files = {month: paths for month, paths in names.items() if month not in retired}
        inputs = {month: _digest([names[held] for held in settings.clicks.window(month, names)]) for month in files}
        shaping = {"version": version(), "language": settings.language, "ignore_queries": settings.ignore_queries}
        shaping = msgspec.json.decode(msgspec.json.encode(shaping | msgspec.structs.asdict(settings.clicks)))
        return cls(files, retired, inputs, shaping, click_events.months(connection, stream.name))

    def stale(self) -> list[date]:
        return [month for month, inputs in self.inputs.items() if self.read.get(month) != (inputs, self.settings)]

    def void(self) -> set[date]:
        """The months whose findings must not be joined to new ones: made in another way, or from files now gone."""
        other = {month for month, (_, used) in self.read.items() if used != self.settings or month not in self.files}
        return other - self.retired


def logged_months(stream: Stream) -> list[date]:
    with stream.database.read() as connection:
        return list(click_files.by_month(connection, stream.name))


def stale_months(stream: Stream) -> list[date]:
    """The months that were never read, or were read from other files, with other settings or by another version."""
    with stream.database.read() as connection:
        return _Ledger.of(connection, stream).stale()


def stored_presets(stream: Stream) -> set[str]:
    with stream.database.read() as connection:
        return {used["preset"] for _, used in click_events.months(connection, stream.name).values()}


def states(stream: Stream) -> list[MonthState]:
    with stream.database.read() as connection:
        ledger, summaries = _Ledger.of(connection, stream), click_events.summaries(connection, stream.name)
    stale, found = ledger.stale(), []
    is_young = all(summary.is_stray for summary in summaries.values())
    for month in sorted(ledger.files.keys() | ledger.retired):
        files = len(ledger.files.get(month, ()))
        state = "retired" if month in ledger.retired else "out of date" if month in ledger.read else "not read"
        if month in stale or not (summary := summaries.get(month)):
            found.append(MonthState(month, files, state))
            continue
        if state != "retired":
            state = "stray dates" if summary.is_stray and not is_young else "up to date"
        found.append(MonthState(month, files, state, max(summary.last_day, month), summary.searches, summary.left_out))
    return found


@seldom_collected()
def run(
    stream: Stream,
    month: date | None = None,
    *,
    catch_up: bool = False,
    redo: bool = False,
    progress: Progress = silent,
) -> Detected:
    """Bring one month up to date (with `catch_up`, those before it too), or all of them. All or nothing is stored.

    Months that were read with other settings or by another version are always read again, so old and new never mix.
    """
    with stream.database.read() as connection:
        ledger = _Ledger.of(connection, stream)
    void = ledger.void()
    wanted = [
        one
        for one in (ledger.files if redo else ledger.stale())
        if month is None or one == month.replace(day=1) or (catch_up and one < month) or one in void
    ]
    if not wanted and not void:
        return Detected()
    try:
        found = _read(stream, ledger, wanted, progress)
    except EventDetectError:
        with stream.database.read() as connection:
            if _Ledger.of(connection, stream).files == ledger.files:
                raise
        return run(stream, month, catch_up=catch_up, redo=redo, progress=progress)  # A file was forgotten meanwhile.
    with stream.database.write(lock=event_rows.lock(stream.name, "clicks")) as connection:
        return _store(connection, stream, ledger, found)


def refresh(connection: sa.Connection, stream: Stream, progress: Progress = silent) -> None:
    """Read again the months whose files the caller's transaction has changed. It holds `event_rows.lock`."""
    ledger = _Ledger.of(connection, stream)
    wanted = [month for month in ledger.stale() if month in ledger.read]
    if wanted or ledger.void():
        _store(connection, stream, ledger, _read(stream, ledger, wanted, progress))


def preview(stream: Stream, progress: Progress = silent) -> list[ClickEvent]:
    """The events that the stream's settings give. Nothing is stored."""
    from eventdetect.clicks.eco import months

    with stream.database.read() as connection:
        files = _Ledger.of(connection, stream).files
    return months.detect(_paths(stream, files), stream.settings, stream.name, progress)


def _read(stream: Stream, ledger: _Ledger, wanted: list[date], progress: Progress) -> "dict[date, Result]":
    from eventdetect.clicks.eco import months

    return dict(months.read(_paths(stream, ledger.files), wanted, stream.settings, progress))


def _paths(stream: Stream, files: Mapping[date, list[str]]) -> dict[date, list[Path]]:
    return {month: [stream.home / name for name in names] for month, names in files.items()}


def _store(connection: sa.Connection, stream: Stream, used: _Ledger, found: "dict[date, Result]") -> Detected:
    from eventdetect.clicks.eco import months

    # Files may have come or gone meanwhile. What was read from others than today's may hold text that was forgotten.
    now = _Ledger.of(connection, stream)
    fresh = {month: result for month, result in found.items() if used.inputs[month] == now.inputs.get(month)}
    old = click_events.readings(connection, stream.name)
    click_events.delete_months(connection, stream.name, now.void() | fresh.keys())
    for month, result in fresh.items():
        click_events.add_month(connection, stream.name, month, used.inputs[month], used.settings, result)
    new = {month: old[month] for month in old.keys() - now.void()} | {m: one.reading for m, one in fresh.items()}
    click_events.replace_week(connection, stream.name, new)

    before, after = months.join(old, stream.name), months.join(new, stream.name)
    earlier = {event.id: event for event in months.events(before)}
    events = months.events(after)
    unchanged = {event.id for event in events if earlier.get(event.id) == event}
    with revising(connection, stream.name, stream.settings.language, "clicks") as revision:
        click_events.replace_events(connection, stream.name, events, unchanged)
        aliases.record(connection, months.successors(before, after), [event.id for event in events])
        revision.written.update(event.id for event in events if event.id not in unchanged)
    return Detected(len(fresh), len(events) - len(unchanged), len(events))
