"""Event-related query identification (section 5.1): which profiles are about a happening."""

from dataclasses import dataclass

import numpy as np

from eventdetect.online import core, measures, model
from eventdetect.online.arrays import Floats
from eventdetect.online.profiles import Profiles
from eventdetect.settings.news import NewsSettings

CORE_MIN = 0.5


@dataclass(frozen=True, slots=True)
class Judgement:
    """Of all the profiles of a slot."""

    relevance: Floats  # Of each row.
    weights: Floats  # Of each row in its centroid.
    cohesiveness: Floats
    span_hours: Floats
    confidence: Floats | None


def judge(profiles: Profiles, settings: NewsSettings) -> Judgement:
    span = measures.time_span(profiles)
    if not settings.learned:
        alike = np.ones(len(profiles.documents))
        return Judgement(alike, alike, measures.cohesiveness(profiles), span, None)
    rows = core.features(profiles)
    relevance = model.chance("core", rows)
    described = features(profiles, rows, relevance)
    return Judgement(relevance, relevance**2, described["cohesiveness"] ** 2, span, model.chance("filter", described))


def features(profiles: Profiles, rows: dict[str, Floats], relevance: Floats) -> dict[str, Floats]:
    group = profiles.rows
    averaged = ("phrase", "in_title", "lower_case", "own_share", "before_trend", "after_trend", "age", "nearest")
    return {name: group.mean(rows[name], relevance) for name in averaged} | {
        "cohesiveness": np.sqrt(measures.corrected_cohesiveness(profiles, relevance)),
        "best_pair": group.max(rows["nearest"]),
        "relevance": group.mean(relevance),
        "best_relevance": group.max(relevance),
        "core": np.log1p(group.sum(relevance)),
        "size": np.log1p(group.sizes),
        "burst": group.max(rows["burst"]),
        "usual": np.log1p(profiles.usual),
        "one_word": group.max(rows["one_word"]),
        "contest": group.max(rows["contest"]),
        "freshest": group.min(rows["age"]),
        "closest": group.min(rows["before_trend"] + rows["after_trend"]),
        "trending": np.log1p(profiles.trending_hours / 24),
        "regular": np.log1p(profiles.earlier_sightings),
    }


def objection(core: int, cohesiveness: float, span_hours: float, settings: NewsSettings) -> str | None:
    """The first threshold that a profile fails, if any."""
    if core < settings.min_documents:
        return "too few documents"
    if cohesiveness < settings.h_min:
        return "cohesiveness"
    return "time span" if span_hours > settings.t_max_hours else None
