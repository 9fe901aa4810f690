"""The demo."""

from typing import Annotated

import typer

from eventdetect.cli import reading, terminal
from eventdetect.cli.common import open_stream, progress_bar

app = typer.Typer()


@app.command()
def demo(
    stream: Annotated[str, typer.Option(metavar="NAME", help="Where the sample goes, apart from your own.")] = "demo",
) -> None:
    """Run both detectors on a synthetic sample, offline, and print the events."""
    from eventdetect.jobs import demo as job

    opened = open_stream(stream)
    with progress_bar() as progress:
        job.run(opened, progress)
    reading.events(stream=stream)
