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
    p, period = profiles.c, ranking.period_of(connection, scope)
    # Where the stream has own_domains, only their articles count as coverage.
    covering = sa.select(p.event_id, p.query_key).where(p.stream == scope.stream, period.holds(p.slot))
    covering = covering.where(p.event_id.is_not(None), sa.func.coalesce(p.own_matches, 1) > 0)
    covered = {name for pair in connection.execute(covering).all() for name in pair}
    days = replace(scope, beats=())
    uncovered = reports.fetch(connection, reports.select(connection, "uncovered_queries", days).order_by(None))
    rows = [row for row in uncovered if row["query_key"] not in covered and row["event_id"] not in covered]
    queries = list({row["query_key"] for row in rows})
    terms = dict(zip(queries, analyser(language).terms(queries).to_pylist(), strict=True))
    if scope.beats:
        events = search.on_beats(
            connection, scope.stream or "", scope.beats, {row["event_id"] for row in rows} - {None}
        )
        is_on = search.text_is_on(scope.beats, language)
        rows = [
            row for row in rows if (row["event_id"] in events if row["event_id"] else is_on(terms[row["query_key"]]))
        ]
    # "Maui fires" and "fire in Maui" are one story, as are the queries of one event.
    story_of = {query: frozenset(words) - analyser(language).stop_terms or query for query, words in terms.items()}
    story_of |= {
        row["query_key"]: row["event_id"] for row in sorted(rows, key=lambda row: row["day"]) if row["event_id"]
    }
    grouped = defaultdict(list)
    for row in rows:
        grouped[story_of[row["query_key"]]].append(row)
    return sorted(map(_story, grouped.values()), key=lambda story: _size(story, story["query"]))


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
