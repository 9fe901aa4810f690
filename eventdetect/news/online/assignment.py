"""Event assignment (section 5.2.1) and archiving (section 5.2.3) over the live events."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from eventdetect.news.online import judges, measures, similarity
from eventdetect.news.online.events import Event
from eventdetect.news.online.measures import Vector
from eventdetect.settings.news import NewsSettings
from eventdetect.slots import PER_DAY

# The cost of finding the nearest event must not grow with the number of events. So a few are picked by their queries
# and heaviest terms, fewer of those by equation 9, and only those are judged.
CUE_TERMS, LONGLIST, SHORTLIST, SHORTLIST_MIN = 8, 6, 3, 0.1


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
        self._cues: dict[str, Vector] = {}
        self._by_cue: dict[str, dict[str, float]] = defaultdict(dict)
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
        for event in [e for e in self.events.values() if closing_slot(e.first, e.last, self.settings) <= slot]:
            self._unfile(event)

    def same(self, newer: Event, event: Event) -> float:
        """The chance that two are one happening."""
        if similarity.has_moved_on(newer, event):
            return 0.0
        features = similarity.features(newer, event)
        chance = judges.revised(judges.chance("same", features), similarity.pull(newer, event, features["shared"]))
        return chance**3 if similarity.are_strangers(newer, event) else chance

    def _nearest(self, one: Event) -> tuple[Neighbour, ...]:
        overlap: dict[str, float] = defaultdict(float)
        for cue, weight in _cues(one).items():
            for id, theirs in self._by_cue.get(cue, {}).items():
                overlap[id] += weight * theirs
        overlap.pop(one.id, None)
        ids = sorted(sorted(overlap), key=overlap.__getitem__)[-LONGLIST:]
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
        for cue in self._cues.get(event.id, ()):
            del self._by_cue[cue][event.id]
        self.events[event.id], self._cues[event.id] = event, _cues(event)
        for cue, weight in self._cues[event.id].items():
            self._by_cue[cue][event.id] = weight

    def _unfile(self, event: Event) -> None:
        del self.events[event.id]
        for cue in self._cues.pop(event.id):
            del self._by_cue[cue][event.id]


def closing_slot(first: int, last: int, settings: NewsSettings) -> int:
    """When an event is archived: after a quiet spell, or at an age that only an endless topic reaches."""
    return min(last + settings.archive_days * PER_DAY, first + settings.max_days * PER_DAY)


def _cues(event: Event) -> Vector:
    return dict(islice(event.centroid.items(), CUE_TERMS)) | {f"?{key}": 1.0 for key in event.queries}


def _seniority(event: Event) -> tuple[int, str]:
    return event.first, event.id


def _best(neighbours: Iterable[Neighbour]) -> tuple[Neighbour, ...]:
    return tuple(sorted(neighbours, key=lambda near: (-near.similarity, near.event.first, near.event.id))[:SHORTLIST])
