"""Whether a stream is being fed and is up to date. Monitors call this often, so it imports nothing heavy."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import groupby

import sqlalchemy as sa

from eventdetect import sources
from eventdetect.clicks import hash_key, monthly
from eventdetect.collection import records, slots
from eventdetect.errors import EventDetectError
from eventdetect.files import inbox
from eventdetect.news import history
from eventdetect.news.shaping import changed_settings
from eventdetect.slots import SLOT
from eventdetect.store import click_files, ledger
from eventdetect.wording import count
from eventdetect.workspace import Stream, Workspace

MAX_LAG = 2 * SLOT
FAILING = 3  # Failures in a row. Fewer are everyday noise.
LOOK_BACK = timedelta(days=30)  # For gaps, from the stream's last slot.
INBOX_SHOWN = 8
DAGS = {"run": "eventdetect_poll", "backfill": "eventdetect_backfill", "eco": "eventdetect_clicks"}  # By command.


@dataclass(frozen=True)
class Health:
    source: str
    gives: str
    state: str  # ok, not asked, waiting, partial, frozen, unsteady or failing
    failures: int = 0
    last_answered_at: datetime | None = None
    message: str | None = None


@dataclass(frozen=True)
class Gap:
    """Slots in a row that are not complete, with the reason of the last."""

    start: datetime
    end: datetime
    slots: int
    status: str
    reason: str | None


@dataclass(frozen=True)
class ClickImports:
    files: int
    rows: int
    set_aside: int  # Rows that could not be read.
    last_at: datetime


@dataclass(frozen=True)
class Status:
    stream: str
    detected_until: datetime | None
    lag_hours: float | None
    slots: dict[str, int]  # By status.
    undetected: bool  # Queries are stored for ended slots that no run or backfill has asked for.
    sources: tuple[Health, ...]
    gaps: tuple[Gap, ...]
    stale_months: tuple[date, ...]
    stale: tuple[str, ...]  # Why. Empty when all is well.
    click_months: tuple[monthly.MonthState, ...]
    click_imports: ClickImports | None
    inbox: tuple[str, ...]  # The files that are passed over, and why.

    @property
    def has_news(self) -> bool:
        return bool(self.slots or self.undetected or any(source.state != "not asked" for source in self.sources))

    def inbox_in_short(self) -> list[str]:
        more = len(self.inbox) - INBOX_SHOWN
        return [*self.inbox[:INBOX_SHOWN], *([f"And {count(more, 'more file')}."] if more > 0 else [])]

    def check(self) -> None:
        if self.stale:
            raise EventDetectError(f"stream {self.stream} is stale: {'; '.join(self.stale)}")


def status(stream: Stream, *, now: datetime | None = None) -> Status:
    now = now or datetime.now(UTC)
    configured = sources.configured(stream.settings)
    with stream.database.read() as connection:
        detected = history.cursor(connection, stream.name)
        known = slots.requested(connection, stream.name)
        stored = slots.with_queries(connection, stream.name)
        recent = slots.read(connection, stream.name, known.last - LOOK_BACK, known.last) if known else []
        counts = slots.count_by_status(connection, stream.name)
        health = records.health(connection, stream.name)
        stale_from = history.stale_from(connection, stream.name)
        imported = ledger.imported(connection, stream.name, "clicks").values()
        lost = list(_lost_files(connection, stream, has_clicks=bool(imported)))
    cursor = detected.last_slot if detected else None
    stale = [*_behind(stream, health, cursor, now), *lost]
    backfill = remedy(stream, "backfill")
    if detected and (changed := changed_settings(stream, detected.settings)):
        stale.append(f"news events were made under other settings ({', '.join(changed)}): {backfill}")
    if stale_from:
        stale.append(f"input changed from {stale_from - SLOT:%Y-%m-%d %H:%M} UTC on: {backfill}")
    if months := monthly.stale_months(stream):
        stale.append(
            f"click events are out of date for {', '.join(f'{m:%Y-%m}' for m in months)}: {remedy(stream, 'eco')}"
        )
    return Status(
        stream=stream.name,
        detected_until=cursor,
        lag_hours=cursor and round((now - cursor) / timedelta(hours=1), 1),
        slots=counts,
        undetected=any(end <= now - SLOT and not (known and known.first <= end <= known.last) for end in stored or ()),
        sources=tuple(_health(source, health.get(source.name)) for source in configured),
        gaps=tuple(_gaps(recent)),
        stale_months=tuple(months),
        stale=tuple(stale),
        click_months=tuple(monthly.states(stream)),
        click_imports=_click_imports(imported) if imported else None,
        inbox=tuple(_inbox(stream, imported)),
    )


def is_cut_off(stream: Stream) -> bool:
    """Whether every source of queries keeps failing."""
    with stream.database.read() as connection:
        return _all_failing(stream, records.health(connection, stream.name))


def remedy(stream: Stream, name: str) -> str:
    """How to have a command's work done for this stream, in the place where the user is."""
    if stream.in_airflow:
        return f"trigger the DAG `{DAGS[name]}` for the stream {stream.name}"
    return f"run {command(stream, name)}"


