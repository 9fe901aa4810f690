"""Similarity between a profile and an event (section 5.2.2), or between two events."""

from math import exp, log, log1p, sqrt

from eventdetect.online.events import Event
from eventdetect.online.measures import content_similarity
from eventdetect.slots import PER_DAY


def query_similarity(newer: Event, event: Event) -> float:
    """Equation 8: exp(-days / 2) since the event last took the same query."""
    days = [abs(newer.last - event.queries[key].last) / PER_DAY for key in newer.queries if key in event.queries]
    return exp(-min(days) / 2) if days else 0.0


def similarity(newer: Event, event: Event) -> float:
    """Equation 9."""
    return content_similarity(newer.centroid, event.centroid) + query_similarity(newer, event)


def kinship(newer: Event, event: Event) -> float:
    """What the newer has in common with the event's first day, apart from the words of its own queries.

    A query that stays on the chart keeps those words, and drags a centroid along, whatever the story is by now.
    """
    asked = {term for interest in newer.queries.values() for term in interest.terms}
    origin = event.origin
    return sum(
        [weight * origin[term] for term, weight in newer.centroid.items() if term in origin and term not in asked]
    )


def are_strangers(one: Event, other: Event) -> bool:
    """They share no query or document, and neither's reports mention what was asked for in the other.

    Two earthquakes on one day have much the same words, but not the same places.
    """

    def mentions(event: Event, asker: Event) -> bool:
        return any(all(term in event.total for term in interest.terms) for interest in asker.queries.values())

    if one.queries.keys() & other.queries.keys() or mentions(one, other) or mentions(other, one):
        return False
    return one.documents.keys().isdisjoint(other.documents)


def features(newer: Event, event: Event) -> dict[str, float]:
    """What the `same` judge sees."""
    cosine, qsim = content_similarity(newer.centroid, event.centroid), query_similarity(newer, event)
    shared = len(newer.members[-1].documents & event.documents.keys()) / len(newer.members[-1].documents)
    return {
        "cosine": cosine,
        "root_cosine": sqrt(cosine),
        "shared": shared,
        "qsim": qsim,
        # These three tell a team's next match from its last.
        "contests": 0 if qsim else sum(any(q.is_contest for q in one.queries.values()) for one in (newer, event)),
        "days_between_reports": log1p(abs(newer.members[-1].hour - event.members[-1].hour) / 24),
        "gap": log1p(max(newer.first - event.last - 1, 0) / PER_DAY),
        "days_between_starts": log1p(abs(newer.first - event.first) / PER_DAY),
        "their_queries": log(len(event.queries)),  # A big story draws small satellites.
        "confidence": newer.confidence,
        "is_event": len(newer.timeline) > 1,
    }
