"""Keeping `event_terms` in step with the events."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from eventdetect.store.tables.catalogue import catalogue
from eventdetect.store.tables.click_events import click_event_pages, click_event_queries, click_events, click_months
from eventdetect.store.tables.columns import among
from eventdetect.store.tables.inputs import documents
from eventdetect.store.tables.news import event_documents, event_keywords, event_queries, events, streams
from eventdetect.store.tables.search import event_terms

LONGEST_TERM = 200  # Postgres refuses to index a very long one.


def write(connection: sa.Connection, stream: str, language: str, kind: str, ids: Collection[str] | None = None) -> None:
    """Index these stored events anew or, without ids, all the stream's events of the kind."""
    import pyarrow as pa

    from eventdetect.store import bulk

    table = events if kind == "news" else click_events
    old = event_terms.delete().where(event_terms.c.stream == stream, event_terms.c.kind == kind)
    connection.execute(old if ids is None else old.where(among(event_terms.c.event_id, ids)))
    chosen = table.c.stream == stream if ids is None else among(table.c.id, ids)

    def texts(*columns: sa.Column[Any]) -> list[tuple[str, str]]:
        return [row for text in columns for row in bulk.fetch(connection, _of_events(text, table, chosen))]

    if kind == "news":
        subjects = texts(events.c.label, events.c.headline, event_queries.c.query)
        others = texts(documents.c.title, event_keywords.c.keyword)
    else:
        subjects = texts(click_events.c.label, click_event_queries.c.query)
        others = texts(click_event_pages.c.page, catalogue.c.title)
    terms = _terms(language, list({text for _, text in subjects + others}))
    others_of = _by_event(others, terms)
    rows = [
        {"event_id": event_id, "subject": subject, "mentions": f"{subject}|{others_of.get(event_id, '')}"}
        for event_id, subject in _by_event(subjects, terms).items()
    ]
    bulk.load(connection, event_terms, pa.Table.from_pylist(rows), stream=stream, kind=kind, language=language)


def fill(connection: sa.Connection) -> None:
    """Index the events of a database that has no index yet, in the languages with which they were found."""
    if connection.scalar(sa.select(event_terms.c.event_id).limit(1)):
        return
    for kind, table in (("news", streams), ("clicks", click_months)):
        used = connection.execute(sa.select(table.c.stream, table.c.settings))
        for stream, language in {stream: settings.get("language", "en") for stream, settings in used}.items():
            write(connection, stream, language, kind)


def _of_events(text: sa.Column[Any], table: sa.Table, chosen: sa.ColumnElement[bool]) -> sa.Select[Any]:
    """Each chosen event's id beside each of its texts in a column."""
    statement = sa.select(table.c.id, text).where(chosen)
    if text.table is documents:
        held = event_documents.c
        return statement.where(held.event_id == table.c.id, held.document_id == documents.c.id, ~held.is_copy)
    if text.table is catalogue:
        clicked = click_event_pages.c
        return statement.where(
            clicked.event_id == table.c.id, catalogue.c.stream == table.c.stream, catalogue.c.page == clicked.page
        )
    return statement if text.table is table else statement.where(text.table.c.event_id == table.c.id)


def _terms(language: str, texts: list[str]) -> dict[str, str]:
    """Each text's terms, between spaces."""
    import pyarrow as pa
    import pyarrow.compute as pc

    from eventdetect.text import analyser

    terms = analyser(language).terms(texts)
    cut = pc.utf8_slice_codeunits(terms.values.cast(pa.string()), 0, LONGEST_TERM)
    lines = pc.binary_join(pa.ListArray.from_arrays(terms.offsets, cut), " ").to_pylist()
    return {text: f" {line} " for text, line in zip(texts, lines, strict=True)}


def _by_event(rows: list[tuple[str, str]], terms: dict[str, str]) -> dict[str, str]:
    distinct = defaultdict(set)
    for event_id, text in rows:
        distinct[event_id].add(terms[text])
    return {event_id: "|".join(sorted(lines)) for event_id, lines in distinct.items()}
