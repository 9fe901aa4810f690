"""Ask each stream's live sources what they list now. `eventdetect_news` pools the polls of a slot.

What a source answers is filed under the present slot, whatever the run's date, so this DAG cannot be backfilled.

A dead source does not fail the task: it is recorded, and shown under Events > Health and by `eventdetect status`.
A failed task means that the settings file or the database could not be used. The log says how.
"""

from dataclasses import asdict
from datetime import timedelta

from airflow.sdk import CronTriggerTimetable, dag, task

import eventdetect_runs as runs
from eventdetect_connections import credentials, open_stream


@task(execution_timeout=timedelta(minutes=9), map_index_template="{{ task.op_kwargs.stream }}")
def poll(stream: str) -> object:
    from eventdetect.collection import collect

    return asdict(collect.poll(open_stream(stream), credentials=credentials))


@dag(
    schedule=CronTriggerTimetable("*/10 * * * *", timezone="UTC"),
    start_date=runs.START_DATE,
    catchup=False,
    allowed_run_types=["scheduled", "manual"],  # type: ignore[list-item]  # The SDK does not export its enum.
    # A missed poll is lost for good, so polls go ahead of the work that a backfill has queued.
    default_args=runs.DEFAULT_ARGS | {"retries": 1, "priority_weight": 100},
    params={"streams": runs.streams_field()},
    description="Every ten minutes: poll the live sources",
    doc_md=__doc__,
    tags=["eventdetect"],
)
def eventdetect_poll() -> None:
    poll.expand(stream=runs.list_streams())


eventdetect_poll()
