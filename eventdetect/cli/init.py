"""`eventdetect init`."""

from typing import TYPE_CHECKING

import typer

from eventdetect.cli.common import StreamName
from eventdetect.cli.terminal import say

if TYPE_CHECKING:
    pass

app = typer.Typer()


@app.command()
def init(stream: StreamName = "default") -> None:
    """Write a settings file to edit. An existing one is never changed."""
    from eventdetect.operations import init as job
    from eventdetect.workspace import Workspace

    say(f"Wrote {job.init(Workspace().home, stream)}")
