"""`eventdetect brief`."""

import sys
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from eventdetect.cli import terminal
from eventdetect.cli.common import BeatName, Sections, StreamName, Without, day_option, open_stream

app = typer.Typer()


@app.command()
def brief(
    day: Annotated[date | None, day_option("--date", "The day. By default, the latest with an event.")] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default standard output or, on a terminal, brief.html.")
    ] = None,
    sections: Sections = None,
    without: Without = None,
    beat: BeatName = "",
    stream: StreamName = "default",
) -> None:
    """Write a day's brief as one self-contained HTML page."""
    from eventdetect import pages

    page = pages.brief(
        open_stream(stream), day, beat=beat, section=",".join(sections or ()), without=",".join(without or ())
    )
    if output is None and not sys.stdout.isatty():
        with terminal.data_output() as out:
            out.write(page)
        return
    output = output or Path("brief.html")
    output.write_text(page, encoding="utf-8")
    terminal.hint(f"Wrote {output.absolute().as_uri()}")