def command(stream: Stream, name: str) -> str:
    return f"`eventdetect {name}`" if stream.name == "default" else f"`eventdetect {name} --stream {stream.name}`"


def _click_imports(entries: Collection[records.Row]) -> ClickImports:
    rows, set_aside = sum(entry.rows_read for entry in entries), sum(entry.rows_set_aside for entry in entries)
    return ClickImports(len(entries), rows, set_aside, max(entry.imported_at for entry in entries))


def _inbox(stream: Stream, imported: Collection[records.Row]) -> Iterator[str]:
    """This stream's files that have not been imported, and those that are no stream's."""
    names = Workspace(stream.home).settings.names()
    others = [inbox.stream_folder(stream.home, name) for name in names if name != stream.name]
    passed_over = dict(inbox.passed_over(stream.home, names))
    waiting = dict.fromkeys(
        inbox.waiting(stream.home, stream.name, imported), "It has not been imported yet, unless under another name."
    )
    for path, why in (waiting | passed_over).items():
        if not any(map(path.is_relative_to, others)):
            yield f"{path}: {why}"


def _lost_files(connection: sa.Connection, stream: Stream, has_clicks: bool) -> Iterator[str]:
    """What the database counts on finding in the home folder."""
    paths = [stream.home / path for month in click_files.by_month(connection, stream.name).values() for path in month]
    if has_clicks and (problem := hash_key.problem(connection, stream.home)):
        yield problem
    if lost := [path for path in paths if not path.is_file()]:
        yield (
            f"{len(lost):,} of {count(len(paths), 'file')} of cleaned clicks cannot be found, such as {lost[0]}:"
            " restore the home folder, or import the click logs again"
        )


def _all_failing(stream: Stream, health: Mapping[str, records.Row]) -> bool:
    listing = [source.name for source in sources.configured(stream.settings) if source.gives == "queries"]
    return bool(listing) and all(name in health and health[name].failures >= FAILING for name in listing)


def _behind(stream: Stream, health: Mapping[str, records.Row], cursor: datetime | None, now: datetime) -> Iterator[str]:
    """Only a stream that has been kept current can fall behind: one of imported history never does."""
    listing = [source for source in sources.configured(stream.settings) if source.gives == "queries"]
    asked = [(source, health[source.name]) for source in listing if source.name in health]
    live = [(source, row) for source, row in asked if isinstance(source, sources.LiveSource)]
    if _all_failing(stream, health):
        yield "every source of queries is failing"
    if live and all(now - row.last_asked_at > timedelta(minutes=source.max_gap_minutes) for source, row in live):
        last = max(row.last_asked_at for _, row in live)
        cause = "is the DAG `eventdetect_poll` paused?" if stream.in_airflow else "is cron or the scheduler running?"
        yield f"nothing has been polled since {last:%Y-%m-%d %H:%M} UTC: {cause}"
    # A source of history that was last asked near the cursor is on a schedule, and not part of a backfill.
    if live or any(cursor and row.last_asked_at - cursor < MAX_LAG for _, row in asked):
        first_polled = min((row.first_asked_at for _, row in live), default=None)
        lag = now - max(filter(None, [cursor, first_polled]))
        if lag > MAX_LAG:
            yield f"detection is {lag // timedelta(hours=1):,} hours behind"


def _health(source: sources.Source, row: records.Row | None) -> Health:
    if not row:
        return Health(source.name, source.gives, "not asked")
    if row.status in ("partial", "frozen"):
        state = row.status
    elif row.failures:
        state = "failing" if row.failures >= FAILING else "unsteady"
    else:
        state = "waiting" if row.message else "ok"
    return Health(source.name, source.gives, state, row.failures, row.last_answered_at, row.message)


def _gaps(rows: Sequence[records.Row]) -> Iterator[Gap]:
    for kind, group in groupby(rows, key=lambda row: row.status):
        if kind not in ("complete", "open"):
            run = list(group)
            yield Gap(run[0].slot - SLOT, run[-1].slot, len(run), kind, run[-1].reason)
