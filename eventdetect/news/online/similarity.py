"""Similarity between a profile and an event (section 5.2.2), or between two events."""

from math import exp, log1p, pow, sqrt

from eventdetect.news.online.events import Event, unit
from eventdetect.news.online.measures import content_similarity
from eventdetect.slots import PER_DAY

LASTING, KINSHIP_MIN = 2 * PER_DAY, 0.1  # In sightings, and as a cosine.
PULL_MAX = 20  # Beyond this many times the size, a story pulls no harder.


def query_similarity(newer: Event, event: Event) -> float:
    """Equation 8: exp(-days / 2) since the event last took the same query."""
    days = [abs(newer.last - event.queries[key].last) / PER_DAY for key in newer.queries if key in event.queries]
    return exp(-min(days) / 2) if days else 0.0


def similarity(newer: Event, event: Event) -> float:
    """Equation 9."""
    return content_similarity(newer.centroid, event.centroid) + query_similarity(newer, event)


def has_moved_on(newer: Event, event: Event) -> bool:
    """A query that has long been in the event now finds little of its first day, apart from the query's own words.

    It keeps those words, and would drag the centroid along, whatever the story is by now. A query that is new to the
    event is not asked this: a ceremony has little but its name in common with the first preview.
    """
    if not any(event.queries[key].sightings > LASTING for key in newer.queries.keys() & event.queries.keys()):
        return False
    asked = {term for interest in newer.queries.values() for term in interest.terms}
    now, then = ({term: v[term] for term in v if term not in asked} for v in (newer.centroid, event.origin))
    return content_similarity(unit(now), unit(then)) < KINSHIP_MIN


def are_strangers(one: Event, other: Event) -> bool:
    """They share no query or document, and neither's reports mention what was asked for in the other.

    Two earthquakes on one day have much the same words, but not the same places.
    """

    def mentions(event: Event, asker: Event) -> bool:
        return any(all(term in event.total for term in interest.terms) for interest in asker.queries.values())

    if one.queries.keys() & other.queries.keys() or mentions(one, other) or mentions(other, one):
        return False
    return one.documents.keys().isdisjoint(other.documents)


def pull(newer: Event, event: Event, shared: float) -> float:
    """How much a big story raises the odds of a small one whose documents it holds: a scorer belongs to the match.

    The judge does not learn this, because labels often give such a satellite a story of its own.
    """
    return pow(min(max(len(event.documents) / len(newer.documents), 1), PULL_MAX), shared / 3)


def features(newer: Event, event: Event) -> dict[str, float]:
    """What the `same` judge sees."""
    cosine, qsim = content_similarity(newer.centroid, event.centroid), query_similarity(newer, event)
    return {
        "cosine": cosine,
        "root_cosine": sqrt(cosine),
        "shared": len(newer.members[-1].documents & event.documents.keys()) / len(newer.members[-1].documents),
        "qsim": qsim,
        # These three tell a team's next match from its last.
        "new_contest": not qsim and any(interest.is_contest for interest in newer.queries.values()),
        "days_between_reports": log1p(abs(newer.members[-1].hour - event.members[-1].hour) / 24),
        "gap": log1p(max(newer.first - event.last - 1, 0) / PER_DAY),
        "confidence": newer.confidence,
        "is_event": len(newer.timeline) > 1,
    }
