"""The chart of popular queries: what was seen in each slot, and for how long it has been there."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from eventdetect.slots import HOURS, PER_DAY


class Sighting(NamedTuple):
    """One query in one slot."""

    slot: int
    key: str
    query: str
    rank: int | None
    volume: int | None = None


class Chart:
    def __init__(self, sightings: Iterable[Sighting]) -> None:
        """Spellings of one query in one slot are one sighting, with the best rank, whatever their order."""
        self.by_slot: dict[int, list[Sighting]] = defaultdict(list)
        self._slots: dict[str, list[int]] = defaultdict(list)
        for sighting in sorted(sightings, key=lambda s: (s.slot, s.key, s.rank is None, s.rank, s.query)):
            slots = self._slots[sighting.key]
            if not slots or slots[-1] != sighting.slot:
                slots.append(sighting.slot)
                self.by_slot[sighting.slot].append(sighting)
            elif (sighting.volume or 0) > ((kept := self.by_slot[sighting.slot][-1]).volume or 0):
                self.by_slot[sighting.slot][-1] = kept._replace(volume=sighting.volume)

    def trending_hours(self, sighting: Sighting, lookback: int) -> int:
        """How long ago the query's present run on the chart began. A day's absence ends a run."""
        slots = self._slots[sighting.key]
        oldest = bisect_right(slots, sighting.slot - lookback)
        first = bisect_right(slots, sighting.slot) - 1
        while first > oldest and slots[first] - slots[first - 1] <= PER_DAY:
            first -= 1
        return (sighting.slot - slots[first]) * HOURS
