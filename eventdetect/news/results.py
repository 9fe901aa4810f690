"""Writing what the online detector found in a batch as rows."""

from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from eventdetect.news import history, own_domains
from eventdetect.news.classifiers import sections
from eventdetect.news.online.assignment import LiveEvents, closing_slot
from eventdetect.news.online.description import describe
from eventdetect.news.online.detector import Verdict, verdict_grounds
from eventdetect.slots import SLOT
from eventdetect.store import aliases, bulk
from eventdetect.store.tables import news
from eventdetect.store.tables.columns import Moment, among
from eventdetect.store.tables.inputs import documents
from eventdetect.workspace import Stream

DECIMALS = 6
SECTION_HEADLINES = 10  # An event's section is told from its queries and this many of its best headlines.


def write_profiles(connection: sa.Connection, stream: Stream, verdicts: list[Verdict]) -> None:
    _load(connection, news.profiles, [_profile(stream, verdict) for verdict in verdicts])


def _profile(stream: Stream, verdict: Verdict) -> dict[str, Any]:
    candidate, assignment = verdict
    sighting = candidate.sighting
    nearest, runner_up, *_ = *assignment.nearest, None, None
    return {
        "stream": stream.name,
        "slot": sighting.slot,
        "query_key": sighting.key,
        "query": sighting.query,
        "rank": sighting.rank,
        "matches": candidate.matches,
        "own_matches": own_domains.count(candidate.outlets, stream.settings.own_domains),
        "outlets": "\n".join(candidate.outlets),
        "usual_matches": candidate.usual_matches,
        "burst": candidate.burst,
        "core": candidate.core,
        "cohesiveness": candidate.cohesiveness,
        "span_hours": candidate.span_hours,
        "confidence": candidate.confidence,
        "verdict": assignment.verdict,
        "reason": None if assignment.event_id else candidate.objection(stream.settings.news) or "too few documents",
        "event_id": assignment.event_id,
        "assigned_id": assignment.event_id,
        "nearest_id": nearest and nearest.event.id,
        "similarity": nearest and nearest.similarity,
        "novelty": assignment.novelty,
        "runner_up_id": runner_up and runner_up.event.id,
        "runner_up_similarity": runner_up and runner_up.similarity,
        "volume": sighting.volume,
        "attention": candidate.attention,
        "label_fit": candidate.label_fit,
        "headline_id": candidate.headline_id,
        "headline_fit": candidate.headline_fit,
        "grounds": verdict_grounds(verdict),
    }


def write_events(connection: sa.Connection, stream: Stream, live: LiveEvents, cursor: int) -> set[str]:
    """Replace the events that have changed and those that they absorbed, and return the ids of the former."""
    if not (events := list(live.changed.values())):
        return set()
    live.changed.clear()
    successors = {old: event.id for event in events for old in event.absorbed}
    ids, settings = [event.id for event in events], stream.settings.news
    history.delete_events(connection, among(news.events.c.id, [*ids, *successors]))
    history.move_sightings(connection, successors)
    aliases.record(connection, successors, standing=ids)

    described = [(event, describe(event)) for event in events]
    best = among(documents.c.id, [id for _, about in described for id, *_ in about.documents[:SECTION_HEADLINES]])
    found = connection.execute(sa.select(documents.c.id, documents.c.title, documents.c.url).where(best))
    headlines = {row.id: row for row in found}
    stories = [
        (
            [interest.query for _, interest in about.queries],
            [headlines[id].title for id, *_ in about.documents[:SECTION_HEADLINES]],
        )
        for _, about in described
    ]
    _load(
        connection,
        news.events,
        [
            {
                "id": event.id,
                "stream": stream.name,
                "label": about.queries[0][1].query,
                "headline": headlines[about.documents[0][0]].title,
                "headline_url": headlines[about.documents[0][0]].url,
                "status": "archived" if closing_slot(event.first, event.last, settings) <= cursor else "active",
                "first_slot": event.first,
                "peak_slot": about.peak,
                "last_slot": event.last,
                "days": about.days,
                "sightings": about.sightings,
                "queries": len(about.queries),
                "documents": len(about.documents),
                "burst_rate": about.burst_rate,
                "strength": about.strength,
                "searches": about.searches,
                "section": section,
            }
            for (event, about), section in zip(described, sections(stories, stream.settings.language), strict=True)
        ],
    )
    queries, listed, keywords = [], [], []
    for event, about in described:
        for rank, (key, interest) in enumerate(about.queries, 1):
            period = {"sightings": interest.sightings, "first_slot": interest.first, "last_slot": interest.last}
            queries.append({"event_id": event.id, "rank": rank, "query": interest.query, "query_key": key} | period)
        for id, relevance, is_copy in about.documents:
            listed.append({"event_id": event.id, "document_id": id, "relevance": relevance, "is_copy": is_copy})
        for rank, (keyword, weight) in enumerate(about.keywords, 1):
            keywords.append({"event_id": event.id, "rank": rank, "keyword": keyword, "weight": weight})
    _load(connection, news.event_queries, queries)
    _load(connection, news.event_documents, listed)
    _load(connection, news.event_keywords, keywords)
    return set(ids)


def _load(connection: sa.Connection, table: sa.Table, rows: list[dict[str, Any]]) -> None:
    """Slot numbers become times, and measures are rounded."""
    columns = {}
    for name in rows[0] if rows else ():
        values = [row[name] for row in rows]
        if isinstance(table.c[name].type, Moment):
            columns[name] = pa.array([value * SLOT.seconds for value in values], pa.timestamp("s", "UTC"))
        elif isinstance(table.c[name].type, sa.Double):
            columns[name] = pa.array([value and round(value, DECIMALS) for value in values], pa.float64())
        else:
            columns[name] = pa.array(values)
    bulk.load(connection, table, pa.table(columns))
