"""What the detector remembers of an event. A profile is held as an event of one sighting, so joining is merging."""

from math import hypot

from msgspec import Struct

from eventdetect.news.online.measures import Vector
from eventdetect.slots import PER_DAY

CENTROID_TERMS = 25


class Member(Struct, array_like=True, gc=False):
    """A profile that brought its event something new."""

    slot: int
    centroid: Vector
    documents: frozenset[int]
    hour: float  # When its documents were published, on average.


class Interest(Struct, array_like=True, gc=False):
    """People's interest in an event through one query."""

    query: str
    terms: tuple[str, ...]
    is_contest: bool
    first: int
    last: int
    sightings: int
    weight: float  # Sightings count for more the higher they rank.
    volumes: dict[int, int] = {}  # By slot.


class Report(Struct, array_like=True, gc=False):
    headline: int  # Equal for syndicated copies.
    hour: float
    relevance: float  # Summed over the profiles that held it, as is `fit`.
    fit: float  # How well it stands for them.
    profiles: int = 1


class Event(Struct, array_like=True):
    id: str
    first: int
    last: int
    members: list[Member]  # Those in the centroid's window.
    total: Vector  # The sum of their centroids.
    centroid: Vector  # Its heaviest terms, heaviest first, scaled to unit length.
    origin: Vector  # The centroid as it stood after the event's first day.
    spellings: dict[str, str]
    queries: dict[str, Interest]
    documents: dict[int, Report]
    titles: dict[int, tuple[str, ...]]  # The terms in the title of each profile's best document.
    timeline: dict[int, float]  # The weight of its sightings in each slot.
    confidence: float
    absorbed: list[str] = []  # The ids of events merged into it.

    def add_sightings(self, other: "Event") -> None:
        """Take another's period, queries and documents, which leaves the centroid as it is."""
        self.last = max(self.last, other.last)
        self.confidence = max(self.confidence, other.confidence)
        self.titles |= other.titles
        for slot, weight in other.timeline.items():
            self.timeline[slot] = self.timeline.get(slot, 0) + weight
        for key, theirs in other.queries.items():
            if (ours := self.queries.setdefault(key, theirs)) is not theirs:
                ours.first, ours.last = min(ours.first, theirs.first), max(ours.last, theirs.last)
                ours.sightings += theirs.sightings
                ours.weight += theirs.weight
                ours.volumes |= theirs.volumes
        for document, new in other.documents.items():
            if (old := self.documents.setdefault(document, new)) is not new:
                old.relevance += new.relevance
                old.fit += new.fit
                old.profiles += new.profiles

    def add_members(self, other: "Event", window: int) -> None:
        """Equation 7: the centroid is the mean over profiles within `window` slots of the newest."""
        members = sorted(self.members + other.members, key=lambda member: member.slot)
        self.members = [member for member in members if member.slot >= members[-1].slot - window]
        added = other.members
        if len(self.members) < len(members):
            self.total, added = {}, self.members
        total = self.total
        for member in added:
            for term, weight in member.centroid.items():
                total[term] = total.get(term, 0) + weight
        heaviest = sorted(total, key=total.__getitem__, reverse=True)[:CENTROID_TERMS]
        self.centroid = unit({term: total[term] for term in heaviest})
        self.spellings = other.spellings | self.spellings
        if members[-1].slot <= self.first + PER_DAY:
            self.origin = self.centroid


def unit(vector: Vector) -> Vector:
    length = hypot(*vector.values())
    return {term: weight / length for term, weight in vector.items()}
