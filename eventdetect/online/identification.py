"""Event-related query identification (section 5.1): which profiles are about a happening."""

from dataclasses import dataclass

import numpy as np

from eventdetect.online import core, judges, measures
from eventdetect.online.arrays import Floats, Groups
from eventdetect.online.profiles import Profiles
from eventdetect.settings.news import NewsSettings


@dataclass(frozen=True, slots=True)
class Judgement:
    """Of all the profiles of a slot."""

    relevance: Floats  # Of each row: the chance that it tells the story.
    weights: Floats  # Of each row in its centroid.
    cohesiveness: Floats
    confidence: Floats | None  # The chance that there is a story.


def judge(profiles: Profiles, settings: NewsSettings) -> Judgement:
    if not settings.learned:
        alike = np.ones(len(profiles.documents))
        return Judgement(alike, alike, measures.cohesiveness(profiles), None)
    rows = core.features(profiles)
    relevance = judges.chances("core", rows)
    return Judgement(
        relevance,
        relevance * np.exp(-profiles.days_old),
        measures.corrected_cohesiveness(profiles, relevance),
        judges.chances("filter", features(profiles, rows, relevance)) * (profiles.rows.sizes > 0),
    )


def features(profiles: Profiles, rows: dict[str, Floats], relevance: Floats) -> dict[str, Floats]:
    """What the `filter` judge sees of each profile, given the features and relevance of its rows."""
    index, profile = profiles.index, profiles.rows
    # How reports write the query tells "Celtic" from "Celtics", and "Jets" from "jets".
    asked = np.flatnonzero(profiles.is_asked[profiles.cell_of_word])
    row, spellings = profiles.words.of[asked], profiles.word_spellings[asked]
    mentions = Groups(profile.of[row], profile.count)
    as_typed = [
        spelling.casefold() in profiles.queries[number].spellings
        for spelling, number in zip(index.spellings[spellings], mentions.of.tolist(), strict=True)
    ]
    _, firsts = np.unique(profile.of << 32 | index.outlets[profiles.documents], return_index=True)
    return {
        "relevance": profile.mean(relevance),
        "best_relevance": profile.max(relevance),
        "titles": np.log1p(profile.sum(relevance * rows["in_title"] ** 2)),
        "query_share": profile.mean(rows["query_share"], relevance),
        "respelled": mentions.mean(~np.array(as_typed, bool), relevance[row]),
        "lower_case": mentions.mean(index.lower_case[spellings], relevance[row]),
        "burst": profiles.burst,
        "usual": np.log1p(profiles.usual),
        "days_trending": np.log1p(profiles.trending_hours.clip(max=72) / 24),
        "best_support": profile.max(rows["support"]),
        "best_pair": profile.max(rows["nearest"]),
        "outlets": np.log1p(Groups(profile.of[firsts], profile.count).sizes),
    }
