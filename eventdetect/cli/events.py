"""`eventdetect events` and `eventdetect show`."""

from typing import Annotated, Literal

import typer

from eventdetect.cli import terminal
from eventdetect.cli.common import FirstDay, LastDay, Limit, StreamName, open_stream

app = typer.Typer()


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
    from eventdetect.reading import listing
    from eventdetect.reading.reports import Scope

    opened = open_stream(stream)
    sort = sort or ("strongest" if words or first_day or last_day else "newest")
    scope, search = Scope(stream, first_day, last_day), " ".join(words or [])
    with opened.database.read() as connection:
        found = listing.find(connection, scope, kind=kind, search=search, sort=sort, limit=limit or None)
    if not found.events:
        showing.nothing(opened, "No events match.")
        return
    showing.events(found.events)
    if found.total > len(found.events):
        terminal.hint(f"The {len(found.events)} {sort} of {found.total:,} events. --limit 0 shows all.")


@app.command()
def show(
    event_id: Annotated[str, typer.Argument(metavar="ID", help="An id from `events`, or one that it once had.")],
    limit: Limit = 20,
    stream: StreamName = "default",
) -> None:
    """Show an event's queries, timeline, and headlines or pages."""
    from eventdetect.cli import showing
    from eventdetect.reading import details

    with open_stream(stream).database.read() as connection:
        found = details.event(connection, event_id)
    if found.event["event_id"] != event_id:
        terminal.hint(f"{event_id} is now {found.event['event_id']}.")
    if isinstance(found, details.NewsEvent):
        showing.news(found, limit or None)
    else:
        showing.clicks(found, limit or None)
