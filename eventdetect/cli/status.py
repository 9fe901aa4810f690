"""`eventdetect status`."""

from datetime import UTC, datetime
from typing import Annotated

import typer

from eventdetect.cli.common import StreamName, open_stream
from eventdetect.cli.terminal import say, table
from eventdetect.errors import EventDetectError
from eventdetect.wording import duration

GAPS_SHOWN = 8
app = typer.Typer()


@app.command()
def status(
    as_json: Annotated[bool, typer.Option("--json", help="For a monitor to read.")] = False,
    stream: StreamName = "default",
) -> None:
    """Show the health of sources, the gaps and the lag. Exits with 1 if the stream is stale."""
    import msgspec

    from eventdetect.operations import status as job

    state = job.status(open_stream(stream))
    if as_json:
        typer.echo(msgspec.json.encode(state))
        raise typer.Exit(bool(state.stale))
    if state.detected_until:
        lag = duration((datetime.now(UTC) - state.detected_until).total_seconds())
        say(f"Stream {stream} is detected until {state.detected_until:%Y-%m-%d %H:%M} UTC, {lag} ago.", bold=True)
    else:
        say(f"Stream {stream} has no detected slots yet.", bold=True)
    if state.slots:
        say("Slots: " + ", ".join(f"{number:,} {name}" for name, number in state.slots.items()) + ".")
    if state.undetected:
        say("Some stored queries are outside these slots: `eventdetect backfill` takes them in.")
    if any(source.state != "not asked" for source in state.sources):
        say()
        rows = [(s.source, s.gives, s.state, s.last_answered_at, s.failures or None, s.message) for s in state.sources]
        table(["source", "gives", "health", "last answer (UTC)", "failures", "why"], rows)
    elif state.sources:
        say("No source has been asked yet: `eventdetect run` does that.")
    if state.gaps:
        say()
        gaps = [(gap.start, gap.end, gap.slots, gap.status, gap.reason) for gap in state.gaps[-GAPS_SHOWN:]]
        table(["gap from", "to", "slots", "status", "why"], gaps)
    if state.stale:
        raise EventDetectError(f"stream {stream} is stale: {'; '.join(state.stale)}")
