"""`eventdetect streams` and `eventdetect imports`."""

from typing import Annotated

import typer

from eventdetect.cli.terminal import say, table

app = typer.Typer()


@app.command()
def streams() -> None:
    """List the streams, and what each holds."""
    from eventdetect.removal import holdings
    from eventdetect.workspace import Workspace

    table([name.replace("_", " ") for name in holdings.StreamRow._fields], holdings.streams(Workspace()))


@app.command()
def imports(stream: Annotated[str | None, typer.Option(metavar="NAME", help="Default: all streams.")] = None) -> None:
    """List the imported files, with the ids that `forget --import` takes."""
    from eventdetect.removal import holdings
    from eventdetect.workspace import Workspace

    with Workspace().database.read() as connection:
        rows = holdings.imports(connection, stream)
    if not rows:
        say(f"Nothing has been imported{f' into stream {stream}' if stream else ''}.")
        return
    header = [name for name in holdings.ImportRow._fields if name != "note" or any(row.note for row in rows)]
    table(header, [[getattr(row, name) for name in header] for row in rows])
