"""`eventdetect status`."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from eventdetect.cli.common import StreamName
from eventdetect.cli.terminal import say, table
from eventdetect.wording import count, duration

if TYPE_CHECKING:
    from eventdetect.operations.status import Status
    from eventdetect.workspace import Stream

ROWS_SHOWN = 8  # Of gaps, and of months.
app = typer.Typer()


@app.command()
def status(
    as_json: Annotated[bool, typer.Option("--json", help="For a monitor to read.")] = False,
    stream: StreamName = "default",
) -> None:
    """Show the health of sources, the gaps, the lag and the click logs. Exits with 1 if the stream is stale."""
    import msgspec

    from eventdetect.operations import status as job
    from eventdetect.workspace import Workspace

    opened = Workspace().existing_stream(stream)
    state = job.status(opened)
    if as_json:
        typer.echo(msgspec.json.encode(state))
        raise typer.Exit(bool(state.stale))
    if state.has_news or not state.click_months:
        _say_news(opened, state)
    _say_clicks(state)
    state.check()


def _say_news(stream: "Stream", state: "Status") -> None:
    from eventdetect.operations.status import command

    if state.detected_until:
        lag = duration((datetime.now(UTC) - state.detected_until).total_seconds())
        say(f"Stream {stream.name} is detected until {state.detected_until:%Y-%m-%d %H:%M} UTC, {lag} ago.", bold=True)
    else:
        say(f"Stream {stream.name} has no detected slots yet.", bold=True)
    if state.slots:
        say("Slots: " + ", ".join(f"{number:,} {name}" for name, number in state.slots.items()) + ".")
    if state.undetected:
        say(f"Some stored queries are outside these slots: {command(stream, 'backfill')} takes them in.")
    if any(source.state != "not asked" for source in state.sources):
        say()
        rows = [(s.source, s.gives, s.state, s.last_answered_at, s.failures or None, s.message) for s in state.sources]
        table(["source", "gives", "health", "last answer (UTC)", "failures", "why"], rows)
    elif state.sources:
        say(f"No source has been asked yet: {command(stream, 'run')} does that.")
    if state.gaps:
        say()
        gaps = [(gap.start, gap.end, gap.slots, gap.status, gap.reason) for gap in state.gaps[-ROWS_SHOWN:]]
        table(["gap from", "to", "slots", "status", "why"], gaps)
        _say_if_cut(len(state.gaps), "gap")


def _say_clicks(state: "Status") -> None:
    if imports := state.click_imports:
        if state.has_news:
            say()
        last = f"the last imported at {imports.last_at:%Y-%m-%d %H:%M} UTC"
        say(f"Stream {state.stream} has {count(imports.files, 'click file')}, {last}.", bold=True)
        say(f"Rows: {imports.rows:,}, of which {imports.set_aside:,} could not be read.")
    if months := state.click_months[-ROWS_SHOWN:]:
        say()
        rows = [
            (f"{m.month:%Y-%m}", m.state, m.files, m.last_day, m.searches, sum(m.left_out.values()) or None)
            for m in months
        ]
        table(["month", "state", "files", "last day", "searches", "left out"], rows)
        _say_if_cut(len(state.click_months), "month")
    for reason in state.inbox_in_short():
        say(f"Inbox: {reason}")


def _say_if_cut(total: int, noun: str) -> None:
    if total > ROWS_SHOWN:
        say(f"These are the latest {ROWS_SHOWN} of {count(total, noun)}. --json gives all.")
