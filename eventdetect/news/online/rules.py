"""Where the default departs from the paper: two objects that answer the same four questions."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eventdetect.arrays import Floats
from eventdetect.news.online import core, identification, judges, measures, similarity
from eventdetect.news.online.comparison import Pairs
from eventdetect.news.online.identification import Judgement
from eventdetect.news.online.judges import Grounds, Judges
from eventdetect.news.online.profiles import Profiles
from eventdetect.news.online.selection import Selection
from eventdetect.settings.news import NewsSettings

CORE_MIN = 0.5  # The relevance from which a document counts as part of the core.
FADING_DAYS = 2  # A document this old weighs 1/e as much in its profile's centroid.


@dataclass(frozen=True)
class PaperRules:
    settings: NewsSettings
    lets_doubtful_join = False

    def profiles(self, matches: Selection) -> Profiles:
        """The newest matches, however old."""
        return Profiles(matches.newest(self.settings.profile_size, matches.index.ids), matches.index.ids)

    def judge(self, profiles: Profiles) -> Judgement:
        """Every document counts alike."""
        alike, count = np.ones(len(profiles.documents)), profiles.rows.count
        unjudged = [None] * count
        return Judgement(
            alike, alike, profiles.rows.sizes, measures.cohesiveness(profiles), unjudged, unjudged, [()] * count
        )

    def similarity(self, pairs: Pairs) -> tuple[Floats, Floats]:
        """Equation 9, and a row of evidence for each pair, of which the paper has none. Events never merge."""
        return similarity.similarity(pairs) * ~pairs.are_events, np.zeros((len(pairs.one), 0))

    def grounds(self, evidence: Floats) -> list[Grounds]:
        return [()] * len(evidence)


@dataclass(frozen=True)
class LearnedRules:
    settings: NewsSettings
    judges: Judges
    lets_doubtful_join = True  # A weak profile of a big story is still a sighting of it.

    def profiles(self, matches: Selection) -> Profiles:
        """The newest fresh matches, with syndicated copies counted once."""
        headlines = matches.index.headlines
        chosen = matches.only(matches.is_fresh).newest(self.settings.profile_size, headlines)
        profiles = Profiles(chosen, headlines)
        strays = core.strays(profiles)
        return Profiles(chosen.only(~strays), headlines) if strays.any() else profiles

    def judge(self, profiles: Profiles) -> Judgement:
        rows = core.evidence(profiles)
        relevance = self.judges.core.chances(self.judges.core.table(rows))
        evidence = identification.evidence(profiles, rows, relevance)
        table = self.judges.filter.table(evidence)
        burst = np.maximum(profiles.query_bursts, np.exp(evidence[identification.STORY_BURST]))
        is_lasting = profiles.chosen.trending_hours > self.settings.t_max_hours
        return Judgement(
            relevance,
            weights=relevance**2 * np.exp(-profiles.days_old / FADING_DAYS),
            core=profiles.rows.count_where(relevance >= CORE_MIN),
            cohesiveness=measures.corrected_cohesiveness(profiles, relevance),
            confidence=(self.judges.filter.chances(table) * (profiles.rows.sizes > 0)).tolist(),
            burst=np.where(is_lasting, burst, np.array(None)).tolist(),
            grounds=self.judges.filter.grounds(table),
        )

    def similarity(self, pairs: Pairs) -> tuple[Floats, Floats]:
        """The chance that each pair is one happening, and the evidence for it."""
        table = self.judges.same.table(similarity.evidence(pairs))
        return self.judges.same.chances(table), table

    def grounds(self, evidence: Floats) -> list[Grounds]:
        return self.judges.same.grounds(evidence)


Rules = PaperRules | LearnedRules


def of(settings: NewsSettings, home: Path = Path()) -> Rules:
    if not settings.learned:
        return PaperRules(settings)
    return LearnedRules(settings, judges.load(home / settings.judges) if settings.judges else judges.load())
