"""Moving a stream's cursor: turning stored inputs into news events."""

import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import msgspec
import sqlalchemy as sa

from eventdetect import online
from eventdetect.jobs import batches, results
from eventdetect.online import detector
from eventdetect.online.assignment import LiveEvents
from eventdetect.online.events import Event
from eventdetect.progress import Progress, silent
from eventdetect.slots import SLOT, number, numbered
from eventdetect.store import aliases, history, inputs, slots
from eventdetect.store.tables.inputs import slots as slots_table
from eventdetect.store.tables.news import checkpoints, events, streams
from eventdetect.store.upsert import upsert
from eventdetect.workspace import Stream


@dataclass
class Detection:
    """What one call of `detect` did."""

    slots: int = 0
    sightings: int = 0
    new_events: int = 0
    rebuilt: str | None = None  # From where history was rebuilt, and why.


def request(stream: Stream, first: datetime, last: datetime) -> None:
    """Ask for these slots to be detected."""
    with stream.database.write(inputs.lock(stream.name)) as connection:
        slots.request(connection, stream.name, first, last, stream.settings.timezone)


def detect(
    stream: Stream,
    *,
    redo: bool = False,
    rebuild: bool = True,
    then_archive: bool = True,
    now: datetime | None = None,
    progress: Progress = silent,
) -> Detection:
    """Detect every requested slot that is ready, in order, after rebuilding whatever history is stale.

    With `rebuild=False` a stale stream is left as it is, for a later call to rebuild once.
    """
    run = _Run(stream, now or datetime.now(UTC), progress)
    more = True
    while more:
        with stream.database.write(history.lock(stream.name)) as connection:
            more = run.step(connection, redo, rebuild)
        redo = False
    if then_archive:
        archive(stream)
    return run.done


def archive(stream: Stream) -> int:
    """Mark the events that the cursor has left behind, drop spare checkpoints, and return how many were marked."""
    settings = stream.settings.news
    with stream.database.write(history.lock(stream.name)) as connection:
        cursor = history.cursor(connection, stream.name)
        if not cursor or cursor.settings != _shaping_settings(stream):
            return 0
        kept = checkpoints.c.stream == stream.name
        spare = [
            slot
            for slot in connection.scalars(sa.select(checkpoints.c.slot).where(kept))
            if slot < cursor.last_slot and number(slot) % batches.BATCH_SLOTS
        ]
        connection.execute(checkpoints.delete().where(kept, checkpoints.c.slot.in_(spare)))
        quiet = events.c.last_slot <= cursor.last_slot - timedelta(days=settings.archive_days)
        old = events.c.first_slot <= cursor.last_slot - timedelta(days=settings.max_days)
        closed = events.update().where(events.c.stream == stream.name, events.c.status == "active", quiet | old)
        return connection.execute(closed.values(status="archived")).rowcount


def _shaping_settings(stream: Stream) -> dict[str, Any]:
    """All that events depend on besides inputs. History made under other values is rebuilt."""
    settings = stream.settings
    return msgspec.structs.asdict(settings.news) | {
        "detector": online.VERSION,
        "language": settings.language,
        "ignore_queries": sorted(settings.ignore_queries),
        "own_domains": sorted(settings.own_domains),
    }


class _Run:
    def __init__(self, stream: Stream, now: datetime, progress: Progress) -> None:
        self.stream, self.now, self.progress = stream, now, progress
        self.done = Detection()
        self._reader = batches.BatchReader(stream)
        self._revision = 0

    def step(self, connection: sa.Connection, redo: bool, rebuild: bool) -> bool:
        """One transaction: a batch of new slots, or a whole rebuild, so that no reader sees half of one."""
        name = self.stream.name
        if not (wanted := slots.extent(connection, slots_table, name)):
            return False
        first, last = wanted[0], slots.ready_until(connection, name, self.now) or wanted[1]
        cursor = history.cursor(connection, name)
        reached = cursor.last_slot if cursor else first - SLOT
        cause = cursor and self._cause_to_start_over(cursor, first, redo)
        if not rebuild and (cause or history.stale_from(connection, name)):
            return False
        changed = history.take_changes(connection, name)
        if cause:
            changed = first
        is_stale = bool(cursor and changed and changed <= reached)
        if not is_stale and last <= reached:
            return False

        checkpoint = history.checkpoint_before(connection, name, changed if changed and is_stale else reached + SLOT)
        resumed = checkpoint.slot if checkpoint else first - SLOT
        remembered = _decode(checkpoint.state) if checkpoint else []
        live = LiveEvents(remembered, self.stream.settings.news)
        revision = cursor.revision if cursor else 0
        if is_stale or revision != self._revision:
            self._reader = batches.BatchReader(self.stream)  # What it remembers may be out of date.
        if is_stale:
            self.done.rebuilt = f"from {resumed + SLOT:%Y-%m-%d %H:%M}, because {cause or 'input arrived late'}"
            former = history.placements(connection, name, resumed)
            history.rewind(connection, name, resumed, list(live.events))
            live.changed.update(live.events)

        last = max(last, reached)
        for batch in batches.split(range(number(resumed) + 1, number(last) + 1)):
            self.progress("Detecting", self.done.slots, self.done.slots + number(last) - batch.start + 1)
            self._detect(connection, batch, live)
            if batch[-1] >= number(reached):
                break
        if is_stale:
            self._forward_ids(connection, former, history.placements(connection, name, resumed))
        self._revision = revision + 1
        moved = {"first_slot": first, "last_slot": numbered(batch[-1]), "revision": self._revision}
        upsert(connection, streams, [{"stream": name, "settings": _shaping_settings(self.stream)} | moved])
        return True

    def _cause_to_start_over(self, cursor: sa.Row[Any], first: datetime, redo: bool) -> str | None:
        settings = _shaping_settings(self.stream)
        if changed := [key for key, value in settings.items() if cursor.settings.get(key) != value]:
            return f"settings changed ({', '.join(changed)})"
        if first < cursor.first_slot:
            return "earlier slots were added"
        return "a redo was asked for" if redo else None

    def _detect(self, connection: sa.Connection, slots: range, live: LiveEvents) -> None:
        batch = self._reader.read(connection, slots)
        verdicts = list(detector.detect(batch, live)) if batch else []
        live.archive(slots[-1])
        results.write_profiles(connection, self.stream, verdicts)
        results.write_events(connection, self.stream, live.changed.values(), slots[-1])
        live.changed.clear()
        state = zlib.compress(msgspec.msgpack.encode(list(live.events.values())), 1)
        connection.execute(checkpoints.insert().values(stream=self.stream.name, slot=numbered(slots[-1]), state=state))
        self.done.slots += len(slots)
        self.done.sightings += len(verdicts)
        self.done.new_events += sum(assignment.verdict == "new" for _, assignment in verdicts)

    def _forward_ids(self, connection: sa.Connection, former: dict[Any, str], present: dict[Any, str]) -> None:
        """An id that the rebuild did away with leads to the event that took most of its sightings."""
        heirs: dict[str, Counter[str]] = defaultdict(Counter)
        standing = set(connection.scalars(sa.select(events.c.id).where(events.c.stream == self.stream.name)))
        for sighting, old in sorted(former.items()):
            if old not in standing and sighting in present:
                heirs[old][present[sighting]] += 1
        aliases.record(connection, {old: votes.most_common(1)[0][0] for old, votes in heirs.items()}, standing=())


def _decode(state: bytes) -> list[Event]:
    return msgspec.msgpack.decode(zlib.decompress(state), type=list[Event])
