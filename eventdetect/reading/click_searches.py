"""What a click log says of single searches: which are rising, which go unanswered, and what became of one."""

import re
from dataclasses import dataclass
from datetime import date

import sqlalchemy as sa

from eventdetect.clicks import click_events
from eventdetect.clicks.eco.events import Summary
from eventdetect.formats import plain
from eventdetect.queries import query_key
from eventdetect.reading import reports
from eventdetect.reading.reports import Row, Scope
from eventdetect.settings.clicks import MIN_USERS, MONTH_QUERIES
from eventdetect.settings.stream import StreamSettings
from eventdetect.store import click_files
from eventdetect.store.tables.click_events import click_month_queries

VERDICTS = {
    "usual": "never far enough above its usual level to stand out from chance",
    "weak": "it rose, but not by enough to rule out chance",
    "weekly": "it rose, but not far above the same weekdays of other weeks",
    "busy day": "it rose, but on a day when many unrelated searches did",
    "few users": "it rose, but among too few people who typed the same words",
    "common word": "a word in it rose, but in searches about different things",
    "no rise": "it was no higher than on the days before",
    "season": "it rose slowly, as with a season",
    "navigational": "left out, because people use it every day as the address of a site",
    "robots": "mostly left out, as sent by users with more different searches in a day than robot_queries",
    "crawlers": "mostly left out, as sent by a crawler that filled an hour under new user ids",
}


@dataclass(frozen=True)
class Week:
    first_day: date
    last_day: date
    counted: str
    rising: list[Row]
    top: list[Row]


@dataclass(frozen=True)
class Demand:
    counted: str
    searches: list[Row]
    more: int  # Searches past the limit.
    note: str  # The period, or why the log cannot tell.


@dataclass(frozen=True)
class ClickExplanation:
    sentence: str
    counted: str
    months: list[Row]
    events: list[Row]


def rising(connection: sa.Connection, stream: str) -> Week | None:
    if not (rows := reports.read(connection, "rising_searches", Scope(stream))):
        return None
    rows = [row | {"trend": _trend(row), "clicked": _percent(row["click_rate"])} for row in rows]
    top = sorted((row for row in rows if row["top_rank"]), key=lambda row: row["top_rank"])
    counted = _counted(click_events.summaries(connection, stream))
    return Week(rows[0]["first_day"], rows[0]["last_day"], counted, [row for row in rows if row["rising_rank"]], top)


def _trend(row: Row) -> str:
    if row["change"] is None:
        return "new" if row["users_before"] == 0 else ""
    return f"{row['change']:+,.0%}"


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"


def demand(connection: sa.Connection, scope: Scope, limit: int | None = None) -> Demand | None:
    """The searches that most often ended with no click, in the months that the scope touches."""
    if not (every_month := click_events.summaries(connection, scope.stream)):
        return Demand("users", [], 0, unread) if (unread := _unread(connection, scope.stream)) else None
    months, counted = _touched(every_month, scope), _counted(every_month)
    if not (telling := [month for month, summary in months.items() if summary.tells_clicks]):
        kept = "only searches that led to a click" if any(one.clicked for one in months.values()) else "no clicks"
        note = f"This log cannot tell: it records {kept}." if months else "The log has no searches on these days."
        return Demand(counted, [], 0, note)
    c = click_month_queries.c
    users, clicking = (sa.cast(sa.func.sum(column), sa.BigInteger) for column in (c.users, c.clicking_users))
    sums = sa.select(c.query, users.label("users"), (users - clicking).label("unanswered_users"))
    sums = sums.where(c.stream == scope.stream, c.month.in_(telling), c.users >= MIN_USERS)
    rows = connection.execute(sums.group_by(c.query).having(users > clicking)).all()
    # By count alone, the most popular searches would lead, however well they are answered.
    usual = 1 - sum(months[month].clicked for month in telling) / sum(months[month].searches for month in telling)
    rows = sorted(rows, key=lambda row: (usual * row.users - row.unanswered_users, row.query))
    shown = [row._asdict() | {"clicked": _percent(1 - row.unanswered_users / row.users)} for row in rows[:limit]]
    period = " to ".join(dict.fromkeys(f"{month:%B %Y}" for month in (telling[0], telling[-1])))
    return Demand(
        counted,
        shown,
        len(rows) - len(shown),
        f"{period}. First come those that most exceed the log's usual {usual:.0%} with no click.",
    )


def explain(connection: sa.Connection, scope: Scope, settings: StreamSettings) -> ClickExplanation | None:
    """What became of the scope's query, in the months that the scope touches."""
    if not (every_month := click_events.summaries(connection, scope.stream)):
        return ClickExplanation(unread, "users", [], []) if (unread := _unread(connection, scope.stream)) else None
    query, c, counted = query_key(plain(scope.query or "")), click_month_queries.c, _counted(every_month)
    touched = _touched(every_month, scope)
    chosen = click_month_queries.select().where(c.stream == scope.stream, c.query == query, c.month.in_(touched))
    months = reports.fetch(connection, chosen.order_by(c.month))
    for row in months:
        said = f"part of the event “{row['label']}”" if row["label"] else VERDICTS[row["verdict"]]
        row |= {"said": said, "evidence_needed": touched[row["month"]].evidence_needed}

    # A month's label may have changed since, so events are also found by their queries.
    labels = {row["label"] for row in months}
    period = Scope(scope.stream, scope.first_day, scope.last_day)
    holding = {
        row["event_id"]
        for row in reports.read(connection, "click_queries", period)
        if f" {query} " in f" {row['query']} "
    }
    events = [
        event
        for event in reports.read(connection, "click_events_by_month", period)
        if event["event_id"] in holding or event["label"] in {query, *labels}
    ]
    events.sort(key=lambda event: -event["users"])
    return ClickExplanation(_sentence(query, months, events, counted, settings), counted, months, events)


def _sentence(query: str, months: list[Row], events: list[Row], counted: str, settings: StreamSettings) -> str:
    held = f"part of the event “{events[0]['label']}”: {events[0]['reason']}" if events else ""
    if months:
        furthest = max(months, key=lambda row: (row["evidence"] or 0, row["verdict"] != "usual"))
        users = sum(row["users"] + row["left_out_users"] for row in months)
        return f"{users:,} {counted}, {held or furthest['said']}."
    if held:
        return f"Within longer searches, it is {held}."
    if (pattern := settings.ignored_pattern()) and re.fullmatch(pattern, query):
        return "The setting ignore_queries leaves it out."
    return (
        f"It is not among the searches kept of any month. Those are the {MONTH_QUERIES:,} commonest that have at least "
        f"{MIN_USERS} {counted}, but for any that look like an email address or a phone or account number."
    )


def _unread(connection: sa.Connection, stream: str | None) -> str | None:
    if stream and click_files.by_month(connection, stream):
        return f"This stream's clicks have not been read yet. Run `eventdetect eco --stream {stream}`."
    return None


def _touched(months: dict[date, Summary], scope: Scope) -> dict[date, Summary]:
    first, last = (scope.first_day or date.min).replace(day=1), scope.last_day or date.max
    return {month: summary for month, summary in months.items() if first <= month <= last}


def _counted(months: dict[date, Summary]) -> str:
    return min((summary.counted for summary in months.values()), default="users")
