"""`eventdetect events` and `eventdetect show`."""

from typing import Annotated, Literal

import typer

from eventdetect.cli import terminal
from eventdetect.cli.common import BeatName, FirstDay, LastDay, Limit, Sections, StreamName, Without, open_stream

app = typer.Typer()
TABLE_EVENTS = 40


@app.command()
def events(
    words: Annotated[
        list[str] | None, typer.Argument(help='Find these in queries, headlines or pages. OR, NOT and "a phrase" work.')
    ] = None,
    first_day: FirstDay = None,
    last_day: LastDay = None,
    hours: Annotated[
        int | None, typer.Option(min=1, max=10**6, metavar="N", help="Only the last N hours of data, in whole slots.")
    ] = None,
    kind: Annotated[Literal["news", "clicks"] | None, typer.Option(help="Only one detector's events.")] = None,
    growing: Annotated[bool, typer.Option("--growing", help="Only news that grew as the period ended.")] = False,
    sections: Sections = None,
    without: Without = None,
    beat: BeatName = "",
    sort: Annotated[
        Literal["strongest", "newest"] | None,
        typer.Option(help="By default strongest if a period or words are given, and newest if not."),
    ] = None,
    format: Annotated[Literal["table", "csv", "jsonl"], typer.Option(help="How to print them.")] = "table",
    limit: Annotated[
        int | None,
        typer.Option(
            min=0, max=10**9, metavar="N", help=f"The most events; 0 is all. A table stops at {TABLE_EVENTS}."
        ),
    ] = None,
    stream: StreamName = "default",
) -> None:
    """List or search events. A period's events have that period's size, label and headline."""
    from eventdetect import formats
    from eventdetect.cli import showing
    from eventdetect.reading import listing
    from eventdetect.reading.reports import Scope
    from eventdetect.settings import beats

    opened = open_stream(stream)
    sort = sort or ("strongest" if words or first_day or last_day or hours or growing else "newest")
    scope = Scope(
        stream, first_day, last_day, beats=beats.chosen(opened.settings.beats, beat, sections or (), without or ())
    )
    most = TABLE_EVENTS if limit is None and format == "table" else limit or None
    with opened.database.read() as connection:
        found = listing.find(
            connection,
            scope,
            kind=kind,
            search=" ".join(words or []),
            sort=sort,
            hours=hours,
            only_growing=growing,
            limit=most,
        )
    if format != "table":
        with terminal.data_output() as out:
            formats.write(out, format, listing.FIELDS, found.records())
    elif found.events:
        showing.events(found.events)
    if not found.events:
        showing.nothing(opened, "No events match.")
    elif found.total > len(found.events):
        terminal.hint(f"The {len(found.events)} {sort} of {found.total:,} events. --limit 0 shows all.")


@app.command()
def show(
    event_id: Annotated[str, typer.Argument(metavar="ID", help="An id from `events`, or its first characters.")],
    limit: Limit = 20,
    stream: StreamName = "default",
) -> None:
    """Show an event's queries, timeline, and headlines or pages."""
    from eventdetect.cli import showing
    from eventdetect.reading import details

    with open_stream(stream).database.read() as connection:
        found = details.event(connection, event_id)
    if not found.event["event_id"].startswith(event_id.strip().lower()):
        terminal.hint(f"{event_id} is now {found.event['event_id']}.")
    if isinstance(found, details.NewsEvent):
        showing.news(found, limit or None)
    else:
        showing.clicks(found, limit or None)
