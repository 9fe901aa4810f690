"""Why each sighting of a query was kept or dropped, and where it went."""

from dataclasses import dataclass, replace
from typing import Any

import sqlalchemy as sa

from eventdetect.reading import listing, reports, streams
from eventdetect.reading.reports import Row, Scope
from eventdetect.store.tables import news, records

RULES = (
    "A sighting joins the nearest event if it is similar enough, as a repeat if it brings too little novelty. To begin "
    "an event it needs enough documents on one story, cohesive and close in time. The default preset also asks for a "
    "burst, which is more written on it than usual, and for confidence."
)


@dataclass(frozen=True)
class Check:
    text: str  # Such as "0.41 ≥ 0.35".
    passed: bool


@dataclass(frozen=True)
class Neighbour:
    event_id: str
    label: str
    similarity: float


@dataclass(frozen=True)
class Verdict:
    row: Row  # Of the view query_history.
    checks: dict[str, Check | None]
    event_label: str | None
    nearest: list[Neighbour]


@dataclass(frozen=True)
class Explanation:
    sightings: list[Verdict]  # Oldest first.
    has_more: bool  # There are older ones.
    measures: list[str]  # Those that any of the sightings has.
    events: list[Row]  # Events that mention the query: of clicks or, if it was never sighted, of either kind.


def explain(connection: sa.Connection, scope: Scope, limit: int | None = None) -> Explanation:
    """The latest sightings of the scope's query."""
    found = reports.read(connection, "query_history", scope, limit and limit + 1)
    rows = found[:limit][::-1]
    thresholds = streams.thresholds(connection, scope.stream)
    ids = {row[name] for row in rows for name in ("event_id", "nearest_id", "runner_up_id") if row[name]}
    labels = _labels(connection, ids)
    days = replace(scope, query=None)
    events = listing.find(connection, days, kind="clicks" if rows else None, search=scope.query or "", limit=10).events
    sightings = [
        Verdict(row, _checks(row, thresholds), labels.get(row["event_id"]), _nearest(row, labels)) for row in rows
    ]
    measures = [name for one in sightings[:1] for name in one.checks if any(each.checks[name] for each in sightings)]
    return Explanation(sightings, len(found) > len(rows), measures, events)


def _labels(connection: sa.Connection, ids: set[str]) -> dict[str, str]:
    """Today's label for each id, superseded ones too."""
    event, alias = news.events.c, records.aliases.c
    standing = sa.select(event.id, event.label).where(event.id.in_(ids))
    superseded = sa.select(alias.id, event.label).where(alias.id.in_(ids), event.id == alias.event_id)
    return dict(connection.execute(sa.union_all(standing, superseded)).all())


def _checks(row: Row, thresholds: dict[str, Any]) -> dict[str, Check | None]:
    """Each measure beside its threshold, in the order in which they are tested."""

    def check(column: str, threshold: float, digits: int = 2, is_most: bool = False) -> Check | None:
        value = row[column]
        if value is None or not (row["matches"] or column == "core"):
            return None
        passed = value <= threshold if is_most else value >= threshold
        while not passed and round(value, digits) == threshold:  # Never "0.50 < 0.5".
            digits += 1
        return Check(f"{value:.{digits}f} {('<≥', '>≤')[is_most][passed]} {threshold:g}", passed)

    return {
        "documents": check("core", thresholds["min_documents"], digits=0),
        "cohesiveness": check("cohesiveness", thresholds["h_min"]),
        "burst": check("burst", thresholds["burst_min"], digits=1) if thresholds["burst_min"] else None,
        "span (h)": check("span_hours", thresholds["t_max_hours"], digits=0, is_most=True),
        "confidence": check("confidence", thresholds["confidence_min"]),
        "similarity": check("similarity", thresholds["s_min"]),
        "novelty": check("novelty", thresholds["v_min"]),
    }


def _nearest(row: Row, labels: dict[str, str]) -> list[Neighbour]:
    pairs = ((row["nearest_id"], row["similarity"]), (row["runner_up_id"], row["runner_up_similarity"]))
    return [
        Neighbour(event_id, labels.get(event_id, "an event since removed"), alike)
        for event_id, alike in pairs
        if event_id
    ]
