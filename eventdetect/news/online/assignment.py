"""Event assignment (section 5.2.1) and archiving (section 5.2.3) over the live events."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import nlargest
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from eventdetect.news.online import grouping, measures, topics
from eventdetect.news.online.comparison import Comparison
from eventdetect.news.online.events import Event, summarise
from eventdetect.news.online.grouping import Ruling
from eventdetect.news.online.judges import Grounds
from eventdetect.news.online.recall import Recall
from eventdetect.news.online.rules import Rules
from eventdetect.settings.news import NewsSettings
from eventdetect.slots import PER_DAY

BIGGEST = 10  # The last day's most searched events are always within reach, since readers see those first.


class Neighbour(NamedTuple):
    similarity: float
    event: Event


class Assignment(NamedTuple):
    verdict: str  # dropped, new, joined or repeat
    event_id: str | None = None
    nearest: Sequence[Neighbour] = ()  # The best two.
    novelty: float | None = None
    grounds: Grounds = ()  # For the similarity of the nearest.


class LiveEvents:
    """The events that can still take profiles."""

    def __init__(self, events: Iterable[Event], settings: NewsSettings) -> None:
        self.settings = settings
        self.events: dict[str, Event] = {}
        self.changed: dict[str, Event] = {}  # Archived ones too, until the caller has stored them.
        self.usual_topic = np.zeros(0, np.float32)  # As of the slot that was last assigned.
        self._recall = Recall()
        self._closing: dict[int, list[Event]] = defaultdict(list)
        self._file(list(events))

    def assign(self, slot: int, profiles: Sequence[Event], founders: int, rules: Rules) -> list[Assignment]:
        """Place a slot's profiles, the surest first. Only the first `founders` of them may begin an event."""
        recent = self._recall.since(slot - PER_DAY)
        self.usual_topic = topics.usual([*recent, *profiles])
        known = self._within_reach(profiles, slot, recent)
        parts = [*known, *profiles]
        groups = Comparison(parts, len(known), slot, topics.of_events(parts, self.usual_topic))
        rulings = grouping.group(groups, rules)
        # A group is kept by its most senior part, unless all of its parts are too doubtful to begin an event.
        homes = [parts[root] if root < len(known) + founders else None for root in groups.root.tolist()]

        for event, home in zip(known, homes, strict=False):
            if home and home is not event:
                self._absorb(home, event)
        placed = range(len(known), len(parts))
        nearest = [self._nearest(parts[number], homes[number], rulings.of[number], homes) for number in placed]
        deciding = [ruling.case for ruled in nearest for _, ruling in ruled[:1]]
        grounds = iter(rules.grounds(np.vstack(rulings.evidence)[deciding]))
        assignments = []
        for number, ruled in zip(placed, nearest, strict=True):
            home, neighbours = homes[number], [Neighbour(ruling.similarity, event) for event, ruling in ruled]
            verdict, novelty = self._place(parts[number], home)
            assignments.append(
                Assignment(verdict, home and home.id, neighbours, novelty, next(grounds) if ruled else ())
            )
        changed = {home.id: home for home in homes[len(known) :] if home}
        summarise([event for event in changed.values() if event.sightings > 1])
        self._file(list(changed.values()))
        self.changed |= changed
        return assignments

    def archive(self, slot: int) -> None:
        for due in [due for due in self._closing if due <= slot]:
            for event in self._closing.pop(due):
                if self.events.get(event.id) is event and closing_slot(event.first, event.last, self.settings) <= slot:
                    self._remove(event)

    def _within_reach(self, profiles: Sequence[Event], slot: int, recent: list[Event]) -> list[Event]:
        """The events that the profiles might join, oldest first."""
        biggest = nlargest(BIGGEST, [event for event in recent if event.volume], key=attrgetter("volume"))
        events = {event.id: event for event in self._recall.look_up(profiles, slot) + biggest}
        return sorted(events.values(), key=lambda event: (event.first, event.id))

    def _nearest(
        self, profile: Event, home: Event | None, rulings: dict[int, Ruling], homes: list[Event | None]
    ) -> list[tuple[Event, Ruling]]:
        """The ruling that placed a profile, if one did, and the closest of the others."""
        has_joined = home is not None and home is not profile
        by_event: dict[str, tuple[Event, Ruling]] = {}
        for senior, ruling in sorted(rulings.items(), key=lambda item: -item[1].similarity):
            # For a profile that joined nothing, a ruling in favour was overtaken by a later round.
            if (event := homes[senior]) and (has_joined or ruling.similarity < self.settings.s_min):
                by_event.setdefault(event.id, (event, ruling))
        return sorted(by_event.values(), key=lambda ruled: ruled[0] is not home)[:2]

    def _place(self, profile: Event, home: Event | None) -> tuple[str, float | None]:
        """Returns the verdict and the novelty. With too little, it is a sighting but leaves the centroid as it is."""
        if home is None or home is profile:
            return "new" if home else "dropped", None
        novelty = measures.novelty(profile.members[0].documents, [member.documents for member in home.members])
        home.add_sightings(profile)
        if novelty < self.settings.v_min:
            return "repeat", novelty
        home.add_members(profile, self.settings.window_days * PER_DAY)
        return "joined", novelty

    def _absorb(self, older: Event, newer: Event) -> None:
        self._remove(newer)
        self.changed.pop(newer.id, None)
        older.add_sightings(newer)
        older.add_members(newer, self.settings.window_days * PER_DAY)
        older.absorbed += [newer.id, *newer.absorbed]

    def _file(self, events: list[Event]) -> None:
        self._recall.file(events)
        for event in events:
            self.events[event.id] = event
            self._closing[closing_slot(event.first, event.last, self.settings)].append(event)

    def _remove(self, event: Event) -> None:
        del self.events[event.id]
        self._recall.remove(event)


def closing_slot(first: int, last: int, settings: NewsSettings) -> int:
    """When an event is archived: after a quiet spell, or at an age that only an endless topic reaches."""
    return min(last + settings.archive_days * PER_DAY, first + settings.max_days * PER_DAY)
