"""What the detector remembers of an event. A profile is held as an event of one sighting, so joining is merging."""

import operator
from collections.abc import Sequence
from itertools import chain

import numpy as np
from msgspec import Struct

from eventdetect.arrays import Groups
from eventdetect.news.online.vectors import Packed, Vectors, sums

PROFILE_TERMS, EVENT_TERMS = 25, 50  # Only the heaviest terms are kept, so that comparing costs the same at any size.
CUES = 20  # An event is filed under so many terms and queries,
QUERY_CUES = 4  # of which so many may be its latest queries.
QUERY_WEIGHT = 0.5


class Member(Struct, array_like=True, gc=False):
    """A profile that brought its event something new."""

    slot: int
    centroid: Packed
    spellings: str  # How each of the centroid's terms was written, with spaces between.
    documents: frozenset[int]
    hour: float  # When its documents were published, on average.


class Interest(Struct, array_like=True, gc=False):
    """People's interest in an event through one query."""

    query: str
    term: int  # The whole query as one term.
    terms: Packed  # Of unit length, with the rare ones heavier.
    is_contest: bool
    first: int
    last: int
    volumes: dict[int, int]  # Its searches in each slot with a sighting, or 0 where the source gives none.
    weight: float  # Sightings count for more the higher they rank.
    appeal: float = 1  # As a label, before its size and its words count. The highest of its sightings.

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

    terms: list[int]
    appeal: float  # As a headline, before it is compared with the event.
    topic: bytes  # Only if its trend came with a headline.


class Event(Struct, array_like=True, gc=False):
    id: str
    first: int
    last: int
    members: list[Member]  # Those in the centroid's window.
    queries: dict[str, Interest]
    documents: dict[int, Report]
    timeline: dict[int, float]  # The weight of its sightings in each slot.
    arrivals: list[float]  # The hours of its last day's sightings.
    sightings: int
    confidence: float  # Summed over its sightings.
    sections: list[float]  # Likewise, the chance of each section,
    topic: bytes  # and the direction of its subject, as 32-bit floats.
    contests: int  # Its queries of the form "A vs B".
    with_headline: int  # Its sightings that came with a headline of their own.
    volume: int  # The highest.
    headline: tuple[float, int] = (-1.0, 0)  # The fit and the id of the best title of any sighting.
    absorbed: list[str] = []  # The ids of events merged into it.
    # `summarise` sets the rest.
    centroid: Packed = b""  # The sum of its members' centroids, heaviest term first,
    length: float = 0  # and its length.
    asked: Packed = b""  # The sum of its queries' terms.
    cues: Packed = b""  # What it is found by.

    def add_sightings(self, other: "Event") -> None:
        """Take another's period, queries and documents, which leaves the centroid as it is."""
        self.last = max(self.last, other.last)
        self.sightings += other.sightings
        self.confidence += other.confidence
        self.sections = list(map(operator.add, self.sections, other.sections))
        self.topic = (np.frombuffer(self.topic, np.float32) + np.frombuffer(other.topic, np.float32)).tobytes()
        self.with_headline += other.with_headline
        self.volume = max(self.volume, other.volume)
        self.headline = max(self.headline, other.headline)
        day_ago = max(other.arrivals) - 24
        self.arrivals = [hour for hour in self.arrivals if hour > day_ago] + other.arrivals
        for slot, weight in other.timeline.items():
            self.timeline[slot] = self.timeline.get(slot, 0) + weight
        for key, theirs in other.queries.items():
            if (ours := self.queries.setdefault(key, theirs)) is theirs:
                self.contests += theirs.is_contest
            else:
                ours.first, ours.last = min(ours.first, theirs.first), max(ours.last, theirs.last)
                ours.volumes |= theirs.volumes
                ours.weight += theirs.weight
                ours.appeal = max(ours.appeal, theirs.appeal)
        for document, new in other.documents.items():
            if (old := self.documents.setdefault(document, new)) is not new:
                old.relevance += new.relevance
                old.fit += new.fit
                old.profiles += new.profiles

    def add_members(self, other: "Event", window: int) -> None:
        """Equation 7: the centroid is the mean over profiles within `window` slots of the newest."""
        members = sorted(self.members + other.members, key=operator.attrgetter("slot"))
        oldest = members[-1].slot - window
        self.members = [member for member in members if member.slot >= oldest]


def summarise(events: Sequence[Event]) -> None:
    """Add up the vectors of new or changed events, all at once."""
    centroids = sums([[member.centroid for member in event.members] for event in events], EVENT_TERMS)
    asked = sums([[interest.terms for interest in event.queries.values()] for event in events], EVENT_TERMS)
    latest = [[interest.term for interest in event.queries.values()][-QUERY_CUES:] for event in events]
    askers = Groups.of_lists(latest).of
    queries = asked.unit().plus(Vectors(askers, np.fromiter(chain(*latest), int), np.ones(len(askers)), len(events)))
    cues = centroids.unit().plus(queries.weighing(QUERY_WEIGHT * queries.weights)).heaviest(CUES)
    packed = centroids.packed(), centroids.lengths().tolist(), asked.packed(), cues.packed()
    for event, summary in zip(events, zip(*packed, strict=True), strict=True):
        event.centroid, event.length, event.asked, event.cues = summary
