"""Event-related query identification (section 5.1): which profiles are about a happening."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eventdetect.arrays import Floats, Groups, Ints
from eventdetect.news.online import core, judges, measures
from eventdetect.news.online.profiles import Profiles
from eventdetect.settings.news import NewsSettings

CORE_MIN = 0.5  # The relevance from which a document counts as part of the core.
PAIR_MIN = 0.05  # Two documents that are less alike than this share words by chance, and tell no one story.
CHANCE_BURST = 1.4


@dataclass(frozen=True, slots=True)
class Judgement:
    """Of all the profiles of a slot."""

    relevance: Floats  # Of each row: the chance that it tells the lead story.
    weights: Floats  # Of each row in its centroid.
    core: Ints  # How many rows tell any.
    cohesiveness: Floats
    confidence: Sequence[float | None]  # The chance that there is a story.
    burst: Sequence[float | None]  # Asked only of a query that has outlasted the news that first raised it.


def judge(profiles: Profiles, settings: NewsSettings) -> Judgement:
    if not settings.learned:
        alike, unjudged = np.ones(len(profiles.documents)), [None] * profiles.rows.count
        return Judgement(alike, alike, profiles.rows.sizes, measures.cohesiveness(profiles), unjudged, unjudged)
    rows = core.features(profiles)
    relevance = judges.chances("core", rows)
    confidence = judges.chances("filter", features(profiles, rows, relevance)) * (profiles.rows.sizes > 0)
    size = profiles.rows.count_where(relevance >= CORE_MIN)
    cohesiveness = measures.corrected_cohesiveness(profiles, relevance)
    lasting = profiles.trending_hours > settings.t_max_hours
    return Judgement(
        core.on_lead_story(profiles, relevance, rows["days_early"]),
        relevance**2 * np.exp(-profiles.days_old / 2),
        np.where((size == 2) & (cohesiveness < PAIR_MIN), 1, size),
        cohesiveness,
        confidence.tolist(),
        np.where(lasting, _burst(profiles, relevance), np.array(None)).tolist(),
    )


def _burst(profiles: Profiles, relevance: Floats) -> Floats:
    """How many times more than usual is written, of the query or of the terms that hold its core together.

    The terms show a new story about someone who is always in the news, and a burst that an engine's cap hides.
    """
    binding = profiles.centroids(relevance) ** 4 * ~profiles.is_asked
    # Terms get into a core by being frequent of late, so even a steady topic's seem to burst a little.
    story = np.exp(profiles.cells.mean(np.log(profiles.term_bursts), binding)) / CHANCE_BURST
    return np.maximum(profiles.query_bursts, story)


def features(profiles: Profiles, rows: dict[str, Floats], relevance: Floats) -> dict[str, Floats]:
    """What the `filter` judge sees of each profile, given the features and relevance of its rows."""
    index, profile = profiles.index, profiles.rows
    # How reports write the query tells "Celtic" from "Celtics", and "Jets" from "jets".
    asked = np.flatnonzero(profiles.is_asked[profiles.cell_of_word])
    row, spellings = profiles.words.of[asked], profiles.word_spellings[asked]
    mentions = Groups(profile.of[row], profile.count)
    typed = [query.spellings for query in profiles.queries]
    respelled = [word not in typed[n] for word, n in zip(index.folded[spellings], mentions.of.tolist(), strict=True)]
    _, firsts = np.unique(profile.of << 32 | index.outlets[profiles.documents], return_index=True)
    return {
        "relevance": profile.mean(relevance),
        "best_relevance": profile.max(relevance),
        "best_support": profile.max(rows["support"]),
        "best_pair": profile.max(rows["nearest"]),
        "best_timely": profile.max(relevance**2 * np.exp(-rows["days_early"])),
        "titles": np.log1p(profile.sum(relevance * rows["in_title"] ** 2)),
        "query_share": profile.mean(rows["query_share"], relevance),
        "respelled": mentions.mean(np.array(respelled, bool), relevance[row]),
        "lower_case": mentions.mean(index.lower_case[spellings], relevance[row]),
        "burst": np.log(profiles.query_bursts),
        "usual": np.log1p(profiles.usual),
        "days_trending": np.log1p(profiles.trending_hours.clip(max=72) / 24),
        "outlets": np.log1p(Groups(profile.of[firsts], profile.count).sizes),
    }
