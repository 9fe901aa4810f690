"""What people read of an event: its label, period, queries, keywords, headlines and size."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from math import sqrt

from eventdetect.news.online.captions import Subject
from eventdetect.news.online.chart import RUN_GAP
from eventdetect.news.online.events import Event, Interest
from eventdetect.news.online.vectors import as_dict
from eventdetect.slots import PER_DAY

KEYWORDS = 10
LISTED_MIN = 0.5  # The share of the best mean relevance that a listed document has.
HALF_STRENGTH_SEARCHES = 100_000
HALF_STRENGTH_COVERAGE = 15  # Without volumes: the geometric mean of sightings and distinct headlines.


@dataclass(frozen=True, slots=True)
class Description:
    queries: list[tuple[str, Interest]]  # By key, best first. The first is the label.
    keywords: list[tuple[str, float]]
    documents: list[tuple[int, float, bool]]  # Id, relevance and whether it is a copy. The first is the headline.
    peak: int
    days: float
    sightings: int
    burst_rate: float
    strength: float
    searches: int | None


def describe(event: Event) -> Description:
    documents = _documents(event)
    days = (event.last - event.first + 1) / PER_DAY
    searches = {key: total_searches(interest.volumes) for key, interest in event.queries.items()}
    total = sum(searches.values())
    if total:
        size, half = sqrt(total), sqrt(HALF_STRENGTH_SEARCHES)
    else:
        headlines = sum(not is_copy for _, _, is_copy in documents)
        size, half = sqrt(sum(event.timeline.values()) * headlines), HALF_STRENGTH_COVERAGE
    subject = Subject(event)
    fits = {key: subject.label_fit(one, searches[key] or one.weight) for key, one in event.queries.items()}
    spellings: dict[int, str] = {}
    for member in reversed(event.members):
        spellings.update(zip(as_dict(member.centroid), member.spellings.split(" "), strict=False))
    words = ((spellings[term], weight / event.length) for term, weight in subject.weights.items())
    telling = ((word, weight) for word, weight in words if len(word) > 2 or not word.isdigit())  # Not the 8 of "7.8".
    return Description(
        queries=sorted(event.queries.items(), key=lambda item: (-fits[item[0]], item[0])),
        keywords=list(islice(telling, KEYWORDS)),
        documents=documents,
        peak=_peak(event),
        days=days,
        sightings=event.sightings,
        burst_rate=event.sightings / days,
        strength=size / (size + half),
        searches=total or None,
    )


def total_searches(volumes: Mapping[int, int]) -> int:
    """A trend's volume is a running total, so each run on the chart counts once, at its highest.

    >>> total_searches({1: 500, 2: 2000, 3: 2000, 9: 100})
    2100
    """
    peaks: list[int] = []
    last = None
    for slot, volume in sorted(volumes.items()):
        if last is None or slot - last > RUN_GAP:
            peaks.append(0)
        peaks[-1], last = max(peaks[-1], volume), slot
    return sum(peaks)


def _peak(event: Event) -> int:
    """The slot with most searches or, without volumes, with the most and highest sightings."""
    searches = dict.fromkeys(sorted(event.timeline), 0)
    for interest in event.queries.values():
        for slot, volume in interest.volumes.items():
            searches[slot] += volume
    return max(searches, key=lambda slot: (searches[slot], event.timeline[slot]))


def _documents(event: Event) -> list[tuple[int, float, bool]]:
    reports = event.documents
    relevance = {id: report.relevance / report.profiles for id, report in reports.items()}
    least, headline = LISTED_MIN * max(relevance.values()), event.headline[1]
    listed = [id for id in reports if relevance[id] >= least or id == headline]
    listed.sort(key=lambda id: (reports[id].is_mangled, reports[id].hour, id))
    originals = {reports[id].headline: id for id in reversed(listed)}
    best = max(reports[id].fit for id in listed) or 1
    rows = [(id, reports[id].fit / best, originals[reports[id].headline] != id) for id in listed]
    return sorted(rows, key=lambda row: (row[0] != originals[reports[headline].headline], row[2], -row[1]))
