"""`eventdetect demo`."""

from typing import Annotated

import typer

from eventdetect.cli import events, terminal
from eventdetect.cli.common import open_stream, progress_bar

app = typer.Typer()


@app.command()
def demo(
    stream: Annotated[str, typer.Option(metavar="NAME", help="Where the sample goes, apart from your own.")] = "demo",
) -> None:
    """Run both detectors on a synthetic sample, offline, and print the events."""
    from eventdetect import pages
    from eventdetect.operations import demo as job

    opened = open_stream(stream)
    with progress_bar() as progress:
        job.run(opened, progress)
    events.events(stream=stream)
    page = opened.home / f"brief-{stream}.html"
    page.write_text(pages.brief(opened, job.BUSIEST_DAY), encoding="utf-8")
    terminal.say()
    terminal.say(f"The sample is synthetic. One day's brief is at {page.as_uri()}")
    terminal.say(f"Next, try `eventdetect show ID --stream {stream}`, or `eventdetect serve` for the pages.")
