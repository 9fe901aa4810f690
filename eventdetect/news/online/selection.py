"""Which documents are in each profile (definition 1): the newest that match its query."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from eventdetect.arrays import Flags, Floats, Ints
from eventdetect.news.online.chart import Chart, Sighting
from eventdetect.news.online.frequency import Frequencies
from eventdetect.news.online.index import Index
from eventdetect.news.online.matching import Matches, Queries
from eventdetect.settings.news import NewsSettings
from eventdetect.slots import HOURS, PER_DAY


@dataclass(frozen=True)
class Selection:
    """The profiles of a few slots, in order of slot."""

    index: Index
    queries: Queries
    frequencies: Frequencies
    # For each profile:
    sightings: list[Sighting]
    slots: Ints
    when: Ints  # Its slot's place in `frequencies`.
    query: Ints  # Its place in `queries`.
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
        story = np.unique(stories[self.documents], return_inverse=True)[1]
        _, firsts, row = np.unique(self.profile * len(story) + story, return_index=True, return_inverse=True)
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
    slots: list[int], chart: Chart, queries: Queries, matches: Matches, index: Index, settings: NewsSettings
) -> Selection:
    """Every match that each sighting's slot may see."""
    sightings = [sighting for slot in slots for sighting in chart.by_slot[slot]]
    frequencies, count = Frequencies(index, np.array(slots), settings), len(sightings)
    when = np.arange(len(slots)).repeat([len(chart.by_slot[slot]) for slot in slots])
    slot_of, query = np.array(slots)[when], np.array([queries.numbers[sighting.key] for sighting in sightings])
    lookback = settings.lookback_days * PER_DAY
    trending_hours, returns = np.array([chart.past(sighting, lookback) for sighting in sightings]).T

    profile, matched = matches.by_query.members(query)
    is_visible = matches.since[matched] <= slot_of[profile]
    is_visible &= matches.documents[matched] >= frequencies.visible.starts[when][profile]
    profile, matched = profile[is_visible], matched[is_visible]
    documents, is_shown = matches.documents[matched], matches.is_shown[matched]
    is_attached = matches.are_attached(matched, slot_of[profile])
    is_fresh = index.hours[documents] >= slot_of[profile] * HOURS - settings.t_max_hours
    return Selection(
        index,
        queries,
        frequencies,
        sightings,
        slot_of,
        when,
        query,
        trending_hours,
        returns,
        recent=np.bincount(profile[is_shown & is_fresh], minlength=count),
        usual=frequencies.usual(when, np.bincount(profile[is_shown & ~is_fresh], minlength=count)),
        profile=profile,
        documents=documents,
        is_shown=is_shown,
        is_fresh=is_fresh | is_attached,
        is_attached=is_attached,
    )
