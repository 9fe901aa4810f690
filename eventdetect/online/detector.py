"""The loop over slots: profile each popular query, keep the event-related profiles, assign them, archive."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import log2

import numpy as np

from eventdetect.ids import event_id
from eventdetect.online import identification
from eventdetect.online.assignment import Assignment, LiveEvents
from eventdetect.online.chart import Chart, Sighting
from eventdetect.online.events import CENTROID_TERMS, Document, Event, Interest, Member, unit
from eventdetect.online.index import Index
from eventdetect.online.matching import Hits, Query, match
from eventdetect.online.profiles import Profiles
from eventdetect.settings.news import NewsSettings
from eventdetect.slots import PER_DAY
from eventdetect.text import Analyser

DROPPED = Assignment("dropped")


@dataclass(slots=True)
class Verdict:
    """What became of a sighting, and the numbers behind it."""

    sighting: Sighting
    matches: int
    own_matches: int
    usual_matches: float
    core: int
    cohesiveness: float
    span_hours: float
    confidence: float | None
    reason: str | None = None
    assignment: Assignment = DROPPED


@dataclass(frozen=True)
class Batch:
    """Slots to detect, with their input. That must reach `lookback_days` further back."""

    stream: str
    slots: range
    chart: Chart
    hits: Hits
    index: Index
    analyser: Analyser


def detect(batch: Batch, live: LiveEvents) -> Iterator[Verdict]:
    """Take `live` through a batch."""
    for profiles in build_profiles(batch, live.settings):
        live.archive(profiles.slot - 1)
        yield from assign(identify(batch.stream, profiles, live.settings), live)


def build_profiles(batch: Batch, settings: NewsSettings) -> Iterator[Profiles]:
    keys = {sighting.key for slot in batch.slots for sighting in batch.chart.by_slot[slot]}
    queries = match(keys, batch.hits, batch.index, batch.analyser)
    for slot in batch.slots:
        if sightings := batch.chart.by_slot[slot]:
            batch.index.move_to(slot, settings.lookback_days * PER_DAY)
            yield Profiles(batch.chart, [queries[sighting.key] for sighting in sightings], slot, batch.index, settings)


def assign(identified: list[tuple[Verdict, Event | None]], live: LiveEvents) -> Iterator[Verdict]:
    # The surest profiles go first, so it is they that found events and the doubtful ones that join.
    for verdict, profile in sorted(identified, key=lambda pair: -(pair[0].confidence or pair[0].cohesiveness)):
        if profile:
            sure = profile.confidence >= live.settings.confidence_min and verdict.core >= live.settings.min_documents
            verdict.assignment = live.assign(profile, may_found=sure)
            verdict.reason = None if verdict.assignment.event_id else "confidence"
        yield verdict
    live.merge()


def identify(stream: str, profiles: Profiles, settings: NewsSettings) -> list[tuple[Verdict, Event | None]]:
    """Measure the profile of each sighting in a slot, and give those that pass the form of an event."""
    sightings, slot, index = profiles.sightings, profiles.slot, profiles.index
    judged = identification.judge(profiles, settings)
    verdicts = map(
        Verdict,
        sightings,
        profiles.matches.sizes.tolist(),
        profiles.matches.sum(index.own[profiles.match_documents]).astype(int).tolist(),
        profiles.usual.tolist(),
        profiles.rows.sum(judged.relevance >= identification.CORE_MIN).astype(int).tolist(),
        judged.cohesiveness.tolist(),
        judged.span_hours.tolist(),
        [None] * len(sightings) if judged.confidence is None else judged.confidence.tolist(),
    )
    centroids = profiles.centroids(judged.weights)
    hours = profiles.rows.mean(index.hours[profiles.documents], judged.weights).tolist()
    relevance = judged.relevance[profiles.row_of_match]
    identified = []
    bounds = (pairwise([0, *group.sizes.cumsum().tolist()]) for group in (profiles.cells, profiles.matches))
    for verdict, query, hour, (a, b), (c, d) in zip(verdicts, profiles.queries, hours, *bounds, strict=True):
        sighting, profile = verdict.sighting, None
        verdict.reason = identification.objection(verdict.core, verdict.cohesiveness, verdict.span_hours, settings)
        if not verdict.reason:
            cells = a + np.argsort(-centroids[a:b], kind="stable")[:CENTROID_TERMS]
            terms = index.vocabulary[profiles.terms[cells]].tolist()
            centroid = dict(zip(terms, centroids[cells].tolist(), strict=True))
            rows = profiles.match_documents[c:d]
            documents = {
                id: Document(chance, 1, headline, published)
                for id, chance, headline, published in zip(
                    index.ids[rows].tolist(),
                    relevance[c:d].tolist(),
                    index.headlines[rows].tolist(),
                    index.hours[rows].tolist(),
                    strict=True,
                )
            }
            weight = 1 / log2(1 + max(sighting.rank or 10, 1))
            profile = Event(
                id=event_id(stream, str(slot), sighting.key),
                first=slot,
                last=slot,
                members=[Member(slot, centroid, frozenset(documents), hour)],
                total=dict(centroid),
                centroid=unit(centroid),
                spellings=dict(zip(terms, index.spellings[profiles.spellings[cells]].tolist(), strict=True)),
                queries={sighting.key: Interest(sighting.query, query.terms, slot, slot, 1, weight)},
                documents=documents,
                timeline={slot: weight},
                confidence=1.0 if verdict.confidence is None else verdict.confidence,
            )
        identified.append((verdict, profile))
    return identified
