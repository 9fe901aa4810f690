"""From profiles as arrays to one record for each sighting: its measures and, if it may join an event, its profile."""

from math import log2

import numpy as np
from msgspec import Struct

from eventdetect.arrays import Floats, Groups, best_in_groups
from eventdetect.ids import event_id
from eventdetect.news.online import captions, measures, thresholds
from eventdetect.news.online.chart import Sighting
from eventdetect.news.online.events import PROFILE_TERMS, Event, Interest, Member, Report, Title, summarise
from eventdetect.news.online.identification import Judgement
from eventdetect.news.online.index import codes
from eventdetect.news.online.judges import Grounds
from eventdetect.news.online.phrases import is_contest
from eventdetect.news.online.profiles import Profiles
from eventdetect.news.online.rules import Rules
from eventdetect.news.online.vectors import Packed, Vectors, lower_half

UNRANKED = 10  # The rank of a query whose source gives none.
SHORTEST_SPAN_HOURS = 12  # Added to a span, so that two reports in one minute are no torrent.


class Candidate(Struct, array_like=True, gc=False):
    sighting: Sighting
    matches: int
    outlets: str  # Of each match, a line apiece.
    has_own_headline: bool
    usual_matches: float
    core: int
    cohesiveness: float
    span_hours: float
    confidence: float | None
    burst: float | None
    grounds: Grounds
    objection: str | None = None  # Why it may not begin an event.
    profile: Event | None = None
    titles: dict[int, Title] = {}  # By document id.
    # Set once it has an event. A day's best sighting gives the event that day's label and headline.
    label_fit: float | None = None
    headline_id: int | None = None
    headline_fit: float | None = None

    @property
    def rank(self) -> int:
        return UNRANKED if self.sighting.rank is None else max(self.sighting.rank, 1)

    @property
    def attention(self) -> float:
        """Its size where there is no volume: headlines in a hundred hours, over its place on the chart."""
        return 100 * max(self.core, 1) / (self.span_hours + SHORTEST_SPAN_HOURS) / self.rank

    @property
    def size(self) -> float:
        return self.sighting.volume or self.attention


def candidates(stream: str, profiles: Profiles, rules: Rules) -> list[Candidate]:
    judged, index = rules.judge(profiles), profiles.index
    outlets = index.outlet_names[index.outlets[profiles.match_documents]].tolist()
    columns = (
        profiles.sightings,
        profiles.matches.sizes.tolist(),
        ["\n".join(outlets[part]) for part in profiles.matches.slices()],
        profiles.has_own_headline.tolist(),
        profiles.chosen.usual.tolist(),
        judged.core.tolist(),
        judged.cohesiveness.tolist(),
        measures.time_span(profiles).tolist(),
        judged.confidence,
        judged.burst,
        judged.grounds,
    )
    found = list(map(Candidate, *columns))
    tests = [thresholds.applying(rules.settings, has_own_headline) for has_own_headline in (False, True)]
    for one in found:
        failed = (test for test in tests[one.has_own_headline] if not test.passes(getattr(one, test.measure)))
        one.objection = next((test.reason for test in failed), None)
    _give_profiles(stream, profiles, judged, found, rules)
    return found


def _may_join(candidate: Candidate, rules: Rules) -> bool:
    if rules.lets_doubtful_join and (candidate.core or candidate.has_own_headline):
        return candidate.burst is None or candidate.burst >= rules.settings.burst_min
    return not candidate.objection


def _give_profiles(stream: str, profiles: Profiles, judged: Judgement, found: list[Candidate], rules: Rules) -> None:
    index, matched, row = profiles.index, profiles.match_documents, profiles.row_of_match
    centroids = profiles.centroids(judged.weights)
    hours = profiles.rows.mean(index.hours[profiles.documents], judged.weights).tolist()
    weights = [1 / log2(1 + candidate.rank) for candidate in found]
    fit = judged.relevance * (profiles.vectors @ centroids) * np.array(weights)[profiles.rows.of]
    columns = index.headlines[matched], index.hours[matched], index.is_mangled[matched], judged.relevance[row], fit[row]
    ids, reports = index.ids[matched].tolist(), list(map(Report, *(column.tolist() for column in columns)))

    heaviest, spellings = _heaviest(profiles, centroids)
    titles = captions.titles(profiles, judged, fit, [candidate.size for candidate in found])
    whole = lower_half(
        codes([f"?{sighting.key}" for sighting in profiles.sightings])
    ).tolist()  # No term has that mark.
    asked = profiles.query_vectors().packed()
    sections, topics = profiles.reading.sections.tolist(), profiles.reading.topics.astype(np.float32)

    for n, (candidate, held) in enumerate(zip(found, profiles.matches.slices(), strict=True)):
        if not heaviest[n] or not _may_join(candidate, rules):
            continue
        slot, key, query, _, volume, hour = candidate.sighting
        interest = Interest(query, whole[n], asked[n], is_contest(key), slot, slot, {slot: volume or 0}, weights[n])
        if candidate.has_own_headline:
            interest.appeal = captions.label_appeal(candidate.confidence or 1.0, volume or 0, interest.is_contest)
        candidate.titles = titles[n]
        candidate.profile = Event(
            id=event_id(stream, str(slot), key),
            first=slot,
            last=slot,
            members=[Member(slot, heaviest[n], spellings[n], frozenset(ids[held]), hours[n])],
            queries={key: interest},
            documents=dict(zip(ids[held], reports[held], strict=True)),
            timeline={slot: weights[n]},
            arrivals=[hour],
            sightings=1,
            confidence=candidate.confidence or 1.0,
            sections=sections[n],
            topic=topics[n].tobytes(),
            contests=int(interest.is_contest),
            with_headline=int(candidate.has_own_headline),
            volume=volume or 0,
        )
    summarise([candidate.profile for candidate in found if candidate.profile])


def _heaviest(profiles: Profiles, centroids: Floats) -> tuple[list[Packed], list[str]]:
    """Each centroid's heaviest terms, and how they were written."""
    index, cells = profiles.index, best_in_groups(profiles.cells, centroids, PROFILE_TERMS)
    owners, terms = Groups(profiles.cells.of[cells], profiles.rows.count), index.vocabulary[profiles.terms[cells]]
    spellings = index.spellings.take(profiles.cell_spellings()[cells]).to_pylist()
    packed = Vectors(owners.of, lower_half(terms), centroids[cells], owners.count).packed()
    return packed, [" ".join(spellings[part]) for part in owners.slices()]
