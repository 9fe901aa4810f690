"""From a slot's arrays to one record for each sighting: its measures and, if it passes, an event of its own."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log2

import numpy as np

from eventdetect.ids import event_id
from eventdetect.news.online import identification, measures
from eventdetect.news.online.chart import Sighting
from eventdetect.news.online.events import CENTROID_TERMS, Event, Interest, Member, Report, unit
from eventdetect.news.online.identification import Judgement
from eventdetect.news.online.profiles import Profiles
from eventdetect.settings.news import NewsSettings

JOIN_MIN = 0.05  # A profile that is too doubtful to found an event may still join one, down to this confidence.
UNRANKED = 10


@dataclass(slots=True)
class Candidate:
    sighting: Sighting
    matches: int
    own_matches: int
    usual_matches: float
    core: int
    cohesiveness: float
    span_hours: float
    confidence: float | None
    burst: float | None
    profile: Event | None = None
    attention: float | None = None
    label_fit: float | None = None
    headline_id: int | None = None
    headline_fit: float | None = None

    def is_steady(self, settings: NewsSettings) -> bool:
        return self.burst is not None and self.burst < settings.burst_min

    def objection(self, settings: NewsSettings) -> str | None:
        """Why it may not found an event."""
        if self.core < settings.min_documents:
            return "too few documents"
        if self.cohesiveness < settings.h_min:
            return "cohesiveness"
        if self.is_steady(settings):
            return "no burst"
        if self.span_hours > settings.t_max_hours:
            return "time span"
        return "confidence" if self.confidence is not None and self.confidence < settings.confidence_min else None

    def may_join(self, settings: NewsSettings) -> bool:
        if self.confidence is None:
            return not self.objection(settings)
        return self.core > 0 and self.confidence >= JOIN_MIN and not self.is_steady(settings)


def candidates(stream: str, profiles: Profiles, settings: NewsSettings) -> list[Candidate]:
    judged = identification.judge(profiles, settings)
    columns = (
        profiles.sightings,
        profiles.matches.sizes.tolist(),
        profiles.matches.count_where(profiles.index.is_own[profiles.match_documents]).tolist(),
        profiles.usual.tolist(),
        judged.core.tolist(),
        judged.cohesiveness.tolist(),
        measures.time_span(profiles).tolist(),
        judged.confidence,
        judged.burst,
    )
    found = list(map(Candidate, *columns))
    for number, event in _as_events(stream, profiles, judged, [candidate.may_join(settings) for candidate in found]):
        one, weight = found[number], sum(event.timeline.values())
        one.profile, one.attention, one.headline_id = event, weight * max(one.core, 1) ** 0.5, next(iter(event.titles))
        one.label_fit = one.headline_fit = float(one.sighting.volume or one.attention)
    return found


def _as_events(stream: str, profiles: Profiles, judged: Judgement, wanted: list[bool]) -> Iterator[tuple[int, Event]]:
    """Each wanted profile that has any terms, by its number."""
    index, slot, matched = profiles.index, profiles.slot, profiles.match_documents
    centroids, spellings = profiles.centroids(judged.weights), profiles.cell_spellings()
    hours = profiles.rows.mean(index.hours[profiles.documents], judged.weights).tolist()
    weights = [1 / log2(1 + max(UNRANKED if seen.rank is None else seen.rank, 1)) for seen in profiles.sightings]
    fit = judged.relevance * (profiles.vectors @ centroids) * np.array(weights)[profiles.rows.of]
    fit = fit[profiles.row_of_match]
    columns = index.headlines[matched], index.hours[matched], judged.relevance[profiles.row_of_match], fit
    ids, documents = index.ids[matched].tolist(), list(map(Report, *(column.tolist() for column in columns)))

    for number, (cells, held) in enumerate(zip(profiles.cells.slices(), profiles.matches.slices(), strict=True)):
        if not wanted[number] or cells.start == cells.stop:
            continue
        sighting, query, weight = profiles.sightings[number], profiles.queries[number], weights[number]
        heaviest = cells.start + np.argsort(-centroids[cells], kind="stable")[:CENTROID_TERMS]
        terms = index.vocabulary[profiles.terms[heaviest]].tolist()
        centroid = dict(zip(terms, centroids[heaviest].tolist(), strict=True))
        direction, best = unit(centroid), held.start + int(fit[held].argmax())
        event = Event(
            id=event_id(stream, str(slot), sighting.key),
            first=slot,
            last=slot,
            members=[Member(slot, centroid, frozenset(ids[held]), hours[number])],
            total=dict(centroid),
            centroid=direction,
            origin=direction,
            spellings=dict(zip(terms, index.spellings[spellings[heaviest]].tolist(), strict=True)),
            queries={
                sighting.key: Interest(
                    sighting.query,
                    query.terms,
                    query.is_contest,
                    slot,
                    slot,
                    1,
                    weight,
                    {slot: sighting.volume} if sighting.volume else {},
                )
            },
            documents=dict(zip(ids[held], documents[held], strict=True)),
            titles={ids[best]: index.title_terms(matched[best])},
            timeline={slot: weight},
            confidence=judged.confidence[number] or 1.0,
        )
        yield number, event
