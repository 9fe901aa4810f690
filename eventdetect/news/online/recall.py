"""Finding the live events that new profiles resemble, for a whole slot at once."""

from collections.abc import Sequence

import numpy as np

from eventdetect.arrays import Groups, Ints, best_in_groups, distinct
from eventdetect.news.online.events import CUES, Event
from eventdetect.news.online.vectors import CELL, Vectors
from eventdetect.slots import PER_DAY

CANDIDATES = 3  # For each profile, so many events are within reach.
RESEMBLANCE_MIN = 0.02
HALF_DAYS = 2  # As a candidate, an event that has been quiet for this long counts half.


class Recall:
    """A row of cues for each live event, in the order of their founding. That order settles ties."""

    def __init__(self) -> None:
        self._rows: dict[str, int] = {}
        self._events: list[Event] = []
        self._cues, self._last = np.zeros((0, CUES), CELL), np.zeros(0)

    def file(self, events: Sequence[Event]) -> None:
        new = [event for event in events if event.id not in self._rows]
        if len(self._events) + len(new) > len(self._last):
            self._make_room(len(new))
        self._rows |= {event.id: row for row, event in enumerate(new, len(self._events))}
        self._events += new
        rows = [self._rows[event.id] for event in events]
        padded = b"".join([event.cues.ljust(CUES * CELL.itemsize, b"\0") for event in events])
        self._cues[rows] = np.frombuffer(padded, CELL).reshape(-1, CUES)
        self._last[rows] = [event.last for event in events]

    def remove(self, event: Event) -> None:
        row = self._rows.pop(event.id)
        self._cues[row], self._last[row] = 0, -np.inf

    def since(self, slot: int) -> list[Event]:
        return self._in_rows(np.flatnonzero(self._last[: len(self._events)] >= slot))

    def look_up(self, profiles: Sequence[Event], slot: int) -> list[Event]:
        asking, filed = Vectors.of([profile.cues for profile in profiles]), self._cues.ravel()
        # A quick first test, on a part of each term, leaves few cues to be sorted.
        is_asked = np.zeros(2**16, bool)
        is_asked[asking.terms.astype(np.uint16)] = True
        cells = np.flatnonzero(is_asked.take(filed["term"].astype(np.uint16)))
        likely = Vectors(cells // CUES, filed["term"][cells].astype(int), filed["weight"][cells], len(self._last))
        found = Vectors(*asking.meetings(likely), len(profiles)).summed()  # Its terms are rows of the table.
        found = found.only(found.weights >= RESEMBLANCE_MIN)
        promise = found.weights / (1 + (slot - self._last[found.terms]) / PER_DAY / HALF_DAYS)
        return self._in_rows(
            distinct(found.terms[best_in_groups(Groups(found.rows, len(profiles)), promise, CANDIDATES)])
        )

    def _in_rows(self, rows: Ints) -> list[Event]:
        return [self._events[row] for row in rows.tolist()]

    def _make_room(self, needed: int) -> None:
        """Drop the rows of removed events, and add empty ones."""
        kept = list(self._rows.values())
        spare = len(kept) // 4 + needed
        self._events = [self._events[row] for row in kept]
        self._rows = {event.id: row for row, event in enumerate(self._events)}
        self._cues = np.concatenate([self._cues[kept], np.zeros((spare, CUES), CELL)])
        self._last = np.pad(self._last[kept], (0, spare))
