"""Writing what the online detector found in a batch as rows."""

from collections.abc import Sequence
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from eventdetect.news import history, own_domains
from eventdetect.news.classifiers import sections
from eventdetect.news.online.assignment import LiveEvents, closing_slot
from eventdetect.news.online.description import Description, describe
from eventdetect.news.online.detector import Verdict, verdict_grounds
from eventdetect.news.online.events import Event
from eventdetect.slots import SLOT
from eventdetect.store import aliases, bulk
from eventdetect.store.tables import news
from eventdetect.store.tables.columns import Moment, among
from eventdetect.store.tables.inputs import documents
from eventdetect.workspace import Stream

Columns = dict[str, Sequence[Any]]

DECIMALS = 6
SECTION_HEADLINES = 10  # An event's section is told from its queries and this many of its best headlines.


def write_profiles(connection: sa.Connection, stream: Stream, verdicts: list[Verdict]) -> None:
    found, assignments = [candidate for candidate, _ in verdicts], [assignment for _, assignment in verdicts]
    nearest, runners_up = ([one.nearest[n] if len(one.nearest) > n else None for one in assignments] for n in (0, 1))
    measures = ("matches", "outlets", "usual_matches", "burst", "core", "cohesiveness", "span_hours", "confidence")
    columns = {
        **_columns([one.sighting for one in found], "slot", "query", "rank", "volume", query_key="key"),
        **_columns(found, *measures, "attention", "label_fit", "headline_id", "headline_fit"),
        **_columns(assignments, "verdict", "event_id", "novelty", assigned_id="event_id"),
        "own_matches": [own_domains.count(one.outlets, stream.settings.own_domains) for one in found],
        "reason": [None if placed.event_id else one.objection or "too few documents" for one, placed in verdicts],
        "nearest_id": [one and one.event.id for one in nearest],
        "similarity": [one and one.similarity for one in nearest],
        "runner_up_id": [one and one.event.id for one in runners_up],
        "runner_up_similarity": [one and one.similarity for one in runners_up],
        "grounds": list(map(verdict_grounds, verdicts)),
    }
    _load(connection, news.profiles, columns, stream=stream.name)


def write_events(connection: sa.Connection, stream: Stream, live: LiveEvents, cursor: int) -> set[str]:
    """Replace the events that have changed and those that they absorbed, and return the ids of the former."""
    if not (events := list(live.changed.values())):
        return set()
    live.changed.clear()
    successors = {old: event.id for event in events for old in event.absorbed}
    ids = [event.id for event in events]
    history.delete_events(connection, among(news.events.c.id, [*ids, *successors]))
    history.move_sightings(connection, successors)
    aliases.record(connection, successors, standing=ids)

    described = list(map(describe, events))
    _load(connection, news.events, _events(connection, stream, events, described, cursor), stream=stream.name)
    queries, listed, keywords = [], [], []
    for id, about in zip(ids, described, strict=True):
        for rank, (key, one) in enumerate(about.queries, 1):
            queries.append((id, rank, one.query, key, one.sightings, one.first, one.last))
        listed += [(id, *document) for document in about.documents]
        keywords += [(id, rank, *keyword) for rank, keyword in enumerate(about.keywords, 1)]
    for table, rows in (news.event_queries, queries), (news.event_documents, listed), (news.event_keywords, keywords):
        _load(connection, table, dict(zip(table.c.keys(), zip(*rows, strict=True), strict=bool(rows))))
    return set(ids)


def _events(
    connection: sa.Connection, stream: Stream, events: list[Event], described: list[Description], cursor: int
) -> Columns:
    best = [[id for id, _, _ in about.documents[:SECTION_HEADLINES]] for about in described]
    wanted = sa.select(documents.c.id, documents.c.title, documents.c.url)
    found = bulk.fetch(connection, wanted.where(among(documents.c.id, sorted(set(chain(*best))))))
    titles, urls = {id: title for id, title, _ in found}, {id: url for id, _, url in found}
    queries = [[interest.query for _, interest in about.queries] for about in described]
    stories = list(zip(queries, ([titles[id] for id in ids] for ids in best), strict=True))
    closing = (closing_slot(event.first, event.last, stream.settings.news) for event in events)
    return {
        **_columns(events, "id", first_slot="first", last_slot="last"),
        **_columns(described, "days", "sightings", "burst_rate", "strength", "searches", peak_slot="peak"),
        "label": [label for label, *_ in queries],
        "headline": [titles[ids[0]] for ids in best],
        "headline_url": [urls[ids[0]] for ids in best],
        "status": ["archived" if slot <= cursor else "active" for slot in closing],
        "queries": list(map(len, queries)),
        "documents": [len(about.documents) for about in described],
        "section": sections(stories, stream.settings.language),
    }


def _columns(records: Sequence[object], *names: str, **renamed: str) -> Columns:
    """A column for each of these attributes."""
    attributes = {name: name for name in names} | renamed
    return {column: list(map(attrgetter(attribute), records)) for column, attribute in attributes.items()}


def _load(connection: sa.Connection, table: sa.Table, columns: Columns, **same: object) -> None:
    """Slot numbers become times, and measures are rounded."""
    arrays = {}
    for name, values in columns.items():
        if isinstance(table.c[name].type, Moment):
            arrays[name] = pa.array(np.array(values, int) * SLOT.seconds, pa.timestamp("s", "UTC"))
        elif isinstance(table.c[name].type, sa.Double):
            arrays[name] = pa.array(np.array(values, float).round(DECIMALS), from_pandas=True)  # None stays None.
        else:
            arrays[name] = pa.array(values)
    bulk.load(connection, table, pa.table(arrays), **same)
