"""`eventdetect calibrate`."""

from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from eventdetect.cli import terminal
from eventdetect.cli.common import FirstDay, LastDay, StreamName, open_stream, progress_bar
from eventdetect.cli.evaluate import Kind
from eventdetect.cli.import_ import Columns, Dates, Encoding, Timezone, read_options
from eventdetect.errors import EventDetectError

if TYPE_CHECKING:
    from eventdetect.tuning.evaluation import Label

app = typer.Typer()


@app.command()
def calibrate(
    sweep: Annotated[
        str | None, typer.Option(metavar="SETTING=A,B,...", help="Try each value, as in s_min=0.3,0.45,0.6.")
    ] = None,
    labels: Annotated[Path | None, typer.Option(metavar="FILE", help="Score each value, as `evaluate` does.")] = None,
    fit: Annotated[
        Path | None, typer.Option(metavar="LABELS", help="Refit the judges of news on your own labels.")
    ] = None,
    preset: Annotated[str | None, typer.Option(metavar="NAME", help="The preset to start from.")] = None,
    kind: Kind = None,
    first_day: FirstDay = None,
    last_day: LastDay = None,
    column: Columns = None,
    timezone: Timezone = None,
    dates: Dates = None,
    encoding: Encoding = None,
    stream: StreamName = "default",
) -> None:
    """Suggest thresholds from the stream's profiles, try several values of a setting, or refit. Changes no event."""
    from eventdetect.tuning.evaluate import read_labels

    if fit and (sweep or labels or preset or first_day or last_day or kind == "clicks"):
        raise EventDetectError("--fit takes its days from the labels, and only options for reading them")
    if fit:
        _fit(stream, read_labels(fit, read_options(column, timezone, dates, encoding)))
    elif sweep:
        known = read_labels(labels, read_options(column, timezone, dates, encoding)) if labels else []
        _sweep(stream, sweep, known, preset, kind, first_day, last_day)
    elif labels or kind == "clicks":
        raise EventDetectError("say what to try, as in --sweep alpha=0.3,0.45,0.6")
    else:
        _suggest(stream, preset or "paper-news", first_day, last_day)


def _fit(stream: str, labels: "list[Label]") -> None:
    from eventdetect.tuning.refit import refit

    with progress_bar() as progress:
        done = refit(open_stream(stream), labels, progress)
    terminal.say(f"Of {done.labels:,} labels, the earlier half was fitted on and the later half scored:")
    scores = {"present": done.before, "refitted": done.after}
    rows = ([name, one.story_f1, one.precision, one.recall] for name, one in scores.items())
    terminal.table(["judges", "story_f1", "precision", "recall"], rows)
    terminal.say()
    if done.after.story_f1 <= done.before.story_f1:
        terminal.say("The refitted judges did no better, so there is little reason to change.")
    terminal.say("To use judges fitted on all the labels, put this in the settings file:")
    terminal.say(f"[streams.{stream}.news]")
    terminal.say(f'judges = "{done.file}"')


def _suggest(stream: str, preset: str, first: date | None, last: date | None) -> None:
    from eventdetect.tuning import calibrate as job

    with progress_bar() as progress:
        found = job.distribution(open_stream(stream, news={"preset": preset, "learned": False}), first, last, progress)
    terminal.say(f"The {found.profiles:,} fullest profiles, with {found.least_documents} or more documents each:")
    header = ["percentile", *map(str, job.PERCENTILES)]
    terminal.table(header, [["cohesiveness", *found.cohesiveness], ["time span (hours)", *found.span_hours]])
    median = job.PERCENTILES.index(50)
    terminal.say()
    terminal.say("To set the paper's thresholds at the medians, as it did, put this in the settings file:")
    terminal.say(f"[streams.{stream}.news]")
    terminal.say(f'preset = "{preset}"')
    terminal.say(f"h_min = {found.cohesiveness[median]:.2f}")
    terminal.say(f"t_max_hours = {max(found.span_hours[median], 1):.0f}")
    terminal.hint(
        "The default preset needs neither. To tune it, try --sweep confidence_min=0.3,0.45,0.6 with --labels."
    )


def _sweep(
    stream: str,
    sweep: str,
    labels: "list[Label]",
    preset: str | None,
    kind: Kind,
    first: date | None,
    last: date | None,
) -> None:
    import tomllib

    from eventdetect.settings.clicks import ClickSettings
    from eventdetect.tuning import evaluation
    from eventdetect.tuning.calibrate import trial

    name, _, listed = sweep.lower().partition("=")
    try:
        values = tomllib.loads(f"values = [{listed}]")["values"]
    except tomllib.TOMLDecodeError:
        values = []
    if not values:
        raise EventDetectError("--sweep takes a setting and its values, as in s_min=0.3,0.45,0.6")
    kind = kind or ("clicks" if name in ClickSettings.__struct_fields__ else "news")
    start = {"preset": preset} if preset else {}
    streams = [open_stream(stream, **{kind: start | {name: value}}) for value in values]  # Refuse before working.
    rows = []
    with progress_bar() as progress:
        for value, opened in zip(values, streams, strict=True):
            found = trial(opened, kind, first, last, progress)
            events = len({mention.event_id for mention in found})
            queries = len({(mention.event_id, mention.query) for mention in found})
            row = {name: str(value), "events": events, "queries an event": queries / max(events, 1)}
            rows.append(row | (asdict(evaluation.score(labels, found)) if labels else {}))
    terminal.table(list(rows[0]), (list(row.values()) for row in rows))
