"""Options and a progress bar that commands share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING, Annotated, Any

import typer

from eventdetect.progress import Progress, silent

if TYPE_CHECKING:
    from eventdetect.workspace import Stream


def day_option(name: str, text: str) -> Any:
    return typer.Option(name, help=text, parser=date.fromisoformat, metavar="YYYY-MM-DD")


StreamName = Annotated[str, typer.Option("--stream", metavar="NAME", help="The stream to work on.")]
FirstDay = Annotated[date | None, day_option("--from", "The first day, included.")]
LastDay = Annotated[date | None, day_option("--to", "The last day, included.")]
BeatName = Annotated[str, typer.Option("--beat", metavar="NAME", help="Only events on this beat of the settings.")]
Sections = Annotated[
    list[str] | None, typer.Option("--section", metavar="NAME", help="Only this section, such as politics. Repeatable.")
]
Without = Annotated[list[str] | None, typer.Option(metavar="SECTION", help="Leave out a section. Repeatable.")]
Limit = Annotated[int, typer.Option(min=0, max=10**9, metavar="N", help="The most rows to show; 0 shows all.")]


def open_stream(name: str, **overrides: Any) -> "Stream":
    from eventdetect.workspace import Workspace

    return Workspace().stream(name, **overrides)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, and nothing in a log."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import console, markup, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
        line = bar.add_task("", total=None)
        yield lambda task, done, total: bar.update(line, description=markup.escape(task), completed=done, total=total)
