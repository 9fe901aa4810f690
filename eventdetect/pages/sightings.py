"""The Demand page: what people searched for and did not get."""

from dataclasses import replace
from datetime import timedelta
from math import ceil
from typing import Any

import sqlalchemy as sa

from eventdetect.pages.choices import Choices
from eventdetect.reading import click_searches, reports, streams
from eventdetect.reading import demand as uncovered
from eventdetect.reading.reports import Scope
from eventdetect.workspace import Stream

MOST_ROWS = 100


def demand(connection: sa.Connection, stream: Stream, chosen: Choices) -> dict[str, Any]:
    asked = chosen.scope(stream)
    scope = replace(latest_days(connection, stream, chosen, usual=2), beats=asked.beats)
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


def latest_days(connection: sa.Connection, stream: Stream, chosen: Choices, usual: int) -> Scope:
    """The chosen days, or else the latest that were detected."""
    asked = Scope(stream.name, chosen.first_day, chosen.last_day)
    first, last = asked.first_day, asked.last_day
    if not first and (last := last or streams.last_sighted(connection, stream.name)):
        first = last - timedelta(days=usual - 1)
    return Scope(stream.name, first, last)
