"""`eventdetect evaluate`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from eventdetect.cli import terminal
from eventdetect.cli.common import StreamName, open_stream
from eventdetect.cli.import_ import Columns, Dates, Encoding, Timezone, read_options

if TYPE_CHECKING:
    pass

app = typer.Typer()
Kind = Annotated[Literal["news", "clicks"] | None, typer.Option(help="Which detector, if that is not plain.")]
MEANINGS = {
    "true": "events that are one happening",
    "segment": "split off a true event",
    "mixed": "two or more happenings in one",
    "unknown": "mostly queries labelled as no happening",
    "precision": "true events, of those that hold a labelled query",
    "recall": "happenings with a true event",
    "f1": "the harmonic mean of those two",
    "entropy": "bits of mixing within events; 0 is best",
    "story_f1": "like f1, with part credit for each label",
}


@app.command()
def evaluate(
    labels: Annotated[Path, typer.Argument(help="Columns: query, from, to, and event, which is empty for none.")],
    kind: Kind = None,
    as_json: Annotated[bool, typer.Option("--json", help="For a program to read.")] = False,
    column: Columns = None,
    timezone: Timezone = None,
    dates: Dates = None,
    encoding: Encoding = None,
    stream: StreamName = "default",
) -> None:
    """Score the stored events against your own labels."""
    import json

    from eventdetect.tuning import evaluate as job

    known = job.read_labels(labels, read_options(column, timezone, dates, encoding))
    scores = asdict(job.evaluate(open_stream(stream), known, kind))
    if as_json:
        return terminal.say(json.dumps(scores))
    return terminal.table(["measure", "value", "meaning"], ([name, scores[name], MEANINGS[name]] for name in scores))
