"""`eventdetect export` and `eventdetect changes`."""

from typing import Annotated, Literal

import typer

from eventdetect.cli import terminal
from eventdetect.cli.common import FirstDay, LastDay, StreamName, open_stream

app = typer.Typer()


@app.command()
def export(
    kind: Annotated[Literal["news", "clicks"], typer.Argument(help="Which detector's events.")],
    format: Annotated[Literal["jsonl", "csv"], typer.Option(help="JSON Lines holds every part of an event.")] = "jsonl",
    first_day: FirstDay = None,
    last_day: LastDay = None,
    stream: StreamName = "default",
) -> None:
    """Write every event to standard output, one a line. With days, every event that touches them."""
    from eventdetect.cli import showing
    from eventdetect.reading.export import export

    opened = open_stream(stream)
    with terminal.data_output() as out:
        exported = export(opened, kind, format, out, first_day, last_day)
    if not exported.events:
        showing.nothing(opened, f"No events were found in {kind}{' on these days' if first_day or last_day else ''}.")


@app.command()
def changes(
    since: Annotated[
        int, typer.Option(min=0, metavar="CURSOR", help="The cursor on the last line that you have applied.")
    ] = 0,
    kind: Annotated[Literal["news", "clicks"] | None, typer.Option(help="One detector's events alone.")] = None,
    stream: StreamName = "default",
) -> None:
    """Write the events that were added, changed, merged or removed, as JSON Lines, to keep a copy up to date."""
    import msgspec

    from eventdetect import formats
    from eventdetect.cli import showing
    from eventdetect.reading import changes

    opened, written = open_stream(stream), False
    with terminal.data_output() as out:
        for change in changes.since(opened, since, kind):
            as_exported = change["event"] and msgspec.Raw(formats.to_json(change["event"]))
            out.write(formats.to_json(change | {"event": as_exported}) + "\n")
            written = True
    if not written and not since:
        showing.nothing(opened, "There are no changes.")
