"""`eventdetect export`."""

from typing import Annotated, Literal

import typer

from eventdetect.cli import terminal
from eventdetect.cli.common import StreamName, open_stream

app = typer.Typer()


@app.command()
def export(
    kind: Annotated[Literal["news", "clicks"], typer.Argument(help="Which detector's events.")],
    format: Annotated[Literal["jsonl", "csv"], typer.Option(help="JSON Lines holds every part of an event.")] = "jsonl",
    stream: StreamName = "default",
) -> None:
    """Write every event to standard output, one a line."""
    from eventdetect.cli import showing
    from eventdetect.reading.export import export

    opened = open_stream(stream)
    with terminal.data_output() as out:
        exported = export(opened, kind, format, out)
    if not exported.events:
        showing.nothing(opened, f"No events were found in {kind}.")
