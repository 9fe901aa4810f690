"""Commands that collect from sources and say how that is going."""

from typing import Annotated

import typer

from eventdetect.cli.common import FirstDay, LastDay, StreamName, open_stream, progress_bar

app = typer.Typer()


@app.command()
def backfill(
    first_day: FirstDay = None,
    last_day: LastDay = None,
    preset: Annotated[str | None, typer.Option(metavar="NAME", help="default, paper-news or paper-blogs.")] = None,
    redo: Annotated[bool, typer.Option("--redo", help="Detect again, even if nothing has changed.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be done.")] = False,
    stream: StreamName = "default",
) -> None:
    """Find the news events of past days."""
    from eventdetect.jobs import backfill as job

    opened = open_stream(stream, news={"preset": preset} if preset else {})
    if dry_run:
        typer.echo("Would detect slots {} to {}.".format(*job.slot_range(opened, first_day, last_day)))
        return
    with progress_bar() as progress:
        done = job.backfill(opened, first_day, last_day, redo, progress=progress).detection
    typer.echo(f"Detected {done.slots:,} slots: {done.sightings:,} sightings, {done.new_events:,} new events.")
