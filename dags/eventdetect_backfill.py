"""Fill in a range of days for one stream, in one run, as `eventdetect backfill` does.

Trigger it with the form. It fetches what sources with history still hold, then detects events in all stored input.
The schedule can keep running, and readers see the old history until the new one is whole.
Days at either end that can have no input are left out.

If it fails, mend the cause that the log names and clear the task. Nothing is fetched twice.
"""

from dataclasses import asdict
from datetime import date
from typing import Any

from airflow.sdk import Param, dag, task

import eventdetect_runs as runs
from eventdetect_connections import credentials, open_stream
from eventdetect_results import publish


@task
def backfill(**context: Any) -> object:
    from eventdetect.operations import backfill, summaries

    form = context["params"]
    first, last = (date.fromisoformat(form[end]) if form[end] else None for end in ("from", "to"))
    done = backfill.backfill(open_stream(form["stream"]), first, last, form["redo"], credentials=credentials)
    runs.say_collected("Fetched", done.fetched)
    runs.say(*summaries.detected(done.detection), f"Slots: {done.missing:,} missing, {done.partial:,} partial.")
    return asdict(done)


def day_field(title: str, description: str) -> Param:
    return Param(None, type=["null", "string"], format="date", title=title, description=description)


FORM = {
    "stream": Param("default", type="string", minLength=1, title="Stream"),
    "from": day_field("From", "The first UTC day. Leave it empty to begin with the first stored query."),
    "to": day_field("To", "The last UTC day, included. Leave it empty to end with the last stored query."),
    "redo": Param(False, type="boolean", title="Redo", description="Rebuild history even if nothing changed."),
}


@dag(**runs.options(None, "On request: a range of days in one run", params=FORM), doc_md=__doc__)
def eventdetect_backfill() -> None:
    backfill() >> [runs.outcome(), publish("news")]


eventdetect_backfill()
