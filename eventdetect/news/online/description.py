"""What people read of an event: its label, period, queries, keywords, headlines and strength."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from math import sqrt

from eventdetect.news.online.events import Event, Interest
from eventdetect.slots import PER_DAY

KEYWORDS = 10
# The share of the best mean relevance that a listed document has. A big story has more sides, so less is asked.
LISTED_MIN, BIG_LISTED_MIN, BIG = 0.5, 0.3, 15
HALF_STRENGTH, HALF_SEARCHES, RUN_GAP = 15, 100_000, 2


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
    sightings = sum(interest.sightings for interest in event.queries.values())
    size = sqrt(sum(event.timeline.values()) * sum(not is_copy for _, _, is_copy in documents))
    searches = sum(_searches(interest) for interest in event.queries.values())
    words = ((event.spellings[term], weight) for term, weight in event.centroid.items())
    telling = ((word, weight) for word, weight in words if len(word) > 2 or not word.isdigit())  # Not the 8 of "7.8".
    return Description(
        queries=sorted(event.queries.items(), key=lambda item: (-_aptness(item[1], event), item[0])),
        keywords=list(islice(telling, KEYWORDS)),
        documents=documents,
        peak=max(sorted(event.timeline), key=event.timeline.__getitem__),
        days=days,
        sightings=sightings,
        burst_rate=sightings / days,
        strength=sqrt(searches) / (sqrt(searches) + sqrt(HALF_SEARCHES)) if searches else size / (size + HALF_STRENGTH),
        searches=searches or None,
    )


def _searches(interest: Interest) -> int:
    peaks, last = [], 0
    for slot, volume in sorted(interest.volumes.items()):
        if slot - last > RUN_GAP:
            peaks.append(0)
        peaks[-1], last = max(peaks[-1], volume), slot
    return sum(peaks)


def _aptness(interest: Interest, event: Event) -> float:
    """The best query is much searched and says much of what the reports say: "Turkey earthquake", not "Turkey"."""
    return sqrt(sqrt(interest.weight)) * _coverage(interest.terms, event)


def _coverage(terms: Collection[str], event: Event) -> float:
    """The cosine between some terms and the event's centroid."""
    return sum(event.centroid.get(term, 0) for term in terms) / sqrt(len(terms) or 1)


def _documents(event: Event) -> list[tuple[int, float, bool]]:
    relevance = {id: document.relevance / document.profiles for id, document in event.documents.items()}
    is_big = len(relevance) >= BIG and len(event.queries) > 1  # A broad query alone also finds many documents.
    least = (BIG_LISTED_MIN if is_big else LISTED_MIN) * max(relevance.values())
    listed = sorted((id for id in relevance if relevance[id] >= least), key=lambda id: (event.documents[id].hour, id))
    originals = {event.documents[id].headline: id for id in reversed(listed)}
    best = max(event.documents[id].fit for id in listed) or 1
    rows = [(id, event.documents[id].fit / best, originals[event.documents[id].headline] != id) for id in listed]
    first = max(listed, key=lambda id: (_coverage(event.titles.get(id, ()), event) * relevance[id], -id))
    return sorted(rows, key=lambda row: (row[0] != originals[event.documents[first].headline], row[2], -row[1]))
