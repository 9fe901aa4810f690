"""Which documents are in each profile of a slot (definition 1): the newest that match its query."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import ceil
from typing import Self

import numpy as np

from eventdetect.arrays import Flags, Floats, Ints
from eventdetect.news.online.chart import Chart, Sighting
from eventdetect.news.online.index import Index
from eventdetect.news.online.matching import MatchedQuery
from eventdetect.settings.news import NewsSettings
from eventdetect.slots import HOURS, PER_DAY


@dataclass(frozen=True)
class Selection:
    slot: int
    # For each profile:
    sightings: list[Sighting]
    queries: list[MatchedQuery]
    trending_hours: Ints
    recent: Ints  # Fresh documents that show the query's words, however many there are.
    usual: Floats  # How many of those to expect.
    # For each chosen document, in order of profile:
    profile: Ints
    documents: Ints
    is_shown: Flags

    def only(self, kept: Flags) -> Self:
        return replace(self, profile=self.profile[kept], documents=self.documents[kept], is_shown=self.is_shown[kept])


def select(
    slot: int, chart: Chart, matched: Mapping[str, MatchedQuery], index: Index, settings: NewsSettings
) -> Selection:
    """This moves the index to the slot."""
    lookback, sightings = settings.lookback_days * PER_DAY, chart.by_slot[slot]
    index.move_to(slot, lookback, recent=ceil(settings.t_max_hours / HOURS))
    queries = [matched[sighting.key] for sighting in sightings]

    # Every document of the batch that matches these queries, of which this slot may see some.
    profile = np.arange(len(queries)).repeat([len(query.documents) for query in queries])
    documents = np.concatenate([query.documents for query in queries])
    is_shown = np.concatenate([query.is_shown for query in queries])
    visible = (np.concatenate([query.since for query in queries]) <= slot) & (documents >= index.visible.start)
    fresh = index.hours[documents] >= slot * HOURS - settings.t_max_hours

    chosen = np.flatnonzero(visible & fresh if settings.learned else visible)
    place = np.arange(len(chosen)) - np.searchsorted(profile[chosen], profile[chosen])
    chosen = chosen[place < settings.profile_size]
    return Selection(
        slot,
        sightings,
        queries,
        trending_hours=np.array([chart.trending_hours(sighting, lookback) for sighting in sightings]),
        recent=np.bincount(profile[visible & is_shown & fresh], minlength=len(queries)),
        usual=index.usual(np.bincount(profile[visible & is_shown & ~fresh], minlength=len(queries))),
        profile=profile[chosen],
        documents=documents[chosen],
        is_shown=is_shown[chosen],
    )
