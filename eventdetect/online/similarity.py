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


def features(newer: Event, event: Event) -> dict[str, float]:
    ours, theirs = newer.centroid, event.centroid
    cosine = content_similarity(ours, theirs)
    asked = {term for one in (newer, event) for interest in one.queries.values() for term in interest.terms}
    own = {term: ours[term] for term in sorted(asked) if term in ours}
    their_own = {term: theirs[term] for term in sorted(asked) if term in theirs}
    rest = (1.001 - content_similarity(own, own)) * (1.001 - content_similarity(their_own, their_own))

    shared = total = 0.0
    for id, document in newer.documents.items():
        relevance = document.relevance / document.profiles
        total += relevance
        if known := event.documents.get(id):
            shared += min(relevance, known.relevance / known.profiles)
    their_total = sum(d.relevance / d.profiles for d in event.documents.values())
    qsim = query_similarity(newer, event)
    named, naming = _named(newer, event), _named(event, newer)
    a = {t for i in newer.queries.values() for t in i.terms}
    b = {t for i in event.queries.values() for t in i.terms}
    drift = (newer.members[-1].hour - event.members[-1].hour) / 24
    return {
        "cosine": cosine,
        "sqrt_cosine": sqrt(cosine),
        "rest_cosine": sqrt(max(cosine - content_similarity(own, their_own), 0) / sqrt(rest)),
        "shared": shared / total,
        "shared_back": shared / their_total,
        "any_shared": min(shared, 1),
        "qsim": qsim,
        "named": named,
        "naming": naming,
        "mutual": min(named, naming),
        "overlap": len(a & b) / max(min(len(a), len(b)), 1),
        "gap": log1p(max(newer.first - event.last - 1, 0) / PER_DAY),
        "drift": log1p(abs(drift)),
        "age": log1p(abs(newer.first - event.first) / PER_DAY),
        "size": log(len(event.queries)),
        "own_size": log1p(total),
        "their_size": log1p(their_total),
        "confidence": newer.confidence,
        "their_confidence": event.confidence,
    }


def _named(one: Event, other: Event) -> float:
    """How much the other's documents speak of what people asked for in the one."""
    top = next(iter(other.centroid.values()), 1)
    total = sum(i.weight for i in one.queries.values())
    return (
        sum(
            i.weight * sqrt(min((other.centroid.get(term, 0) for term in i.terms), default=0) / top)
            for i in one.queries.values()
        )
        / total
    )
