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
    returns: Ints
    recent: Ints  # Fresh documents that show the query's words, however many there are.
    usual: Floats  # How many of those to expect.
    # For each document, by profile and then from newest to oldest:
    profile: Ints
    documents: Ints
    is_shown: Flags
    is_fresh: Flags  # It is within `t_max_hours`, or attached.
    is_attached: Flags  # The source of the query listed it beside the query, in this slot.

    def only(self, kept: Flags) -> Self:
        names = ("profile", "documents", "is_shown", "is_fresh", "is_attached")
        return replace(self, **{name: getattr(self, name)[kept] for name in names})

    def rows(self, stories: Ints) -> tuple[Ints, Ints]:
        """Documents of one profile with the same number in `stories` are one row.

        Returns each row's first document, and each document's row. Rows keep the order of documents.
        """
        distinct = np.unique(stories[self.documents], return_inverse=True)[1]
        _, firsts, row = np.unique(self.profile * len(distinct) + distinct, return_index=True, return_inverse=True)
        order = np.argsort(firsts)
        return firsts[order], np.argsort(order)[row]

    def newest(self, size: int, stories: Ints) -> Self:
        """The documents of each profile's `size` newest rows."""
        if np.bincount(self.profile, minlength=1).max() <= size:
            return self
        firsts, row = self.rows(stories)
        place = row - np.searchsorted(self.profile[firsts], self.profile)
        return self.only(place < size)


def visible(
    slot: int, chart: Chart, matched: Mapping[str, MatchedQuery], index: Index, settings: NewsSettings
) -> Selection:
    """Every match that the slot may see. This moves the index to the slot."""
    lookback, sightings = settings.lookback_days * PER_DAY, chart.by_slot[slot]
    index.move_to(slot, lookback, recent=ceil(settings.t_max_hours / HOURS))
    queries = [matched[sighting.key] for sighting in sightings]
    trending_hours, returns = np.array([chart.past(sighting, lookback) for sighting in sightings]).T

    counts = np.array([len(query.documents) for query in queries])
    profile = np.arange(len(queries)).repeat(counts)
    documents = np.concatenate([query.documents for query in queries])
    is_shown = np.concatenate([query.is_shown for query in queries])
    is_attached = np.zeros(len(documents), bool)
    starts = zip((counts.cumsum() - counts).tolist(), queries, strict=True)
    is_attached[[start + place for start, query in starts for place in query.attached.get(slot, ())]] = True
    is_visible = (np.concatenate([query.since for query in queries]) <= slot) & (documents >= index.visible.start)
    is_fresh = index.hours[documents] >= slot * HOURS - settings.t_max_hours
    return Selection(
        slot,
        sightings,
        queries,
        trending_hours,
        returns,
        recent=np.bincount(profile[is_visible & is_shown & is_fresh], minlength=len(queries)),
        usual=index.usual(np.bincount(profile[is_visible & is_shown & ~is_fresh], minlength=len(queries))),
        profile=profile,
        documents=documents,
        is_shown=is_shown,
        is_fresh=is_fresh | is_attached,
        is_attached=is_attached,
    ).only(is_visible)
