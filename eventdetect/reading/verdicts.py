"""Why each sighting of a query was kept or dropped, and where it went."""

import json
from dataclasses import dataclass, replace

import sqlalchemy as sa

from eventdetect.news.online import thresholds
from eventdetect.news.online.thresholds import Threshold
from eventdetect.reading import listing, reports, streams
from eventdetect.reading.reports import Row, Scope
from eventdetect.settings.news import NewsSettings
from eventdetect.store.tables import news, records

RULES = (
    "A search joins the nearest event if the two are similar enough. If not, it begins an event of its own, as long as "
    "it has headlines that tell one story. Confidence is the chance that it is about a happening, and is no routine "
    "look-up."
)
NAMES = {"core": "documents", "span_hours": "span (h)"}  # For people, where a measure's own name will not do.
DIGITS = {"core": 0, "span_hours": 0, "burst": 1}
WHY_DROPPED = {
    "too few documents": "too few headlines tell one story about it",
    "cohesiveness": "its headlines have too little in common",
    "no burst": "it has long been on the chart, and no more is written about it than usual",
    "time span": "its headlines are too far apart in time",
    "confidence": "it is unlikely to be about a happening",
    "hidden": "an editor hid its event",
}
SLIGHT = 0.2  # Evidence that moved the log of the odds by less than this is not worth naming.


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
    reasons: list[str]  # What decided, in sentences.


@dataclass(frozen=True)
class Explanation:
    sightings: list[Verdict]  # Oldest first.
    has_more: bool  # There are older ones.
    events: list[Row]  # Events that mention the query: of clicks or, if it was never sighted, of either kind.


def explain(connection: sa.Connection, scope: Scope, limit: int | None = None) -> Explanation:
    """The latest sightings of the scope's query."""
    found = reports.read(connection, "query_history", scope, limit and limit + 1)
    rows = found[:limit][::-1]
    settings = history_settings(connection, scope.stream)
    ids = {row[name] for row in rows for name in ("event_id", "nearest_id", "runner_up_id") if row[name]}
    labels = _labels(connection, ids)
    days = replace(scope, query=None)
    events = listing.find(connection, days, kind="clicks" if rows else None, search=scope.query or "", limit=10).events
    sightings = [_verdict(row, settings, labels) for row in rows]
    return Explanation(sightings, len(found) > len(rows), events)


def history_settings(connection: sa.Connection, stream: str | None) -> NewsSettings:
    """The settings that shaped a stream's news events, which may not be today's."""
    stored = streams.thresholds(connection, stream)
    return NewsSettings(**{name: stored[name] for name in NewsSettings.__struct_fields__ if name in stored})


def _labels(connection: sa.Connection, ids: set[str]) -> dict[str, str]:
    """Today's label for each id, superseded ones too."""
    event, alias = news.events.c, records.aliases.c
    standing = sa.select(event.id, event.label).where(event.id.in_(ids))
    superseded = sa.select(alias.id, event.label).where(alias.id.in_(ids), event.id == alias.event_id)
    return dict(connection.execute(sa.union_all(standing, superseded)).all())


def _verdict(row: Row, settings: NewsSettings, labels: dict[str, str]) -> Verdict:
    grounds = json.loads(row["grounds"] or "{}")
    joining = [Threshold("", "similarity", settings.s_min), Threshold("", "novelty", settings.v_min)]
    tested = thresholds.applying(settings, grounds.get("own_headline", False)) + joining
    checks = {
        NAMES.get(test.measure, test.measure): _check(test, row) if test in tested else None
        for test in thresholds.applying(settings) + joining
    }
    nearest, label = _nearest(row, labels), labels.get(row["event_id"])
    if row["event_id"] and row["verdict"] != "new":
        reasons = [f"It joined “{label}”, to which it was similar enough."]
    else:
        outcome = "It began an event" if row["event_id"] else f"It was dropped: {WHY_DROPPED[row['reason']]}"
        reasons = [f"{outcome}, and no other event was similar enough." if row["reason"] != "hidden" else f"{outcome}."]
        if row["reason"] in (None, "confidence"):
            reasons += _weighed("its being a happening", grounds.get("confidence", []))
    if nearest:
        reasons += _weighed(f"joining “{nearest[0].label}”", grounds.get("similarity", []))
    return Verdict(row, checks, label, nearest, reasons)


def _check(test: Threshold, row: Row) -> Check | None:
    value, digits = row[test.measure], DIGITS.get(test.measure, 2)
    if value is None or not (row["matches"] or test.measure == "core"):
        return None
    passed = test.passes(value)
    while not passed and round(value, digits) == test.limit:  # Never "0.50 < 0.5".
        digits += 1
    sign = ("≤" if passed else ">") if test.is_most else ("≥" if passed else "<")
    return Check(f"{value:.{digits}f} {sign} {test.limit:g}", passed)


def _weighed(question: str, grounds: list[tuple[str, float]]) -> list[str]:
    """A judge's heaviest evidence on each side."""
    sides = {
        "Measures for": [name for name, part in grounds if part >= SLIGHT],
        "Measures against": [name for name, part in grounds if part <= -SLIGHT],
    }
    return [f"{side} {question}: {'; '.join(names)}." for side, names in sides.items() if names]


def _nearest(row: Row, labels: dict[str, str]) -> list[Neighbour]:
    pairs = ((row["nearest_id"], row["similarity"]), (row["runner_up_id"], row["runner_up_similarity"]))
    return [
        Neighbour(event_id, labels.get(event_id, "an event since removed"), alike)
        for event_id, alike in pairs
        if event_id
    ]
