"""The chart of popular queries: what was seen in each slot, and each query's past on it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from eventdetect.slots import HOURS, PER_DAY

RUN_GAP = 2  # Sightings of a query that are more slots apart than this are separate runs, each with its own volume.


class Sighting(NamedTuple):
    """One query in one slot."""

    slot: int
    key: str
    query: str
    rank: int | None
    volume: int | None
    hour: float  # When it was first listed in the slot.


class Past(NamedTuple):
    """What a query had done on the chart before a sighting."""

    trending_hours: int  # Since its present stay began. A day's absence ends a stay.
    returns: int  # How often it has left the chart and come back. Forecasts and lotteries do so all the time.


class Chart:
    def __init__(self, sightings: Iterable[Sighting]) -> None:
        """Spellings of one query in one slot are one sighting, with the best of each figure, whatever their order."""
        self.by_slot: dict[int, list[Sighting]] = defaultdict(list)
        self._slots: dict[str, list[int]] = defaultdict(list)
        ordered = sorted(sightings, key=lambda s: (s.slot, s.key, s.rank is None, s.rank, s.query))
        for (slot, key), (best, *others) in groupby(ordered, lambda s: (s.slot, s.key)):
            for other in others:
                volume = max(best.volume or 0, other.volume or 0) or None
                best = best._replace(volume=volume, hour=min(best.hour, other.hour))
            self._slots[key].append(slot)
            self.by_slot[slot].append(best)

    def past(self, sighting: Sighting, lookback: int) -> Past:
        slots = self._slots[sighting.key]
        oldest, now = bisect_right(slots, sighting.slot - lookback), bisect_right(slots, sighting.slot) - 1
        first = now
        while first > oldest and slots[first] - slots[first - 1] <= PER_DAY:
            first -= 1
        returns = sum(slots[n + 1] - slots[n] > RUN_GAP for n in range(oldest, now))
        return Past((sighting.slot - slots[first]) * HOURS, returns)
