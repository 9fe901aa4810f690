"""What people searched for and found little about, over a whole period."""

from collections import defaultdict
from dataclasses import replace

import sqlalchemy as sa

from eventdetect.reading import ranking, reports, search
from eventdetect.reading.reports import Row, Scope
from eventdetect.store.tables.news import profiles
from eventdetect.text import analyser

FIELDS = ["query", "other_queries", "gap", "searches", "sightings", "best_rank", "first_day", "last_day", "event_id"]


def stories(connection: sa.Connection, scope: Scope, language: str) -> list[Row]:
    """The view uncovered_queries with one row a story, the biggest first, less what an event of those days covers."""
    rows = _uncovered(connection, scope)
    queries = list({row["query_key"] for row in rows})
    terms = dict(zip(queries, analyser(language).terms(queries).to_pylist(), strict=True))
    event_of = {
        row["query_key"]: row["event_id"] for row in sorted(rows, key=lambda row: row["day"]) if row["event_id"]
    }
    events_on_beats = search.on_beats(connection, scope.stream or "", scope.beats, set(event_of.values()))
    is_on_beats, stop_terms = search.text_is_on(scope.beats, language), analyser(language).stop_terms
    grouped: dict[object, list[Row]] = defaultdict(list)
    for row in rows:
        query = row["query_key"]
        if event_of.get(query) in events_on_beats:
            grouped[event_of[query]].append(row)
        elif query not in event_of and is_on_beats(terms[query]):
            grouped[frozenset(terms[query]) - stop_terms or query].append(row)  # "Maui fires" is "fire in Maui".
    return sorted(map(_story, grouped.values()), key=lambda story: _size(story, story["query"]))


def _uncovered(connection: sa.Connection, scope: Scope) -> list[Row]:
    p, c = profiles.c, reports.table("uncovered_queries").c
    # Where the stream has own_domains, only their articles count as coverage.
    covers = p.event_id.is_not(None) & (sa.func.coalesce(p.own_matches, 1) > 0)
    covering = sa.exists().where(covers, p.stream == c.stream, ranking.period_of(connection, scope).holds(p.slot))
    days = reports.select(connection, "uncovered_queries", replace(scope, beats=())).order_by(None)
    is_covered = covering.where(p.query_key == c.query_key) | covering.where(p.event_id == c.event_id)
    return reports.fetch(connection, days.where(~is_covered))


def _story(rows: list[Row]) -> Row:
    rows.sort(key=lambda row: _size(row, row["query_key"]))
    peaks = {row["query_key"]: row["searches"] or 0 for row in reversed(rows)}
    query, *others = dict.fromkeys(row["query_key"] for row in rows)
    return {
        "query": query,
        "other_queries": " | ".join(others),
        "gap": max(rows, key=lambda row: row["documents"])["gap"],
        "searches": sum(peaks.values()) or None,
        "sightings": sum(row["sightings"] for row in rows),
        "best_rank": min((row["best_rank"] for row in rows if row["best_rank"]), default=None),
        "first_day": min(row["day"] for row in rows),
        "last_day": max(row["day"] for row in rows),
        "event_id": max(row["event_id"] or "" for row in rows) or None,
    }


def _size(row: Row, query: str) -> tuple[int, int, float, str]:
    return -(row["searches"] or 0), -row["sightings"], row["best_rank"] or float("inf"), query
