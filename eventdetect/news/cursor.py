"""Advancing a stream's cursor, and winding it back when history is stale.

Slots up to the cursor are settled. Those past it are provisional: they leave no checkpoint, and every write does them
over, so they never shape a settled slot.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from eventdetect.collection import slots
from eventdetect.news import batches, checkpoints, history, results
from eventdetect.news.online import detector
from eventdetect.news.online.assignment import LiveEvents
from eventdetect.news.shaping import changed_settings, shaping_settings
from eventdetect.progress import Progress
from eventdetect.slots import EPOCH, PER_DAY, SLOT, between, number, numbered
from eventdetect.store import aliases, event_rows
from eventdetect.store.revising import revising
from eventdetect.store.tables import inputs, news
from eventdetect.store.upsert import upsert
from eventdetect.workspace import Stream

PROVISIONAL_SLOTS = PER_DAY  # If the cursor is further behind than this, a poll still costs no more.
NO_SLOTS = range(0)


@dataclass
class Detection:
    """What one call of `detect` or `detect_open` did."""

    slots: int = 0
    sightings: int = 0
    new_events: int = 0
    rebuilt: str | None = None  # From where history was rebuilt, and why.


class Cursor:
    """Hold `history.lock` for each call."""

    def __init__(self, stream: Stream, now: datetime, progress: Progress) -> None:
        self.stream, self.now, self.progress = stream, now, progress
        self.done = Detection()
        self._reader = batches.BatchReader(stream)
        self._revision = 0
        self._live: LiveEvents | None = None  # As the last step left them, which saves reading its checkpoint back.

    def step(self, connection: sa.Connection, redo: bool, rebuild: bool) -> bool:
        """Detect a batch of new slots, or do a whole rebuild so that no reader sees half of one. False if idle."""
        name = self.stream.name
        wanted, stored = slots.requested(connection, name), history.cursor(connection, name)
        if stored and (stale := self._staleness(connection, stored, wanted, redo)):
            if rebuild:
                self.rebuild(connection, *stale)
            return rebuild
        if not wanted:
            return False
        reached, revision = (stored.last_slot, stored.revision) if stored else (wanted.first - SLOT, 0)
        ready = min(slots.ready_until(connection, name, self.now) or wanted.last, wanted.last)
        if ready <= reached:
            return False
        changed = history.take_changes(connection, name, until=wanted.last)
        if stored and changed and changed <= reached:  # It was stored a moment ago, by another process.
            self.rebuild(connection, changed, "input arrived late")
            return True
        if changed or revision != self._revision:  # What the reader holds may be outdated.
            self._reader, self._live = batches.BatchReader(self.stream), None
        batch = next(batches.split(range(number(reached) + 1, number(ready) + 1)))
        self._write(connection, reached if stored else EPOCH, batch, goal=number(ready))
        self._move(connection, wanted.first, numbered(batch[-1]))
        return True

    def rebuild(self, connection: sa.Connection, stale: datetime, cause: str) -> None:
        """Detect again from the last checkpoint before a slot, as far as the cursor or the slots still reach."""
        name = self.stream.name
        wanted, stored = slots.requested(connection, name), history.cursor(connection, name)
        stale = min(stale, history.take_changes(connection, name, until=wanted.last if wanted else None) or stale)
        self._reader, self._live = batches.BatchReader(self.stream), None
        if not wanted or not stored or stored.last_slot < wanted.first:
            self._write(connection, EPOCH, NO_SLOTS)
            connection.execute(news.streams.delete().filter_by(stream=name))
            return
        last = min(stored.last_slot, wanted.last)
        stale = min(stale, last + SLOT)
        if stored.sealed_slot and wanted.first <= stored.sealed_slot <= last:
            stale = max(stale, stored.sealed_slot + SLOT)
            if "detector" in changed_settings(self.stream, stored.settings):
                checkpoints.start_afresh(connection, self.stream, stored.sealed_slot)
        else:
            history.seal(connection, name, None)
        resumed = checkpoints.last_before(connection, name, stale) or EPOCH
        start = max(resumed + SLOT, wanted.first)
        self._write(connection, resumed, range(number(start), number(last) + 1), goal=number(last), rebuilding=True)
        self._move(connection, wanted.first, last)
        self.done.rebuilt = f"from {start:%Y-%m-%d %H:%M}, because {cause}"

    def look_ahead(self, connection: sa.Connection, open_slot: datetime) -> None:
        """Detect provisionally up to the open slot, unless nothing has come since the last time."""
        name = self.stream.name
        stored = history.cursor(connection, name)
        reached = stored.last_slot if stored else EPOCH
        if reached >= open_slot or (stored and changed_settings(self.stream, stored.settings)):
            return
        sighted = slots.extent(connection, news.profiles, name)
        if history.take_changes(connection, name, after=reached) or not sighted or sighted.last <= reached:
            self.done = self._write(connection, reached, NO_SLOTS, open_slot=open_slot)
            if stored:
                self._move(connection, stored.first_slot, reached)

    def _staleness(
        self, connection: sa.Connection, stored: sa.Row[Any], wanted: slots.Extent | None, redo: bool
    ) -> tuple[datetime, str] | None:
        """From which slot history must be rebuilt, and why."""
        if changed := changed_settings(self.stream, stored.settings):
            return EPOCH, f"settings changed ({', '.join(changed)})"
        if not wanted or wanted.first > stored.first_slot:
            return EPOCH, "earlier slots were removed"
        if wanted.first < stored.first_slot:
            return EPOCH, "earlier slots were added"
        if redo:
            return EPOCH, "a redo was asked for"
        if late := history.stale_from(connection, self.stream.name):
            return late, "input arrived late"
        return (wanted.last + SLOT, "later slots were removed") if wanted.last < stored.last_slot else None

    def _move(self, connection: sa.Connection, first: datetime, last: datetime) -> None:
        stored = history.cursor(connection, self.stream.name)
        self._revision = stored.revision + 1 if stored else 1
        moved = {"first_slot": first, "last_slot": last, "revision": self._revision}
        upsert(
            connection, news.streams, [{"stream": self.stream.name, "settings": shaping_settings(self.stream)} | moved]
        )

    def _write(
        self,
        connection: sa.Connection,
        resumed: datetime,
        settling: range,
        *,
        goal: int = 0,
        rebuilding: bool = False,
        open_slot: datetime | None = None,
    ) -> Detection:
        """Replace all that follows a checkpoint by settled slots, then provisional ones. Returns what those held."""
        stream, name = self.stream, self.stream.name
        live = self._live or checkpoints.load(connection, stream, resumed)
        reached = settling[-1] if settling else number(resumed)
        provisional = self._provisional(connection, reached, open_slot)
        since = numbered(min((event.last for event in live.events.values()), default=number(resumed)))
        with revising(connection, name, stream.settings.language, "news", since) as revision:
            # Only the events that changed after the checkpoint are put back as they were, so a poll writes little.
            former = history.placements(connection, name, resumed)
            rejoined = history.merged_away(connection, live.events)
            outdated = live.events.keys() if rebuilding else live.events.keys() & {*former.values(), *rejoined}
            history.rewind(connection, name, resumed, outdated)
            live.changed.update({id: live.events[id] for id in sorted(outdated)})
            for id in live.events.keys() & rejoined:
                revision.slots.update(between(numbered(live.events[id].first), numbered(live.events[id].last)))

            for batch in batches.split(settling):
                self.progress("Detecting", self.done.slots, self.done.slots + goal - batch.start + 1)
                self._detect(connection, self._reader.judged(connection, batch, goal), live, self.done)
                self.done.slots += len(batch)
                live.archive(batch[-1])
                revision.written |= results.write_events(connection, stream, live, batch[-1])
                checkpoints.save(connection, name, numbered(batch[-1]), live)
            ahead = Detection(slots=len(provisional))
            if provisional:  # With a reader of its own, as these slots are still filling.
                self._detect(connection, batches.BatchReader(stream).judged(connection, provisional), live, ahead)
            revision.written |= results.write_events(connection, stream, live, reached)
            revision.slots.update(map(numbered, [*settling, *provisional]), (slot for slot, _ in former))
            if former:
                _name_heirs(connection, former, history.placements(connection, name, resumed))
        self._live = None if provisional else live
        return ahead

    def _provisional(self, connection: sa.Connection, reached: int, open_slot: datetime | None) -> range:
        """The slots to detect past the cursor: up to the open slot, or else as far as they were detected before."""
        name = self.stream.name
        if not open_slot:
            stored, sighted = history.cursor(connection, name), slots.extent(connection, news.profiles, name)
            if not sighted or (stored and sighted.last <= stored.last_slot):
                return NO_SLOTS
            open_slot = sighted.last
        recent = inputs.slots.c.slot.between(
            numbered(max(reached, number(open_slot) - PROVISIONAL_SLOTS) + 1), open_slot
        )
        known = slots.extent(connection, inputs.slots, name, recent)
        return range(number(known.first), number(known.last) + 1) if known else NO_SLOTS

    def _detect(self, connection: sa.Connection, judged: detector.Judged, live: LiveEvents, done: Detection) -> None:
        verdicts = detector.assign(judged, live, self._reader.rules)
        results.write_profiles(connection, self.stream, verdicts)
        done.sightings += len(verdicts)
        done.new_events += sum(assignment.verdict == "new" for _, assignment in verdicts)


def _name_heirs(connection: sa.Connection, former: history.Placements, present: history.Placements) -> None:
    """An id that was done away with leads to the event that took most of its sightings."""
    standing = event_rows.standing(connection, "news", set(former.values()))
    heirs: dict[str, Counter[str]] = defaultdict(Counter)
    for sighting, old in sorted(former.items()):
        if old not in standing and sighting in present:
            heirs[old][present[sighting]] += 1
    aliases.record(connection, {old: votes.most_common(1)[0][0] for old, votes in heirs.items()}, standing=())
