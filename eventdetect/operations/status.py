"""Whether a stream is being fed and is up to date. Monitors call this often, so it imports nothing heavy."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import groupby

from eventdetect import sources
from eventdetect.clicks import monthly
from eventdetect.collection import records, slots
from eventdetect.news import history
from eventdetect.news.shaping import changed_settings
from eventdetect.slots import SLOT
from eventdetect.workspace import Stream

MAX_LAG = 2 * SLOT
FAILING = 3  # Failures in a row. Fewer are everyday noise.
LOOK_BACK = timedelta(days=30)  # For gaps, from the stream's last slot.


@dataclass(frozen=True)
class Health:
    source: str
    gives: str
    state: str  # ok, not asked, waiting, unsteady or failing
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
    cursor = detected.last_slot if detected else None
    stale = list(_behind(configured, health, cursor, now))
    if detected and (changed := changed_settings(stream, detected.settings)):
        stale.append(f"news events were made under other settings ({', '.join(changed)}): run `eventdetect backfill`")
    if stale_from:
        stale.append(f"input changed from {stale_from - SLOT:%Y-%m-%d %H:%M} UTC on: run `eventdetect backfill`")
    if months := monthly.stale_months(stream):
        stale.append(
            f"click events are out of date for {', '.join(f'{m:%Y-%m}' for m in months)}: run `eventdetect eco`"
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
    )


def _behind(
    configured: Sequence[sources.Source], health: Mapping[str, records.Row], cursor: datetime | None, now: datetime
) -> Iterator[str]:
    """Only a stream that has been kept current can fall behind: one of imported history never does."""
    listing = [source for source in configured if source.gives == "queries"]
    asked = [(source, health[source.name]) for source in listing if source.name in health]
    live = [(source, row) for source, row in asked if isinstance(source, sources.LiveSource)]
    if listing and sum(row.failures >= FAILING for _, row in asked) == len(listing):
        yield "every source of queries is failing"
    if live and all(now - row.last_asked_at > timedelta(minutes=source.max_gap_minutes) for source, row in live):
        last = max(row.last_asked_at for _, row in live)
        yield f"nothing has been polled since {last:%Y-%m-%d %H:%M} UTC: is cron or the scheduler running?"
    # A source of history that was last asked near the cursor is on a schedule, and not part of a backfill.
    if live or any(cursor and row.last_asked_at - cursor < MAX_LAG for _, row in asked):
        first_polled = min((row.first_asked_at for _, row in live), default=None)
        lag = now - max(filter(None, [cursor, first_polled]))
        if lag > MAX_LAG:
            yield f"detection is {lag // timedelta(hours=1):,} hours behind"


def _health(source: sources.Source, row: records.Row | None) -> Health:
    if not row:
        return Health(source.name, source.gives, "not asked")
    state = "failing" if row.failures >= FAILING else "unsteady" if row.failures else "waiting" if row.message else "ok"
    return Health(source.name, source.gives, state, row.failures, row.last_answered_at, row.message)


def _gaps(rows: Sequence[records.Row]) -> Iterator[Gap]:
    for kind, group in groupby(rows, key=lambda row: row.status):
        if kind != "complete":
            run = list(group)
            yield Gap(run[0].slot - SLOT, run[-1].slot, len(run), kind, run[-1].reason)
