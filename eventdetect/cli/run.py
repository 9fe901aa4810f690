"""`eventdetect run` and `eventdetect backfill`."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from eventdetect.cli.common import FirstDay, LastDay, StreamName, open_stream, progress_bar
from eventdetect.cli.terminal import say, table
from eventdetect.errors import EventDetectError
from eventdetect.wording import count, duration

if TYPE_CHECKING:
    from eventdetect.collection.collect import Collected
    from eventdetect.news.detect import Detection
    from eventdetect.operations.backfill_plan import Plan

app = typer.Typer()


@app.command()
def run(stream: StreamName = "default") -> None:
    """Collect from live sources, then detect. Run it every ten minutes."""
    from eventdetect.operations import run as job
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
    wait = duration((ends - datetime.now(UTC)).total_seconds())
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
    from eventdetect.operations import backfill as job
    from eventdetect.operations.backfill_plan import plan

    opened = open_stream(stream, news={"preset": preset} if preset else {})
    if dry_run:
        _say_plan(plan(opened, first_day, last_day, redo))
        return
    with progress_bar() as progress:
        done = job.backfill(opened, first_day, last_day, redo, progress=progress)
    _say_collected("Fetched", done.fetched)
    _say_detected(done.detection)
    if done.partial or done.missing:
        say(f"Of {count(done.slots, 'slot')}: {done.missing:,} missing, {done.partial:,} partial.")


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
    rows = [(step.source, step.requests, duration(step.seconds), step.note) for step in plan.steps]
    table(["source", "requests, at most", "time", "note"], rows)
    say(f"Fetching would take about {duration(plan.seconds)}.")
