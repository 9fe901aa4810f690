"""Pages about queries that did not become events: the filter at work, and demand without coverage."""

from dataclasses import replace
from datetime import timedelta
from math import ceil
from typing import Any

import sqlalchemy as sa

from eventdetect.pages import charts
from eventdetect.pages.choices import Choices
from eventdetect.reading import click_searches, reports, streams
from eventdetect.reading import demand as uncovered
from eventdetect.reading.reports import Scope
from eventdetect.workspace import Stream

MOST_DOTS = 4000
MOST_ROWS = 100


def filtering(connection: sa.Connection, stream: Stream, chosen: Choices) -> dict[str, Any]:
    """Cohesiveness against time span, as in Figure 3 of Hu, Sun and Lim."""
    scope = _days(connection, stream, chosen, usual=7)
    c = reports.table("query_history").c
    latest = reports.select(connection, "query_history", scope, MOST_DOTS).where(c.matches > 1)
    profiles = connection.execute(latest.with_only_columns(c.cohesiveness, c.span_hours, c.verdict)).all()
    page = {
        "scope": scope,
        "funnel": reports.read(connection, "filter_funnel", scope, MOST_ROWS),
        "plotted": len(profiles),
    }
    if not profiles:
        return page
    thresholds = streams.thresholds(connection, stream.name)
    h_min, t_max = thresholds["h_min"], thresholds["t_max_hours"]
    x = charts.Scale(0, 1, [(10 * n, f"{n / 10:g}") for n in range(11)])
    y = charts.counts(min(max(1.1 * t_max, *(profile.span_hours for profile in profiles)), 4 * t_max))
    layers = {
        "passing": charts.bars([(h_min, 1, t_max)], x, y),
        "dots dropped": charts.dots((profile[:2] for profile in profiles if profile.verdict == "dropped"), x, y),
        "dots kept": charts.dots((profile[:2] for profile in profiles if profile.verdict != "dropped"), x, y),
        "threshold": charts.line([(h_min, 0), (h_min, y.high)], x, y) + charts.line([(0, t_max), (1, t_max)], x, y),
    }
    return page | {"x": x, "y": y, "layers": layers, "thresholds": thresholds, "is_cut": len(profiles) == MOST_DOTS}


def demand(connection: sa.Connection, stream: Stream, chosen: Choices) -> dict[str, Any]:
    asked = chosen.scope(stream)
    scope = replace(_days(connection, stream, chosen, usual=2), beats=asked.beats)
    stories = uncovered.stories(connection, scope, stream.settings.language)
    if chosen.format == "csv":
        return {"csv": ("demand", uncovered.FIELDS, stories)}
    unclicked = reports.read(connection, "unclicked_searches", replace(asked, beats=()))
    return {
        "scope": scope,
        "most": MOST_ROWS,
        "click_week": click_searches.rising(connection, stream.name),
        "click_demand": click_searches.demand(connection, replace(asked, beats=()), MOST_ROWS),
        "total": len(stories),
        "pages": ceil(len(stories) / MOST_ROWS),
        "uncovered": stories[(chosen.page - 1) * MOST_ROWS :][:MOST_ROWS],
        "unclicked": sorted(unclicked, key=lambda row: -row["users"]),
    }


def _days(connection: sa.Connection, stream: Stream, chosen: Choices, usual: int) -> Scope:
    """The chosen days, or else the latest that were detected."""
    asked = Scope(stream.name, chosen.first_day, chosen.last_day)
    first, last = asked.first_day, asked.last_day
    if not first and (last := last or streams.last_sighted(connection, stream.name)):
        first = last - timedelta(days=usual - 1)
    return Scope(stream.name, first, last)
