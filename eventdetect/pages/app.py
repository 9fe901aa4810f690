"""The routes. They only read, and they leave log-in to whoever mounts them."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from io import StringIO
from typing import Any

import sqlalchemy as sa
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from eventdetect import formats
from eventdetect.errors import EventDetectError
from eventdetect.pages import choices, click_event, daily, filtering, health, news_event, overview, sightings
from eventdetect.pages.choices import Choices
from eventdetect.pages.rendering import POLICY, render
from eventdetect.reading import announcements, click_searches, details, reports, streams, verdicts
from eventdetect.reading.reports import Scope
from eventdetect.slots import EPOCH
from eventdetect.workspace import Stream, Workspace

HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'self'",  # Airflow shows the pages in a frame.
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "private, no-cache",
}
WHY_SIGHTINGS = 200

Context = Callable[[Stream, Choices], dict[str, Any]]


def create_app(workspace_factory: Callable[[], Workspace]) -> Starlette:
    """An ASGI app that works under any prefix. The factory is called on the first request."""
    workspace = cache(workspace_factory)

    def route(path: str, template: str, context: Context) -> Route:
        def answer(request: Request) -> Response:
            try:
                return _answer(workspace(), request, template, context)
            except EventDetectError as error:  # From the settings or the database: no page can be drawn.
                return Response(f"eventdetect: {error}", 503, HEADERS, "text/plain")

        return Route(path, answer)

    return Starlette(
        routes=[
            route("/", "overview.html", _in_one_snapshot(overview.context)),
            route("/event", "event.html", _in_one_snapshot(_event)),
            route("/brief", "brief.html", _in_one_snapshot(daily.context)),
            route("/demand", "demand.html", _in_one_snapshot(sightings.demand)),
            route("/why", "why.html", _in_one_snapshot(_why)),
            route("/filter", "filter.html", _in_one_snapshot(filtering.context)),
            route("/health", "health.html", health.context),
            route("/report.csv", "report.csv", _in_one_snapshot(_report)),
            route("/feed.atom", "feed.xml", _in_one_snapshot(_feed)),
        ]
    )


def _answer(workspace: Workspace, request: Request, template: str, context: Context) -> Response:
    with workspace.database.read() as connection:
        with_events = streams.with_events(connection)
        names = sorted({*with_events, *streams.with_slots(connection), *workspace.settings.streams})
    usual = min(with_events or names or ["default"], key=lambda name: (name != "default", name == "demo"))
    stream, code = workspace.stream(usual), 200
    chosen, problem = choices.parse(request.query_params)
    try:
        stream = workspace.stream(_stream_of(workspace, chosen) or usual)
        if problem:
            raise EventDetectError(problem)
        page = context(stream, chosen)
    except EventDetectError as error:
        code = 404 if isinstance(error, reports.NoSuchEventError) else 400
        template, page = "problem.html", {"problem": str(error), "code": code, "asked": template.partition(".")[0]}
    if "csv" in page:
        name, columns, rows = page["csv"]
        text = StringIO()
        formats.write(text, "csv", columns, rows)
        # Without a byte order mark, Excel misreads all but ASCII.
        return _download(f"{name}-{stream.name}.csv", text.getvalue().encode("utf-8-sig"), "text/csv")
    if chosen.format == "html" and template == "brief.html" and page["day"]:
        whole = render(template, stream, chosen, served=False, **page)
        return _download(f"brief-{stream.name}-{page['day']}.html", whole.encode(), "text/html")
    page |= {
        "streams": names,
        "with_events": with_events,
        "folder": str(request.url.replace(query="")).rpartition("/")[0],
        "framed": request.headers.get("sec-fetch-dest") == "iframe",
    }
    media_type = "application/atom+xml" if template.endswith(".xml") else "text/html"
    return Response(render(template, stream, chosen, **page), code, HEADERS, media_type)


def _download(name: str, content: bytes, media_type: str) -> Response:
    return Response(content, 200, HEADERS | {"Content-Disposition": f'attachment; filename="{name}"'}, media_type)


def _in_one_snapshot(context: Callable[[sa.Connection, Stream, Choices], dict[str, Any]]) -> Context:
    def read(stream: Stream, chosen: Choices) -> dict[str, Any]:
        with stream.database.read() as connection:
            return context(connection, stream, chosen)

    return read


def _stream_of(workspace: Workspace, chosen: Choices) -> str:
    if not chosen.id:
        return chosen.stream
    with workspace.database.read() as connection:
        return str(reports.event(connection, chosen.id)["stream"])


def _event(connection: sa.Connection, stream: Stream, chosen: Choices) -> dict[str, Any]:
    found = details.event(connection, chosen.id)
    if isinstance(found, details.NewsEvent):
        return {"kind": "news", "found": found} | news_event.context(connection, stream, found)
    return {"kind": "clicks", "found": found} | click_event.context(found)


def _why(connection: sa.Connection, stream: Stream, chosen: Choices) -> dict[str, Any]:
    scope = Scope(stream.name, chosen.first_day, chosen.last_day, query=chosen.search)
    page: dict[str, Any] = {"rules": verdicts.RULES, "why": None, "click_why": None}
    if not chosen.search:
        return page
    in_clicks = click_searches.explain(connection, scope, stream.settings)
    page["sightings"] = reports.count(connection, reports.select(connection, "query_history", scope))
    return page | {"why": verdicts.explain(connection, scope, WHY_SIGHTINGS), "click_why": in_clicks}


def _report(connection: sa.Connection, stream: Stream, chosen: Choices) -> dict[str, Any]:
    scope = reports.scope_of(connection, replace(chosen.scope(stream), query=chosen.search or None), chosen.id)
    statement = reports.select(connection, chosen.report, scope)
    name = reports.find(chosen.report).name
    return {"csv": (name, statement.selected_columns.keys(), reports.fetch(connection, statement))}


def _feed(connection: sa.Connection, stream: Stream, chosen: Choices) -> dict[str, Any]:
    entries = announcements.feed(connection, stream.name, chosen.scope(stream).beats)
    return {"entries": entries, "updated": max((entry["announced_at"] for entry in entries), default=EPOCH)}
