"""Event assignment (section 5.2.1) and archiving (section 5.2.3) over the live events."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from eventdetect.online import judges, measures, similarity
from eventdetect.online.events import Event
from eventdetect.settings.news import NewsSettings
from eventdetect.slots import PER_DAY

CUE_TERMS = 8  # Two events are compared only if they share a query or one of their heaviest terms.
SHORTLIST, SHORTLIST_MIN = 3, 0.1  # The judge sees only the nearest by equation 9.
KINSHIP_MIN, KINSHIP_AFTER = 0.02, 2 * PER_DAY  # Later than this, sharing a query is not enough.


class Neighbour(NamedTuple):
    similarity: float
    event: Event


class Assignment(NamedTuple):
    verdict: str  # dropped, new, joined or repeat
    event_id: str | None = None
    nearest: tuple[Neighbour, ...] = ()
    novelty: float | None = None


class LiveEvents:
    """The events that can still take profiles."""

    def __init__(self, events: Iterable[Event], settings: NewsSettings) -> None:
        self.settings = settings
        self.events: dict[str, Event] = {}
        self.changed: dict[str, Event] = {}  # Archived ones too, until the caller has stored them.
        self._grown: dict[str, Event] = {}
        self._cues: dict[str, set[str]] = {}
        self._by_cue: dict[str, set[str]] = defaultdict(set)
        for event in events:
            self._file(event)

    def assign(self, profile: Event, may_found: bool) -> Assignment:
        nearest = self._nearest(profile)
        if not nearest or nearest[0].similarity < self.settings.s_min:
            if not may_found:
                return Assignment("dropped", None, nearest)
            self._file(profile)
            self.changed[profile.id] = profile
            return Assignment("new", profile.id, nearest)
        event = self.changed[nearest[0].event.id] = nearest[0].event
        novelty = measures.novelty(profile.members[0].documents, (member.documents for member in event.members))
        is_novel, is_new_query = novelty >= self.settings.v_min, not profile.queries.keys() <= event.queries.keys()
        event.add_sightings(profile)
        if is_novel:
            event.add_members(profile, self.settings.window_days * PER_DAY)
        if is_novel or is_new_query:
            self._file(event)
            self._grown[event.id] = event
        return Assignment("joined" if is_novel else "repeat", event.id, nearest, novelty)

    def merge(self) -> None:
        """Merge events that have grown alike, which one pass of assignment cannot repair. The older id survives."""
        grown, self._grown = self._grown, {}
        for event in grown.values() if self.settings.learned else ():
            nearest = self._nearest(event) if event.id in self.events else ()
            if nearest and nearest[0].similarity >= self.settings.s_min:
                older, newer = sorted((event, nearest[0].event), key=_seniority)
                self._unfile(newer)
                self.changed.pop(newer.id, None)
                older.add_sightings(newer)
                older.add_members(newer, self.settings.window_days * PER_DAY)
                older.absorbed += [newer.id, *newer.absorbed]
                self._file(older)
                self.changed[older.id] = older

    def archive(self, slot: int) -> None:
        for event in [event for event in self.events.values() if closing_slot(event, self.settings) <= slot]:
            self._unfile(event)

    def same(self, newer: Event, event: Event) -> float:
        """The chance that two are one happening."""
        if newer.last - event.first > KINSHIP_AFTER and similarity.kinship(newer, event) < KINSHIP_MIN:
            return 0.0
        chance = judges.chance("same", similarity.features(newer, event))
        return chance**3 if similarity.are_strangers(newer, event) else chance

    def _nearest(self, one: Event) -> tuple[Neighbour, ...]:
        ids = set().union(*(self._by_cue.get(cue, ()) for cue in _cues(one))) - {one.id}
        found = _best(Neighbour(similarity.similarity(one, self.events[id]), self.events[id]) for id in ids)
        if not self.settings.learned:
            return found
        is_profile = one.id not in self.events
        return _best(
            Neighbour(self.same(one, other) if is_profile or other.first < one.first else self.same(other, one), other)
            for alike, other in found
            if alike >= SHORTLIST_MIN
        )

    def _file(self, event: Event) -> None:
        old, new = self._cues.get(event.id, set()), _cues(event)
        self.events[event.id], self._cues[event.id] = event, new
        for cue in old ^ new:
            self._by_cue[cue] ^= {event.id}

    def _unfile(self, event: Event) -> None:
        del self.events[event.id]
        for cue in self._cues.pop(event.id):
            self._by_cue[cue].remove(event.id)


def closing_slot(event: Event, settings: NewsSettings) -> int:
    """When an event is archived: after a quiet spell, or at an age that only an endless topic reaches."""
    return min(event.last + settings.archive_days * PER_DAY, event.first + settings.max_days * PER_DAY)


def _cues(event: Event) -> set[str]:
    return {*islice(event.centroid, CUE_TERMS), *event.queries}


def _seniority(event: Event) -> tuple[int, str]:
    return event.first, event.id


def _best(neighbours: Iterable[Neighbour]) -> tuple[Neighbour, ...]:
    return tuple(sorted(neighbours, key=lambda near: (-near.similarity, near.event.first, near.event.id))[:SHORTLIST])
