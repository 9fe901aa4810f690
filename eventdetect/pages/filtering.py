"""The Filter page: each sighting placed by the two measures that decided what became of it."""

from typing import Any

import sqlalchemy as sa

from eventdetect.pages import charts
from eventdetect.pages.choices import Choices
from eventdetect.pages.sightings import latest_days
from eventdetect.reading import reports, verdicts
from eventdetect.workspace import Stream

MOST_DOTS = 4000
USUAL_DAYS = 7


def context(connection: sa.Connection, stream: Stream, chosen: Choices) -> dict[str, Any]:
    """The default decides by confidence and similarity; the paper by cohesiveness and time span (its Figure 3)."""
    scope = latest_days(connection, stream, chosen, USUAL_DAYS)
    settings, c = verdicts.history_settings(connection, stream.name), reports.table("query_history").c
    measures = (c.confidence, sa.func.coalesce(c.similarity, 0)) if settings.learned else (c.cohesiveness, c.span_hours)
    latest = reports.select(connection, "query_history", scope, MOST_DOTS).where(c.matches > 0)
    dots = connection.execute(latest.with_only_columns(*measures, c.verdict)).all()
    page = {"scope": scope, "funnel": reports.read(connection, "filter_funnel", scope), "plotted": len(dots)}
    if not dots:
        return page
    x = charts.Scale(0, 1, [(10 * n, f"{n / 10:g}") for n in range(11)])
    if settings.learned:
        across, up = settings.confidence_min, settings.s_min
        y = charts.Scale(0, 1, [(25 * n, f"{n / 4:g}") for n in range(5)])
    else:
        across, up = settings.h_min, settings.t_max_hours
        y = charts.counts(min(max(1.1 * up, *(dot[1] for dot in dots)), 4 * up))
    layers = {
        "passing": charts.bars([(across, 1, up)], x, y),
        "dots dropped": charts.dots((dot[:2] for dot in dots if dot.verdict == "dropped"), x, y),
        "dots kept": charts.dots((dot[:2] for dot in dots if dot.verdict != "dropped"), x, y),
        "threshold": charts.line([(across, 0), (across, y.high)], x, y) + charts.line([(0, up), (1, up)], x, y),
    }
    total = connection.scalar(latest.with_only_columns(sa.func.count(c.slot)).order_by(None))
    return page | {"x": x, "y": y, "layers": layers, "thresholds": settings, "total": total}
