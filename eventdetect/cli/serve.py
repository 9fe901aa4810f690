"""`eventdetect serve`."""

from typing import Annotated

import typer

from eventdetect.cli import terminal
from eventdetect.cli.common import StreamName
from eventdetect.errors import EventDetectError

app = typer.Typer()


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any that is free.")] = 8765,
    stream: StreamName = "default",
) -> None:
    """Serve the pages to this machine alone."""
    import gc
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
    gc.set_threshold(10_000)  # Unlike a job, a server lives long enough for its garbage to pile up.
    uvicorn.Server(uvicorn.Config(site, log_level="warning", proxy_headers=False)).run([listener])
