"""Commands that print events and reports."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from eventdetect import formats
from eventdetect.cli import publishing, terminal
from eventdetect.cli.common import FirstDay, LastDay, StreamName, open_stream

if TYPE_CHECKING:
    from eventdetect.workspace import Stream

app = typer.Typer()
app.add_typer(publishing.app)

Limit = Annotated[int, typer.Option(min=0, max=10**9, metavar="N", help="The most rows to show; 0 shows all.")]
TABLE_ROWS = 100


@app.command()
def events(
    words: Annotated[list[str] | None, typer.Argument(help="Find these in queries, keywords or the headline.")] = None,
    first_day: FirstDay = None,
    last_day: LastDay = None,
    kind: Annotated[Literal["news", "clicks"] | None, typer.Option(help="Only one detector's events.")] = None,
    sort: Annotated[
        Literal["strongest", "newest"] | None,
        typer.Option(help="By default strongest if days or words are given, and newest if not."),
    ] = None,
    limit: Limit = 40,
    stream: StreamName = "default",
) -> None:
    """List or search events."""
    from eventdetect.cli import showing
    from eventdetect.store import listing
    from eventdetect.store.reports import Scope

    opened = open_stream(stream)
    sort = sort or ("strongest" if words or first_day or last_day else "newest")
    scope, search = Scope(stream, first_day, last_day), " ".join(words or [])
    with opened.database.read() as connection:
        found = listing.find(connection, scope, kind=kind, search=search, sort=sort, limit=limit or None)
    if not found.events:
        return terminal.hint(_nothing(opened, "No events match."))
    showing.events(found.events)
    if found.total > len(found.events):
        terminal.hint(f"The {len(found.events)} {sort} of {found.total:,} events. --limit 0 shows all.")
    return None


@app.command()
def show(
    event_id: Annotated[str, typer.Argument(metavar="ID", help="An id from `events`, or one that it once had.")],
    limit: Limit = 20,
    stream: StreamName = "default",
) -> None:
    """Show an event's queries, timeline, and headlines or pages."""
    from eventdetect.cli import showing
    from eventdetect.store import details

    with open_stream(stream).database.read() as connection:
        found = details.event(connection, event_id)
    if found.event["event_id"] != event_id:
        terminal.hint(f"{event_id} is now {found.event['event_id']}.")
    if isinstance(found, details.NewsEvent):
        showing.news(found, limit or None)
    else:
        showing.clicks(found, limit or None)


@app.command()
def why(
    words: Annotated[list[str], typer.Argument(metavar="QUERY", help="The query, in any case.")],
    first_day: FirstDay = None,
    last_day: LastDay = None,
    limit: Limit = 40,
    stream: StreamName = "default",
) -> None:
    """Explain why each sighting of a query was kept or dropped, and where it went."""
    from eventdetect.cli import showing
    from eventdetect.store import verdicts
    from eventdetect.store.reports import Scope

    opened, query = open_stream(stream), " ".join(words)
    with opened.database.read() as connection:
        explanation = verdicts.explain(connection, Scope(stream, first_day, last_day, query=query), limit or None)
    showing.explanation(explanation)
    if explanation.has_more:
        terminal.hint(f"The latest {limit} sightings. --limit 0 shows all.")
    if not explanation.sightings:
        terminal.hint(_nothing(opened, f"{query!r} was not among the popular queries of any slot detected."))


@app.command()
def report(
    name: Annotated[str | None, typer.Argument(help="Leave it out to list the reports.")] = None,
    first_day: FirstDay = None,
    last_day: LastDay = None,
    event: Annotated[str | None, typer.Option(metavar="ID", help="Only this event's rows.")] = None,
    query: Annotated[str | None, typer.Option(metavar="TEXT", help="Only this query's rows.")] = None,
    format: Annotated[Literal["table", "csv", "json", "jsonl"], typer.Option(help="How to print it.")] = "table",
    limit: Annotated[
        int | None,
        typer.Option(min=0, max=10**9, metavar="N", help=f"The most rows; 0 is all. A table stops at {TABLE_ROWS}."),
    ] = None,
    describe: Annotated[bool, typer.Option("--describe", help="Say what its columns mean.")] = False,
    stream: StreamName = "default",
) -> None:
    """Print one of the SQL reports."""
    from eventdetect.store import reports, views

    if name is None:
        summaries = ((view.name, view.description.split(". ")[0].rstrip(".")) for view in views.catalogue().values())
        return terminal.table(["report", "shows"], sorted(summaries))
    view = reports.find(name)
    if describe:
        terminal.say(view.description)
        return terminal.table(["column", "meaning"], view.columns.items())
    opened = open_stream(stream)
    scope = reports.Scope(stream, first_day, last_day, query=query)
    with opened.database.read() as connection:
        scope = reports.scope_of(connection, scope, event)
        if format == "table":
            limit = TABLE_ROWS if limit is None else limit
            rows = reports.read(connection, view.name, scope, limit + 1 if limit else None)
            return _print_report(opened, rows, limit or len(rows), one_event=bool(event))
        statement = reports.select(connection, view.name, scope, limit or None)
        records = reports.stream(connection, statement)
        with terminal.data_output() as out:
            if format == "csv":
                return formats.write_csv(out, statement.selected_columns.keys(), records)
            return (formats.write_json if format == "json" else formats.write_json_lines)(out, records)


def _print_report(stream: "Stream", rows: list[formats.Record], limit: int, one_event: bool) -> None:
    if not rows:
        return terminal.hint(_nothing(stream, "No rows."))
    known = {"stream", "event_id"} if one_event else {"stream"}
    columns = [name for name in rows[0] if name not in known]
    terminal.table(columns, ([row[name] for name in columns] for row in rows[:limit]))
    if len(rows) > limit:
        terminal.hint(f"The first {limit} rows. --limit 0 shows all.")
    return None


@app.command()
def export(
    kind: Annotated[Literal["news", "clicks"], typer.Argument(help="Which detector's events.")],
    format: Annotated[Literal["jsonl", "csv"], typer.Option(help="JSON Lines holds every part of an event.")] = "jsonl",
    stream: StreamName = "default",
) -> None:
    """Write every event to standard output, one a line."""
    from eventdetect.jobs.export import export

    opened = open_stream(stream)
    with terminal.data_output() as out:
        exported = export(opened, kind, format, out)
    if not exported.events:
        terminal.hint(_nothing(opened, f"No events were found in {kind}."))


def _nothing(stream: "Stream", message: str) -> str:
    """Where to look instead."""
    from eventdetect.store import listing, streams
    from eventdetect.wording import days

    with stream.database.read() as connection:
        if period := listing.period(connection, stream.name):
            return f"{message} Stream {stream.name} has events in {days(*period)}."
        if others := streams.with_events(connection):
            return f"Stream {stream.name} has no events. Try {' or '.join(f'--stream {name}' for name in others)}."
    return f"Stream {stream.name} has no events yet. `eventdetect demo` shows a sample; `eventdetect run` collects."
