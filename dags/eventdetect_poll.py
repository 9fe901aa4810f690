"""Ask each stream's live sources what they list now, detect the open slot provisionally, and send alerts.

What a source answers is filed under the present slot, whatever the run's date, so this DAG cannot be backfilled.
`eventdetect_news` settles the slot when it has ended. A source that fails is a warning in the log of `poll`.

| If this fails | Then |
|---|---|
| `poll`, naming the sources | Every source of queries keeps failing: see Events > Health. |
| `poll`, naming the settings | Mend the file. Until then, polls use the last settings that were right. |
| `detect_open` | Leave it: the poll is stored, and the next run catches up. A long rebuild can make it time out. |
| `announce` | A webhook failed. Nothing is sent twice, and the log says whether the next run will try again. |
"""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from airflow.sdk import dag, task, task_group
from airflow.sdk.exceptions import AirflowFailException

import eventdetect_runs as runs
from eventdetect_connections import credentials, open_stream, workspace
from eventdetect_results import announce, publish


@task.short_circuit
def list_streams(**context: Any) -> list[str]:
    from eventdetect.operations import schedule

    return runs.streams(context, schedule.check_live, schedule.readable(workspace()))


@task(execution_timeout=timedelta(minutes=9))
def poll(stream: str) -> object:
    from eventdetect.collection import collect
    from eventdetect.operations import schedule, status

    with schedule.through_mistakes(workspace(), stream) as opened:
        done = collect.poll(opened, credentials=credentials)
        runs.say_collected("Polled", done)
    if status.is_cut_off(opened):
        runs.log.error("Every source of queries of stream %s keeps failing.", stream)
        raise AirflowFailException("; ".join(done.errors))  # No retry: the next poll is minutes away.
    return asdict(done)


# The time limit keeps runs that wait for a long rebuild from filling the task slots that polls need.
@task(execution_timeout=timedelta(minutes=4), trigger_rule="all_done")
def detect_open(stream: str) -> object:
    from eventdetect.news import detect
    from eventdetect.operations import summaries

    done = detect.detect_open(open_stream(stream))
    runs.say(*summaries.detected(done))
    return asdict(done)


@task_group(group_id="stream", prefix_group_id=False, default_args={"map_index_template": runs.NAMED_BY_STREAM})
def steps(stream: str) -> Any:
    polled, announced = poll(stream), announce(stream, "news")
    polled >> detect_open(stream) >> announced
    return [polled, announced]


# A missed poll is lost for good, so polls go ahead of the work that a backfill has queued.
URGENT = runs.DEFAULT_ARGS | {"retries": 1, "priority_weight": 100}


@dag(**runs.options("*/10 * * * *", "Every ten minutes: poll, and alert", default_args=URGENT), doc_md=__doc__)
def eventdetect_poll() -> None:
    done = steps.expand(stream=list_streams())
    done >> publish("news")
    done >> runs.outcome()


eventdetect_poll()
