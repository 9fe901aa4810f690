"""Event-related query identification (section 5.1): which profiles are about a happening."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from eventdetect.arrays import Floats, Groups, Ints, distinct
from eventdetect.news.online.judges import Evidence, Grounds
from eventdetect.news.online.profiles import Profiles

STORY_BURST = "rise in its story's words"
CHANCE_BURST = 1.4  # Terms get into a core by being frequent of late, so even a steady topic's seem to burst a little.
LONG_STAY_HOURS = 72  # A longer stay on the chart says no more than this one.


@dataclass(frozen=True, slots=True)
class Judgement:
    """Of some profiles."""

    relevance: Floats  # Of each row: the chance that it tells the profile's story.
    weights: Floats  # Of each row in its centroid.
    core: Ints  # How many rows more likely than not tell it.
    cohesiveness: Floats
    confidence: Sequence[float | None]  # The chance that there is a story.
    burst: Sequence[float | None]  # Asked only of a query that has outlasted the news that first raised it.
    grounds: Sequence[Grounds]  # For the confidence.


def story_burst(profiles: Profiles, relevance: Floats) -> Floats:
    """How many times more often than usual the terms that hold each core together are written.

    It shows a new story about someone who is always in the news, and a burst that an engine's cap hides.
    """
    # The fourth power leaves only the few terms that most of the core shares.
    binding = np.square(profiles.centroids(relevance) ** 2) * ~profiles.is_asked
    return np.exp(profiles.cells.mean(np.log(profiles.term_bursts), binding)) / CHANCE_BURST


def evidence(profiles: Profiles, rows: Evidence, relevance: Floats) -> dict[str, Floats]:
    """What the `filter` judge sees of each profile, given its rows' evidence and relevance. `why` shows these names."""
    index, chosen, profile = profiles.index, profiles.chosen, profiles.rows
    # How reports write the query tells "Celtic" from "Celtics", and "Jets" from "jets".
    asked = np.flatnonzero(profiles.is_asked[profiles.cell_of_word])
    row, spellings = profiles.words.of[asked], profiles.word_spellings[asked]
    mentions = Groups(profile.of[row], profile.count)
    is_respelled = ~chosen.queries.spell(chosen.query[mentions.of], index.folded[spellings])
    outlets = Groups(distinct(profile.of << 32 | index.outlets[profiles.documents]) >> 32, profile.count)
    volumes = np.array([sighting.volume or np.nan for sighting in profiles.sightings])
    return {
        "relevance of its headlines": profile.mean(relevance),
        "relevance of its best headline": profile.max(relevance),
        "agreement among its headlines": profile.max(rows["support"]),
        "likeness of its closest headlines": profile.max(rows["nearest"]),
        "timeliness of its best headline": profile.max(relevance**2 * np.exp(-rows["days_early"])),
        "number of headlines that name it": np.log1p(profile.sum(relevance * rows["in_title"] ** 2)),
        "its weight in its headlines": profile.mean(rows["query_share"], relevance),
        "how headlines spell it": mentions.mean(is_respelled, relevance[row]),
        "whether it is written as a name": 1 - mentions.mean(index.lower_case[spellings], relevance[row]),
        "rise in coverage": np.log(profiles.query_bursts),
        STORY_BURST: np.log(story_burst(profiles, relevance)),
        "usual coverage": np.log1p(chosen.usual),
        "time on the chart": np.log1p(chosen.trending_hours.clip(max=LONG_STAY_HOURS) / 24),
        "how often it trends": np.log1p(chosen.returns),
        "number of outlets": np.log1p(outlets.sizes),
        **_of_own_headlines(profiles),
        "its searches": np.log1p(volumes),
        "length of the query": np.log1p(profiles.query_lengths),
    }


def _of_own_headlines(profiles: Profiles) -> dict[str, Floats]:
    """Measured only for a trend that came with a headline."""
    when, is_read, is_attached = profiles.chosen.when, profiles.has_own_headline, profiles.is_attached
    wording = logit(profiles.reading.happening.clip(0.01, 0.99))
    measured = {
        "headlines that came with it": np.log1p(profiles.rows.count_where(is_attached)),
        "age of those headlines": np.log1p(profiles.rows.mean(profiles.days_old, is_attached.astype(float))),
        "its wording": wording,
        # In a language that the model never saw, every trend reads as doubtful.
        "the wording of the trends around it": Groups(when, when[-1] + 1).mean(wording, is_read.astype(float))[when],
    }
    return {name: np.where(is_read, values, np.nan) for name, values in measured.items()}
