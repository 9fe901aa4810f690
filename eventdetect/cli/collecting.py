"""Commands that collect from sources and say how that is going."""

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from eventdetect.cli.common import FirstDay, LastDay, StreamName, open_stream, progress_bar
from eventdetect.cli.terminal import hint, say, table
from eventdetect.errors import EventDetectError
from eventdetect.wording import count

if TYPE_CHECKING:
    from eventdetect.jobs.backfill import Plan
    from eventdetect.jobs.collect import Collected
    from eventdetect.jobs.detect import Detection

GAPS_SHOWN = 8

app = typer.Typer()
sources = typer.Typer(help="Try the sources of a stream.", no_args_is_help=True)
app.add_typer(sources, name="sources")


@app.command()
def init(stream: StreamName = "default") -> None:
    """Write a settings file to edit. An existing one is never changed."""
    from eventdetect.jobs import init as job
    from eventdetect.workspace import Workspace

    say(f"Wrote {job.init(Workspace().home, stream)}")


@app.command()
def run(stream: StreamName = "default") -> None:
    """Collect from live sources, then detect. Run it every ten minutes."""
    from eventdetect.jobs import run as job
    from eventdetect.slots import SLOT

    with progress_bar() as progress:
        done = job.run(open_stream(stream), progress=progress)
    ends = datetime.fromisoformat(done.open_slot)
    _say_collected("Polled", done.polled)
    _say_collected("Fetched history", done.pulled)
    _say_collected("Searched", done.searched)
    if done.searched and done.searched.reason:
        say(f"The slot that ended at {ends - SLOT:%H:%M} UTC is {done.searched.status}: {done.searched.reason}")
    if done.busy:
        say("An earlier run is still collecting, and will detect when it is done.")
    if done.detection and (done.detection.slots or done.detection.rebuilt):
        _say_detected(done.detection)
    if done.failed:
        raise EventDetectError("no source of queries is answering: see `eventdetect status`")
    if done.unsent:
        raise EventDetectError(done.unsent)
    wait = _duration((ends - datetime.now(UTC)).total_seconds())
    say(f"The {'next' if done.detection or done.busy else 'first'} events come after {ends:%H:%M} UTC, in {wait}.")
    if not done.detection and not done.busy:
        say("Until then, and from then on, run this every ten minutes: trends are listed only briefly.")


@app.command()
def backfill(
    first_day: FirstDay = None,
    last_day: LastDay = None,
    preset: Annotated[str | None, typer.Option(metavar="NAME", help="default, paper-news or paper-blogs.")] = None,
    redo: Annotated[bool, typer.Option("--redo", help="Detect again, even if nothing has changed.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be fetched.")] = False,
    stream: StreamName = "default",
) -> None:
    """Find the news events of past days, in imported files and in sources that keep history.

    Days are in UTC. Without them, it covers all the stream's queries. If it is stopped, run it again to resume.
    """
    from eventdetect.jobs import backfill as job

    opened = open_stream(stream, news={"preset": preset} if preset else {})
    if dry_run:
        _say_plan(job.plan(opened, first_day, last_day, redo))
        return
    with progress_bar() as progress:
        done = job.backfill(opened, first_day, last_day, redo, progress=progress)
    _say_collected("Fetched", done.fetched)
    _say_detected(done.detection)
    if done.partial or done.missing:
        say(f"Of {count(done.slots, 'slot')}: {done.missing:,} missing, {done.partial:,} partial.")


@app.command()
def status(
    as_json: Annotated[bool, typer.Option("--json", help="For a monitor to read.")] = False,
    stream: StreamName = "default",
) -> None:
    """Show the health of sources, the gaps and the lag. Exits with 1 if the stream is stale."""
    import msgspec

    from eventdetect.jobs import status as job

    state = job.status(open_stream(stream))
    if as_json:
        typer.echo(msgspec.json.encode(state))
        raise typer.Exit(bool(state.stale))
    if state.detected_until:
        lag = _duration((datetime.now(UTC) - state.detected_until).total_seconds())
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


@sources.command()
def check(
    query: Annotated[str, typer.Option(metavar="WORDS", help="What to ask the search sources.")] = "weather",
    stream: StreamName = "default",
) -> None:
    """Ask each source once and show what it gave. Nothing is stored."""
    from eventdetect.jobs.check_sources import check_sources

    checks = check_sources(open_stream(stream), query)
    if not checks:
        hint(f"Stream {stream} has no sources.")
        return
    rows = [(c.source, "ok" if c.works else "FAILED", c.seconds, c.result) for c in checks]
    table(["source", "result", "seconds", "answer"], rows)
    if failed := sum(not c.works for c in checks):
        raise EventDetectError(f"{failed} of {count(len(checks), 'source')} failed")


def _say_collected(what: str, done: "Collected | None") -> None:
    if done and (done.answered or done.missed):
        found = [count(n, noun) for n, noun in ((done.queries, "query"), (done.documents, "document")) if n]
        answered = f"{done.answered:,} of {count(done.answered + done.missed, 'request')} answered"
        say(f"{what}: {', '.join([answered, *found])}.")
        for error in done.errors:
            say(f"  {error}")


def _say_detected(done: "Detection") -> None:
    if done.rebuilt:
        say(f"Rebuilt history {done.rebuilt}.")
    if done.slots:
        found = f"{count(done.sightings, 'sighting')}, {count(done.new_events, 'new event')}"
        say(f"Detected {count(done.slots, 'slot')}: {found}.{' See `eventdetect events`.' if done.new_events else ''}")
    else:
        say("There was no new slot to detect.")


def _say_plan(plan: "Plan") -> None:
    first, last = (datetime.fromisoformat(slot) for slot in (plan.first_slot, plan.last_slot))
    say(f"Would cover {count(plan.slots, 'slot')}, ending from {first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M} UTC.")
    if not any(step.requests for step in plan.steps):
        say("There is nothing to fetch.")
        for step in plan.steps:
            if step.note:
                say(f"  {step.source}: {step.note}")
        return
    rows = [(step.source, step.requests, _duration(step.seconds), step.note) for step in plan.steps]
    table(["source", "requests, at most", "time", "note"], rows)
    say(f"Fetching would take about {_duration(plan.seconds)}.")


def _duration(seconds: float) -> str:
    for unit in ("day", "hour", "minute"):
        if (amount := timedelta(seconds=seconds) / timedelta(**{f"{unit}s": 1})) >= 2:
            return count(round(amount), unit)
    return count(max(round(seconds), 0), "second")
