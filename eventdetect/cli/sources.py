"""`eventdetect sources`."""

from typing import Annotated

import typer

from eventdetect.cli.common import StreamName, open_stream
from eventdetect.cli.terminal import hint, table
from eventdetect.errors import EventDetectError
from eventdetect.wording import count

app = typer.Typer()
sources = typer.Typer(help="Try the sources of a stream.", no_args_is_help=True)
app.add_typer(sources, name="sources")


@sources.command()
def check(
    query: Annotated[str, typer.Option(metavar="WORDS", help="What to ask the search sources.")] = "weather",
    stream: StreamName = "default",
) -> None:
    """Ask each source once and show what it gave. Nothing is stored."""
    from eventdetect.collection.check_sources import check_sources

    checks = check_sources(open_stream(stream), query)
    if not checks:
        hint(f"Stream {stream} has no sources.")
        return
    rows = [(c.source, "ok" if c.works else "FAILED", c.seconds, c.result) for c in checks]
    table(["source", "result", "seconds", "answer"], rows)
    if failed := sum(not c.works for c in checks):
        raise EventDetectError(f"{failed} of {count(len(checks), 'source')} failed")
