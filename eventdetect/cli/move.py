"""`eventdetect move`."""

from typing import Annotated

import typer

from eventdetect.cli.common import progress_bar
from eventdetect.cli.terminal import say
from eventdetect.wording import count

app = typer.Typer()


@app.command()
def move(
    url: Annotated[str, typer.Argument(metavar="URL", envvar="EVENTDETECT_DB", help="An empty Postgres database.")],
) -> None:
    """Copy this home's SQLite database into Postgres, whole or not at all."""
    from eventdetect.removal import moving
    from eventdetect.workspace import Workspace

    file = Workspace().home / "eventdetect.sqlite"
    with progress_bar() as progress:
        rows = moving.move(file, url, progress)
    say(f"Copied {count(rows, 'row')} to Postgres. Set EVENTDETECT_DB to its URL wherever eventdetect runs.")
    say(f"Then delete {file}, which `forget` will no longer reach. Keep the rest of the folder.")
