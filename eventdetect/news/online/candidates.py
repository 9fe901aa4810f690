"""From a slot's arrays to one record for each sighting: its measures and, if it may join an event, its profile."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from math import hypot, log2

import numpy as np

from eventdetect.arrays import Floats, best_in_groups
from eventdetect.ids import event_id
from eventdetect.news import classifiers
from eventdetect.news.online import measures, thresholds
from eventdetect.news.online.chart import Sighting
from eventdetect.news.online.events import PROFILE_TERMS, Event, Interest, Member, Report, Title
from eventdetect.news.online.identification import Judgement
from eventdetect.news.online.judges import Grounds
from eventdetect.news.online.matching import is_contest
from eventdetect.news.online.profiles import Profiles
from eventdetect.news.online.rules import Rules
from eventdetect.news.online.vectors import unit
from eventdetect.settings.news import NewsSettings

UNRANKED = 10  # The rank of a query whose source gives none.
TITLES = 3  # So many of a profile's documents may become a headline.
TITLE_SIZE_POWER = 1 / 8  # The title of a trend 250 times the size has twice the appeal.
STALE_DAYS = 2  # A title this old has 1/e of its appeal.
SHORTEST_SPAN_HOURS = 12  # Added to a span, so that two reports in one minute are no torrent.


@dataclass(slots=True)
class Candidate:
    sighting: Sighting
    matches: int
    outlets: list[str]  # Of each match.
    has_own_headline: bool
    usual_matches: float
    core: int
    cohesiveness: float
    span_hours: float
    confidence: float | None
    burst: float | None
    grounds: Grounds
    profile: Event | None = None
    titles: dict[int, Title] = field(default_factory=dict)  # By document id.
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

    def objection(self, settings: NewsSettings) -> str | None:
        """Why it may not begin an event."""
        tests = thresholds.applying(settings, self.has_own_headline)
        return next((test.reason for test in tests if not test.passes(getattr(self, test.measure))), None)


def candidates(stream: str, profiles: Profiles, rules: Rules) -> list[Candidate]:
    judged, index = rules.judge(profiles), profiles.index
    outlets = index.outlet_names[index.outlets[profiles.match_documents]].tolist()
    columns = (
        profiles.sightings,
        profiles.matches.sizes.tolist(),
        [outlets[part] for part in profiles.matches.slices()],
        profiles.has_own_headline.tolist(),
        profiles.usual.tolist(),
        judged.core.tolist(),
        judged.cohesiveness.tolist(),
        measures.time_span(profiles).tolist(),
        judged.confidence,
        judged.burst,
        judged.grounds,
    )
    found = list(map(Candidate, *columns))
    for candidate, profile in _as_events(stream, profiles, judged, found, rules):
        candidate.profile = profile
    return found


def _may_join(candidate: Candidate, rules: Rules) -> bool:
    if rules.lets_doubtful_join and (candidate.core or candidate.has_own_headline):
        return candidate.burst is None or candidate.burst >= rules.settings.burst_min
    return not candidate.objection(rules.settings)


def _as_events(
    stream: str, profiles: Profiles, judged: Judgement, found: list[Candidate], rules: Rules
) -> Iterator[tuple[Candidate, Event]]:
    index, slot, matched, row = profiles.index, profiles.slot, profiles.match_documents, profiles.row_of_match
    centroids = profiles.centroids(judged.weights)
    hours = profiles.rows.mean(index.hours[profiles.documents], judged.weights).tolist()
    weights = [1 / log2(1 + candidate.rank) for candidate in found]
    fit = judged.relevance * (profiles.vectors @ centroids) * np.array(weights)[profiles.rows.of]
    columns = index.headlines[matched], index.hours[matched], index.is_mangled[matched], judged.relevance[row], fit[row]
    ids, reports = index.ids[matched].tolist(), list(map(Report, *(column.tolist() for column in columns)))

    cells, cells_by_profile = best_in_groups(profiles.cells, centroids, PROFILE_TERMS)
    terms, term_weights = index.vocabulary[profiles.terms[cells]].tolist(), centroids[cells].tolist()
    spellings = index.spellings[profiles.cell_spellings()[cells]].tolist()
    titles = _titles(profiles, judged, fit, [candidate.size for candidate in found])
    asked = profiles.query_vectors
    sections, topics = profiles.reading.sections.tolist(), profiles.reading.topics.tolist()

    parts = zip(found, cells_by_profile.slices(), profiles.matches.slices(), titles, strict=True)
    for number, (candidate, heaviest, held, own_titles) in enumerate(parts):
        if heaviest.start == heaviest.stop or not _may_join(candidate, rules):
            continue
        sighting, weight = candidate.sighting, weights[number]
        candidate.titles = own_titles
        centroid = dict(zip(terms[heaviest], term_weights[heaviest], strict=True))
        interest = Interest(sighting.query, asked[number], slot, slot, {slot: sighting.volume or 0}, weight)
        yield (
            candidate,
            Event(
                id=event_id(stream, str(slot), sighting.key),
                first=slot,
                last=slot,
                members=[Member(slot, centroid, frozenset(ids[held]), hours[number])],
                total=dict(centroid),
                centroid=unit(centroid),
                length=hypot(*centroid.values()),
                asked=dict(asked[number]),
                spellings=dict(zip(terms[heaviest], spellings[heaviest], strict=True)),
                queries={sighting.key: interest},
                documents=dict(zip(ids[held], reports[held], strict=True)),
                timeline={slot: weight},
                arrivals=[sighting.hour],
                sightings=1,
                confidence=candidate.confidence or 1.0,
                sections=sections[number],
                topic=topics[number],
                contests=int(is_contest(sighting.key)),
                with_headline=int(candidate.has_own_headline),
                volume=sighting.volume or 0,
            ),
        )


def _titles(profiles: Profiles, judged: Judgement, fit: Floats, sizes: list[float]) -> list[dict[int, Title]]:
    """Each profile's best few. One appeals if it is relevant, new, a report, and of a trend that many searched for."""
    index, matched, row = profiles.index, profiles.match_documents, profiles.row_of_match
    freshness = np.exp(-profiles.days_old / STALE_DAYS)
    promise = (fit * freshness + profiles.is_attached)[row] - 2 * index.is_mangled[matched]
    best, by_profile = best_in_groups(profiles.matches, promise, TITLES)
    documents, rows = matched[best], row[best]
    is_report = classifiers.report_chances(index.titles.take(documents).to_pylist())
    appeal = judged.relevance[rows] * freshness[rows] * is_report * np.array(sizes)[by_profile.of] ** TITLE_SIZE_POWER
    titles = list(
        zip(index.ids[documents].tolist(), map(Title, index.title_terms(documents), appeal.tolist()), strict=True)
    )
    return [dict(titles[part]) for part in by_profile.slices()]
