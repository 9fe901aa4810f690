"""Turn each three hours of popular queries into news events, for every stream.

A run works on the latest slot that had ended at its logical date: 03:00 and 05:59 both mean 00:00 to 03:00 UTC.
The database, not the scheduler, keeps slots in order, so any task is safe to clear, rerun or backfill.

| If this fails | Then |
|---|---|
| `list_streams` | The settings file or the `eventdetect` Connection is wrong. The log says how. |
| `pull_queries` | Every query source failed: see Events > Health. The slot is recorded as missing. |
| another step | Mend the cause and clear the task, or leave it: the next run catches up. |

For more than a few days of history, `eventdetect_backfill` is much quicker than backfilling this DAG.
"""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from airflow.sdk import CronTriggerTimetable, dag, task, task_group

import eventdetect_runs as runs
from eventdetect_connections import credentials, open_stream

# Each task imports its job itself, because Airflow parses this file again and again.
# Results are typed `object`, because for a `dict` Airflow would store every key as an XCom of its own.


@task(execution_timeout=timedelta(hours=1))
def pull_queries(stream: str, **context: Any) -> object:
    from eventdetect.collection import collect

    return asdict(collect.pull_queries(open_stream(stream), runs.slot(context["dag_run"]), credentials=credentials))


@task(execution_timeout=timedelta(hours=1), trigger_rule="all_done")
def fetch_results(stream: str, **context: Any) -> object:
    from eventdetect.collection import collect

    return asdict(collect.fetch_results(open_stream(stream), runs.slot(context["dag_run"]), credentials=credentials))


@task(trigger_rule="all_done")
def filter_and_assign(stream: str, **context: Any) -> object:
    from eventdetect.news import detect

    # Every run of a backfill makes later history stale. Only its last runs rebuild, so the cost stays linear.
    run = context["dag_run"]
    more_to_come = run.run_type == "backfill" and context["ti"].get_dr_count(run.dag_id, states=["queued"])
    return asdict(detect.detect(open_stream(stream), rebuild=not more_to_come, then_archive=False))


@task
def archive(stream: str) -> int:
    from eventdetect.news import detect

    return detect.archive(open_stream(stream))


@task
def announce(stream: str) -> object:
    from eventdetect.reading import announce

    return asdict(announce.announce(open_stream(stream)))


@task_group(group_id="stream", default_args={"map_index_template": "{{ task.op_args[0] }}"})
def steps(stream: str) -> Any:
    pulled, fetched = pull_queries(stream), fetch_results(stream)
    announced = announce(stream)
    pulled >> fetched >> filter_and_assign(stream) >> archive(stream) >> announced
    return [pulled, fetched, announced]


@dag(
    schedule=CronTriggerTimetable("0 */3 * * *", timezone="UTC"),
    start_date=runs.START_DATE,
    catchup=False,
    default_args=runs.DEFAULT_ARGS,
    params={"streams": runs.streams_field()},
    description="Every three hours: popular queries to news events",
    doc_md=__doc__,
    tags=["eventdetect"],
)
def eventdetect_news() -> None:
    steps.expand(stream=runs.list_streams()) >> runs.outcome()


eventdetect_news()
