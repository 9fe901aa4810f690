"""`eventdetect demo`."""

import os
import shlex
import shutil
import sys
from pathlib import Path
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
    terminal.say("`show` and the first characters of an id tell more of an event. To see the pages, run this:")
    terminal.say(_command("serve", "--stream", stream))


def _command(*arguments: str) -> str:
    """A command that opens the same home and database from any folder, in a shell that has neither set."""
    program = Path(sys.argv[0]).absolute()
    if program.name != "eventdetect":
        words = [sys.executable, "-m", "eventdetect"]
    else:
        words = [program.name if shutil.which(program.name) == str(program) else str(program)]
    settings = []
    if home := os.environ.get("EVENTDETECT_HOME"):
        settings.append(f"EVENTDETECT_HOME={shlex.quote(str(Path(home).expanduser().absolute()))}")
    if os.environ.get("EVENTDETECT_DB") == "":  # An address is left unsaid, because it may hold a password.
        settings.append("EVENTDETECT_DB=")
    return " ".join([*settings, shlex.join([*words, *arguments])])
