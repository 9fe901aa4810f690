"""Commands that show pages."""

import sys
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from eventdetect.cli import terminal
from eventdetect.cli.common import StreamName, day_option, open_stream
from eventdetect.errors import EventDetectError

app = typer.Typer()


@app.command()
def brief(
    day: Annotated[date | None, day_option("--date", "The day. By default, the latest with an event.")] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default standard output or, on a terminal, brief.html.")
    ] = None,
    stream: StreamName = "default",
) -> None:
    """Write a day's brief as one self-contained HTML page."""
    from eventdetect import pages

    page = pages.brief(open_stream(stream), day)
    if output is None and not sys.stdout.isatty():
        with terminal.data_output() as out:
            out.write(page)
        return
    output = output or Path("brief.html")
    output.write_text(page, encoding="utf-8")
    terminal.hint(f"Wrote {output.absolute().as_uri()}")


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any that is free.")] = 8765,
    stream: StreamName = "default",
) -> None:
    """Serve the pages to this machine alone."""
    import os
    import socket

    import uvicorn
    from starlette.middleware.trustedhost import TrustedHostMiddleware

    from eventdetect import pages
    from eventdetect.workspace import Workspace

    workspace = Workspace()
    workspace.stream(stream)  # A bad setting or database should stop the command, not fail each page.
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise EventDetectError(f"port {port}: {os.strerror(error.errno or 0)}: choose another with --port") from None
    # There is no log-in, and any web site can point a name of its own at 127.0.0.1 to read what answers there.
    site = TrustedHostMiddleware(pages.create_app(lambda: workspace), allowed_hosts=["127.0.0.1", "localhost"])
    choice = "" if stream == "default" else f"?stream={stream}"
    terminal.say(f"Events are at http://127.0.0.1:{listener.getsockname()[1]}/{choice} (Ctrl-C stops)")
    uvicorn.Server(uvicorn.Config(site, log_level="warning", proxy_headers=False)).run([listener])
