"""`eventdetect forget`."""

from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from eventdetect.cli.common import day_option, progress_bar
from eventdetect.cli.terminal import say
from eventdetect.errors import EventDetectError

app = typer.Typer()


@app.command()
def forget(
    file: Annotated[Path | None, typer.Option(metavar="FILE", readable=False, help="An imported file.")] = None,
    import_id: Annotated[str | None, typer.Option("--import", metavar="ID", help="See `eventdetect imports`.")] = None,
    user: Annotated[
        str | None, typer.Option(metavar="ID", help="A user or session, as the click log names it.")
    ] = None,
    before: Annotated[date | None, day_option("--before", "All that is older than this day, in UTC.")] = None,
    everything: Annotated[bool, typer.Option("--everything", help="The whole stream.")] = False,
    expired: Annotated[bool, typer.Option("--expired", help="What retention in the settings does not keep.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
    stream: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Default: the stream `default` for --before and --everything, else all."),
    ] = None,
) -> None:
    """Take out a file, a person, a period or a stream. The events become those of a home that never had it."""
    if sum([file is not None, import_id is not None, user is not None, before is not None, everything, expired]) != 1:
        raise EventDetectError("give one of --file, --import, --user, --before, --everything and --expired")
    if stream == "":  # A script's unset variable must not stand for the default stream, or for all.
        raise EventDetectError("--stream is empty")
    from eventdetect.removal import forget as job
    from eventdetect.removal import holdings, retention, targets, traces
    from eventdetect.workspace import Workspace

    workspace = Workspace()
    streams = holdings.chosen(workspace, stream or ("default" if before or everything else None))
    if expired:
        for one in streams:
            say(f"{one.name}: {retention.apply(one)}")
        return
    with suppress(EventDetectError):  # An earlier call may have been cut short. That must not hold this one up.
        traces.clear(streams)
    target: targets.Target
    if user is not None:
        target = targets.User.named(streams[0], user, everywhere=not stream)
    elif before or everything:
        target = targets.Before(before) if before else targets.Everything()
    else:
        with workspace.database.read() as connection:
            entry = (
                holdings.by_file(connection, file, stream)
                if file
                else holdings.by_id(connection, str(import_id), stream)
            )
        target, streams = targets.Import(entry, file), [workspace.stream(entry.stream)]

    lines = job.describe(streams, target)
    if user is not None:
        lines = lines or ["No stored click is this user's. Is the id written exactly as in the log?"]
        lines.append(f"Every later import{f' into stream {stream}' if stream else ''} will leave this user out.")
    for line in lines or [f"Stream {streams[0].name} holds nothing{f' before {before}' if before else ''}."]:
        say(line)
    if lines:
        if not yes:
            _ask()
        with progress_bar() as progress:
            job.forget(streams, target, progress)
        say("Done. The events are those of what remains.")


def _ask() -> None:
    try:
        typer.confirm("This cannot be undone. Go on?", abort=True)
    except typer.Abort:
        raise EventDetectError("nothing was forgotten: answer y, or give --yes") from None
