"""Advancing a stream's cursor, and winding it back when history is stale."""

import zlib
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import msgspec
import sqlalchemy as sa

from eventdetect.collection import slots
from eventdetect.news import batches, history, results
from eventdetect.news.online import detector
from eventdetect.news.online.assignment import LiveEvents
from eventdetect.news.online.events import Event
from eventdetect.news.shaping import changed_settings, shaping_settings
from eventdetect.progress import Progress
from eventdetect.slots import SLOT, number, numbered
from eventdetect.store import aliases
from eventdetect.store.tables import news
from eventdetect.store.upsert import upsert
from eventdetect.workspace import Stream


@dataclass
class Detection:
    """What one call of `detect` did."""

    slots: int = 0
    sightings: int = 0
    new_events: int = 0
    rebuilt: str | None = None  # From where history was rebuilt, and why.


class Cursor:
    def __init__(self, stream: Stream, now: datetime, progress: Progress) -> None:
        self.stream, self.now, self.progress = stream, now, progress
        self.done = Detection()
        self._reader = batches.BatchReader(stream)
        self._revision = 0

    def step(self, connection: sa.Connection, redo: bool, rebuild: bool) -> bool:
        """Detect a batch of new slots, or do a whole rebuild so that no reader sees half of one. False if idle."""
        name = self.stream.name
        if not (wanted := slots.requested(connection, name)):
            return False
        first, ready = wanted.first, slots.ready_until(connection, name, self.now) or wanted.last
        stored = history.cursor(connection, name)
        reached, revision = (stored.last_slot, stored.revision) if stored else (first - SLOT, 0)
        cause = self._cause_to_start_over(stored, first, redo) if stored else None
        if not rebuild and (cause or history.stale_from(connection, name)):
            return False
        changed = history.take_changes(connection, name)
        if changed or revision != self._revision:  # What the reader holds may be outdated.
            self._reader = batches.BatchReader(self.stream)

        if cause:
            self._rebuild(connection, first, first, reached, cause)
        elif stored and changed and changed <= reached:
            self._rebuild(connection, first, changed, reached, "input arrived late")
        elif ready > reached:
            _, live = self._resume(connection, first, reached + SLOT)
            batch = next(batches.split(range(number(reached) + 1, number(ready) + 1)))
            self._detect(connection, batch, live, number(ready))
            reached = numbered(batch[-1])
        else:
            return False
        self._revision = revision + 1
        moved = {"first_slot": first, "last_slot": reached, "revision": self._revision}
        upsert(connection, news.streams, [{"stream": name, "settings": shaping_settings(self.stream)} | moved])
        return True

    def _cause_to_start_over(self, stored: sa.Row[Any], first: datetime, redo: bool) -> str | None:
        if changed := changed_settings(self.stream, stored.settings):
            return f"settings changed ({', '.join(changed)})"
        if first < stored.first_slot:
            return "earlier slots were added"
        return "a redo was asked for" if redo else None

    def _resume(self, connection: sa.Connection, first: datetime, slot: datetime) -> tuple[datetime, LiveEvents]:
        """The last checkpoint before a slot: when it was taken, and the events that were live."""
        if not (checkpoint := history.checkpoint_before(connection, self.stream.name, slot)):
            return first - SLOT, LiveEvents([], self.stream.settings.news)
        events = msgspec.msgpack.decode(zlib.decompress(checkpoint.state), type=list[Event])
        return checkpoint.slot, LiveEvents(events, self.stream.settings.news)

    def _rebuild(self, connection: sa.Connection, first: datetime, stale: datetime, last: datetime, cause: str) -> None:
        name = self.stream.name
        resumed, live = self._resume(connection, first, stale)
        former = history.placements(connection, name, resumed)
        history.rewind(connection, name, resumed, list(live.events))
        live.changed.update(live.events)
        self._reader = batches.BatchReader(self.stream)
        for batch in batches.split(range(number(resumed) + 1, number(last) + 1)):
            self._detect(connection, batch, live, number(last))

        # An id that the rebuild did away with leads to the event that took most of its sightings.
        present, standing = history.placements(connection, name, resumed), history.event_ids(connection, name)
        heirs: dict[str, Counter[str]] = defaultdict(Counter)
        for sighting, old in sorted(former.items()):
            if old not in standing and sighting in present:
                heirs[old][present[sighting]] += 1
        aliases.record(connection, {old: votes.most_common(1)[0][0] for old, votes in heirs.items()}, standing=())
        self.done.rebuilt = f"from {resumed + SLOT:%Y-%m-%d %H:%M}, because {cause}"

    def _detect(self, connection: sa.Connection, slots: range, live: LiveEvents, goal: int) -> None:
        self.progress("Detecting", self.done.slots, self.done.slots + goal - slots.start + 1)
        batch = self._reader.read(connection, slots, goal)
        verdicts = list(detector.detect(batch, live)) if batch else []
        live.archive(slots[-1])
        results.write_profiles(connection, self.stream, verdicts)
        results.write_events(connection, self.stream, live.changed.values(), slots[-1])
        live.changed.clear()
        state = zlib.compress(msgspec.msgpack.encode(list(live.events.values())), 1)
        upsert(
            connection, news.checkpoints, [{"stream": self.stream.name, "slot": numbered(slots[-1]), "state": state}]
        )
        self.done.slots += len(slots)
        self.done.sightings += len(verdicts)
        self.done.new_events += sum(assignment.verdict == "new" for _, assignment in verdicts)
