"""What the detector remembers of an event. A profile is held as an event of one sighting, so joining is merging."""

import operator
from math import hypot

from msgspec import Struct

from eventdetect.news.online.matching import is_contest
from eventdetect.news.online.vectors import Vector, add, heaviest, unit

PROFILE_TERMS, EVENT_TERMS = 25, 50  # Only the heaviest terms are kept, so that comparing costs the same at any size.


class Member(Struct, array_like=True, gc=False):
    """A profile that brought its event something new."""

    slot: int
    centroid: Vector
    documents: frozenset[int]
    hour: float  # When its documents were published, on average.


class Interest(Struct, array_like=True, gc=False):
    """People's interest in an event through one query."""

    query: str
    terms: Vector  # Of unit length, with the rare ones heavier.
    first: int
    last: int
    volumes: dict[int, int]  # Its searches in each slot with a sighting, or 0 where the source gives none.
    weight: float  # Sightings count for more the higher they rank.

    @property
    def sightings(self) -> int:
        return len(self.volumes)


class Report(Struct, array_like=True, gc=False):
    """One of an event's documents."""

    headline: int  # Equal for syndicated copies.
    hour: float
    is_mangled: bool
    relevance: float  # Summed over the profiles that held it, as is `fit`.
    fit: float  # How well it stands for them.
    profiles: int = 1


class Title(Struct, array_like=True, gc=False):
    """A document that may become its event's headline."""

    terms: tuple[str, ...]
    appeal: float  # As a headline, before its words are compared with the event's.


class Event(Struct, array_like=True):
    id: str
    first: int
    last: int
    members: list[Member]  # Those in the centroid's window.
    total: Vector  # The sum of their centroids.
    centroid: Vector  # Its heaviest terms, heaviest first, scaled to unit length.
    length: float  # What that length was.
    asked: Vector  # The sum of its queries' terms.
    spellings: dict[str, str]
    queries: dict[str, Interest]
    documents: dict[int, Report]
    timeline: dict[int, float]  # The weight of its sightings in each slot.
    arrivals: list[float]  # The hours of its last day's sightings.
    sightings: int
    confidence: float  # Summed over its sightings.
    sections: list[float]  # Likewise, the chance of each section,
    topic: list[float]  # and the direction of its subject.
    contests: int  # Its queries of the form "A vs B".
    with_headline: int  # Its sightings that came with a headline of their own.
    volume: int  # The highest.
    headline: tuple[float, int] = (-1.0, 0)  # The fit and the id of the best title of any sighting.
    background: Vector = {}  # Summed over its members: the terms of the earlier events that they resemble.
    absorbed: list[str] = []  # The ids of events merged into it.

    def add_sightings(self, other: "Event") -> None:
        """Take another's period, queries and documents, which leaves the centroid as it is."""
        self.last = max(self.last, other.last)
        self.sightings += other.sightings
        self.confidence += other.confidence
        self.sections = list(map(operator.add, self.sections, other.sections))
        self.topic = list(map(operator.add, self.topic, other.topic))
        self.with_headline += other.with_headline
        self.volume = max(self.volume, other.volume)
        self.headline = max(self.headline, other.headline)
        day_ago = max(other.arrivals) - 24
        self.arrivals = [hour for hour in self.arrivals if hour > day_ago] + other.arrivals
        for slot, weight in other.timeline.items():
            self.timeline[slot] = self.timeline.get(slot, 0) + weight
        for key, theirs in other.queries.items():
            if (ours := self.queries.setdefault(key, theirs)) is theirs:
                self.contests += is_contest(key)
                self.asked = heaviest(add(self.asked, theirs.terms), EVENT_TERMS)
            else:
                ours.first, ours.last = min(ours.first, theirs.first), max(ours.last, theirs.last)
                ours.volumes |= theirs.volumes
                ours.weight += theirs.weight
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
        for member in added:
            add(self.total, member.centroid)
        centroid = heaviest(self.total, EVENT_TERMS)
        self.centroid, self.length = unit(centroid), hypot(*centroid.values())
        self.background = heaviest(add(self.background, other.background), EVENT_TERMS)
        self.spellings = other.spellings | self.spellings
