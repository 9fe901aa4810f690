"""Finding the live events that new profiles resemble, by one sparse product for a whole slot."""

from collections.abc import Sequence
from heapq import nlargest
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from eventdetect.arrays import Groups, best_in_groups
from eventdetect.news.online.events import PROFILE_TERMS, Event
from eventdetect.news.online.vectors import Columns, Vector
from eventdetect.slots import PER_DAY

CUES = 20  # An event is filed under this many queries and terms,
QUERY_CUES = 4  # of which so many are its latest queries, and so many the heaviest terms of its queries.
QUERY_WEIGHT = 0.5
CANDIDATES = 3  # For each profile, so many events are put before the judge.
RELATIVES = 10  # So many make its background.
RESEMBLANCE_MIN = 0.02
HALF_DAYS = 2  # As a candidate, an event that has been quiet for this long counts half.


class Recall:
    """A row of cues for each live event, in the order of their founding. That order settles ties."""

    def __init__(self) -> None:
        self._columns = Columns()
        self._terms: list[str] = []
        self._rows: dict[str, int] = {}
        self._events: list[Event] = []
        self._cues, self._weights, self._last = np.zeros((0, CUES), np.int32), np.zeros((0, CUES)), np.zeros(0)

    def file(self, event: Event) -> None:
        if event.id not in self._rows:
            if len(self._events) == len(self._last):
                self._make_room()
            self._rows[event.id] = len(self._events)
            self._events.append(event)
        row, cues = self._rows[event.id], _cues(event)
        self._weights[row], self._last[row] = 0, event.last
        self._cues[row, : len(cues)] = [self._columns[cue] for cue in cues]
        self._weights[row, : len(cues)] = list(cues.values())

    def remove(self, event: Event) -> None:
        row = self._rows.pop(event.id)
        self._weights[row], self._last[row] = 0, -np.inf

    def sighted_in(self, slot: int) -> list[Event]:
        return [self._events[row] for row in np.flatnonzero(self._last[: len(self._events)] == slot).tolist()]

    def biggest_since(self, slot: int, most: int) -> list[Event]:
        recent = (self._events[row] for row in np.flatnonzero(self._last[: len(self._events)] >= slot).tolist())
        return nlargest(most, (event for event in recent if event.volume), key=lambda event: event.volume)

    def look_up(self, profiles: Sequence[Event], slot: int) -> tuple[list[Event], list[Vector]]:
        """The events that the profiles might join, and each profile's background.

        A background holds the terms of the events that the profile resembles, of whatever day. It shows that two
        players are of one team when their own headlines share no word.
        """
        asking = self._columns.cells([_cues(profile) for profile in profiles])
        ends = np.arange(0, self._cues.size + 1, CUES, dtype=np.int32)
        filed = csr_array((self._weights.ravel(), self._cues.ravel(), ends), (len(self._last), len(self._columns)))
        found = (
            filed @ csr_array((asking.weights, (asking.columns, asking.rows)), (len(self._columns), len(profiles)))
        ).tocoo()
        is_near = found.data >= RESEMBLANCE_MIN
        row, profile, resemblance = found.row[is_near], found.col[is_near], found.data[is_near]

        by_profile, quiet_days = Groups(profile, len(profiles)), (slot - self._last[row]) / PER_DAY
        best, _ = best_in_groups(by_profile, resemblance / (1 + quiet_days / HALF_DAYS), CANDIDATES)
        candidates = [self._events[n] for n in np.unique(row[best]).tolist()]
        if not any(profile.with_headline for profile in profiles):  # Only such a trend's background is evidence.
            return candidates, [{} for _ in profiles]
        close, _ = best_in_groups(by_profile, resemblance, RELATIVES)
        relatives = csr_array((resemblance[close], (profile[close], row[close])), (len(profiles), len(self._last)))
        return candidates, self._vectors(relatives @ filed)

    def _vectors(self, matrix: csr_array) -> list[Vector]:
        """Each row's heaviest terms, scaled to unit length."""
        self._terms += reversed(list(islice(reversed(self._columns), len(self._columns) - len(self._terms))))
        cells = matrix.tocoo()
        kept, rows = best_in_groups(Groups(cells.row, matrix.shape[0]), cells.data, PROFILE_TERMS)
        weights = (cells.data[kept] / np.sqrt(rows.sum(cells.data[kept] ** 2))[rows.of]).tolist()
        terms = [self._terms[column] for column in cells.col[kept].tolist()]
        return [dict(zip(terms[part], weights[part], strict=True)) for part in rows.slices()]

    def _make_room(self) -> None:
        """Drop the rows of removed events, and add empty ones."""
        kept = list(self._rows.values())
        spare = len(kept) // 4 + 64
        self._events = [self._events[row] for row in kept]
        self._rows = {event.id: row for row, event in enumerate(self._events)}
        self._cues = np.pad(self._cues[kept], ((0, spare), (0, 0)))
        self._weights = np.pad(self._weights[kept], ((0, spare), (0, 0)))
        self._last = np.pad(self._last[kept], (0, spare))


def _cues(event: Event) -> Vector:
    """Its latest queries, whole and as terms, and then its centroid."""
    cues = {f"?{key}": QUERY_WEIGHT for key in islice(reversed(event.queries), QUERY_CUES)}
    for term, weight in islice(event.asked.items(), QUERY_CUES):
        cues[term] = event.centroid.get(term, 0) + QUERY_WEIGHT * weight / len(event.queries) ** 0.5
    for term, weight in event.centroid.items():
        if len(cues) == CUES:
            break
        cues.setdefault(term, weight)
    return cues
