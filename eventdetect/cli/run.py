"""`eventdetect run` and `eventdetect backfill`."""

from datetime import date, datetime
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
    from eventdetect.workspace import Stream

SHOWN_EVENTS = 10

app = typer.Typer()


@app.command()
def run(stream: StreamName = "default") -> None:
    """Collect from live sources, then detect. Run it every ten minutes."""
    from eventdetect.operations import run as job
    from eventdetect.slots import SLOT

    opened = open_stream(stream)
    with progress_bar() as progress:
        done = job.run(opened, progress=progress)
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
    if done.provisional.sightings:
        found = f"{count(done.provisional.sightings, 'sighting')}, {count(done.provisional.new_events, 'new event')}"
        see = f"eventdetect events{'' if stream == 'default' else f' --stream {stream}'}"
        say(f"So far in the slot that ends at {ends:%H:%M} UTC: {found}. See `{see}`.")
    if done.alerts:
        say(f"Sent {count(done.alerts, 'alert')}.")
    if done.expired:
        say(str(done.expired))
    if done.failed:
        raise EventDetectError("no source of queries is answering: see `eventdetect status`")
    if done.unsent:
        raise EventDetectError(done.unsent)
    if not done.detection and not done.busy:
        _say_first_events(opened)
        say("Run this every ten minutes: trends are listed only briefly.")


@app.command()
def backfill(
    first_day: FirstDay = None,
    last_day: LastDay = None,
    preset: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="default, paper-news or paper-blogs. On a stream with events, only a trial."),
    ] = None,
    redo: Annotated[bool, typer.Option("--redo", help="Detect again, even if nothing has changed.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be fetched.")] = False,
    stream: StreamName = "default",
) -> None:
    """Find the news events of past days, in imported files and in sources that keep history.

    Days are in UTC. Without them, it covers all the stream's queries. If it is stopped, run it again to resume.
    """
    from eventdetect.news.trial import would_replace
    from eventdetect.operations import backfill as job
    from eventdetect.operations.backfill_plan import plan

    opened = open_stream(stream, news={"preset": preset} if preset else {})
    if dry_run:
        _say_plan(plan(opened, first_day, last_day, redo))
        return
    if preset and opened.settings.news != open_stream(stream).settings.news and would_replace(opened):
        _say_trial(opened, first_day, last_day)
        return
    with progress_bar() as progress:
        done = job.backfill(opened, first_day, last_day, redo, progress=progress)
    _say_collected("Fetched", done.fetched)
    _say_detected(done.detection)
    if done.partial or done.missing:
        say(f"Of {count(done.slots, 'slot')}: {done.missing:,} missing, {done.partial:,} partial.")


def _say_collected(what: str, done: "Collected | None") -> None:
    from eventdetect.operations import summaries

    if done and (done.answered or done.missed):
        say(summaries.collected(what, done))
        for error in done.errors:
            say(f"  {error}")


def _say_detected(done: "Detection") -> None:
    from eventdetect.operations import summaries

    *others, last = summaries.detected(done)
    for sentence in (*others, f"{last} See `eventdetect events`." if done.new_events else last):
        say(sentence)


def _say_first_events(stream: "Stream") -> None:
    from eventdetect.cli import showing
    from eventdetect.reading import listing
    from eventdetect.reading.reports import Scope

    with stream.database.read() as connection:
        if events := listing.find(connection, Scope(stream.name), kind="news", limit=SHOWN_EVENTS).events:
            showing.events(events)


def _say_trial(stream: "Stream", first_day: date | None, last_day: date | None) -> None:
    from eventdetect.news.trial import trial

    with progress_bar() as progress:
        events = trial(stream, first_day, last_day, progress)
    preset = stream.settings.news.preset
    say(f"With the preset {preset}, the stored input gives {count(len(events), 'event')}.")
    if events:
        table(["began (UTC)", "sightings", "strength", "label"], events[:SHOWN_EVENTS])
    if len(events) > SHOWN_EVENTS:
        say(f"... and {len(events) - SHOWN_EVENTS:,} weaker.")
    keep = f'set preset = "{preset}" under [streams.{stream.name}.news] in the settings'
    say(f"This was a trial: nothing was stored. To keep it, {keep}.")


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
