"""Event assignment (section 5.2.1) and archiving (section 5.2.3) over the live events."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from eventdetect.online import measures, model, similarity
from eventdetect.online.events import Event
from eventdetect.settings.news import NewsSettings
from eventdetect.slots import PER_DAY

CUE_TERMS = 8  # Two events are compared only if they share one of their heaviest terms, or a query.
JUDGED = 3
MERGE_MIN = 0.5
FLOOR = 0.1


class Neighbour(NamedTuple):
    similarity: float
    event: Event


class Assignment(NamedTuple):
    verdict: str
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
        self._by_cue: dict[str, set[str]] = defaultdict(set)
        self._cues: dict[str, list[str]] = {}
        for event in events:
            self._file(event)

    def assign(self, profile: Event, may_found: bool) -> Assignment:
        nearest = self._nearest(profile, "assignment")
        if not nearest or nearest[0].similarity < self.settings.s_min:
            if not may_found:
                return Assignment("dropped", None, nearest)
            self._file(profile)
            self.changed[profile.id] = profile
            return Assignment("new", profile.id, nearest)
        event = self.changed[nearest[0].event.id] = nearest[0].event
        novelty = measures.novelty(profile.members[0].documents, (member.documents for member in event.members))
        is_novel = novelty >= self.settings.v_min
        if is_novel or not profile.queries.keys() <= event.queries.keys():
            self._grown[event.id] = event
        event.add_sightings(profile)
        if is_novel:
            event.add_members(profile, self.settings.window_days * PER_DAY)
        self._file(event)
        return Assignment("joined" if is_novel else "repeat", event.id, nearest, novelty)

    def merge(self) -> None:
        """Merge events that have grown alike, which one pass of assignment cannot repair. The older id survives."""
        grown, self._grown = self._grown, {}
        for event in grown.values() if self.settings.learned else ():
            nearest = self._nearest(event, "merge") if event.id in self.events else ()
            if nearest and nearest[0].similarity >= MERGE_MIN:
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

    def _nearest(self, one: Event, judge: str) -> tuple[Neighbour, ...]:
        ids = set().union(*(self._by_cue.get(cue, ()) for cue in _cues(one))) - {one.id}
        found = _best(Neighbour(similarity.similarity(one, self.events[id]), self.events[id]) for id in ids)
        if self.settings.learned:
            found = _best(
                Neighbour(float(model.chance(judge, similarity.features(*_pair(one, other, judge)))), other)
                for alike, other in found
                if alike >= FLOOR
            )
        return found

    def _file(self, event: Event) -> None:
        if event.id in self.events:
            self._unfile(event)
        self.events[event.id], self._cues[event.id] = event, _cues(event)
        for cue in self._cues[event.id]:
            self._by_cue[cue].add(event.id)

    def _unfile(self, event: Event) -> None:
        del self.events[event.id]
        for cue in self._cues.pop(event.id):
            self._by_cue[cue].discard(event.id)


def closing_slot(event: Event, settings: NewsSettings) -> int:
    """When an event is archived: after a quiet spell, or at an age that only an endless topic reaches."""
    return min(event.last + settings.archive_days * PER_DAY, event.first + settings.max_days * PER_DAY)


def _pair(one, other, judge):
    return (one, other) if judge == "assignment" else sorted((one, other), key=lambda e: (len(e.documents), e.id))


def _cues(event: Event) -> list[str]:
    return [*islice(event.centroid, CUE_TERMS), *event.queries]


def _seniority(event: Event) -> tuple[int, str]:
    return event.first, event.id


def _best(neighbours: Iterable[Neighbour]) -> tuple[Neighbour, ...]:
    return tuple(sorted(neighbours, key=lambda near: (-near.similarity, near.event.first, near.event.id))[:JUDGED])
