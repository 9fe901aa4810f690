"""Turn each three hours of popular queries into news events, for every stream.

A run works on the latest slot that had ended at its logical date: 03:00 and 05:59 both mean 00:00 to 03:00 UTC.
The database, not the scheduler, keeps slots in order, so any task is safe to clear, rerun or backfill.
A run touches only the streams that could have input for its slot.

| If this fails | Then |
|---|---|
| `list_streams` | No stream has input for this slot, or the form, settings or Connection is wrong: see the log. |
| `pull_queries` | The stream was refused, or every query source failed and the slot is missing: see Events > Health. |
| another step | Mend the cause and clear the task, or leave it: the next run catches up. |

For more than a few days of history, `eventdetect_backfill` is much quicker than backfilling this DAG.
"""

from dataclasses import asdict
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from airflow.sdk import dag, task, task_group

import eventdetect_runs as runs
from eventdetect.wording import count
from eventdetect_connections import credentials, open_stream
from eventdetect_results import announce, publish

if TYPE_CHECKING:
    from eventdetect.workspace import Stream

# Each task imports its job itself, because Airflow parses this file again and again.
# Results are typed `object`, because for a `dict` Airflow would store every key as an XCom of its own.


def with_input(stream: "Stream", context: dict[str, Any]) -> "Stream":
    from eventdetect.operations import schedule

    schedule.check_slot(stream, runs.slot(context["dag_run"]), credentials)
    return stream


@task.short_circuit
def list_streams(**context: Any) -> list[str]:
    return runs.streams(context, lambda stream: with_input(stream, context))


@task(execution_timeout=timedelta(hours=1))
def pull_queries(stream: str, **context: Any) -> object:
    from eventdetect.collection import collect

    opened = with_input(open_stream(stream), context)
    done = collect.pull_queries(opened, runs.slot(context["dag_run"]), credentials=credentials)
    runs.say_collected("Fetched history", done)
    return asdict(done)


@task(execution_timeout=timedelta(hours=1), trigger_rule="all_done")
def fetch_results(stream: str, **context: Any) -> object:
    from eventdetect.collection import collect

    opened = with_input(open_stream(stream), context)
    done = collect.fetch_results(opened, runs.slot(context["dag_run"]), credentials=credentials)
    runs.say_collected("Searched", done)
    return asdict(done)


@task(trigger_rule="all_done")
def filter_and_assign(stream: str, **context: Any) -> object:
    from eventdetect.news import detect
    from eventdetect.operations import summaries

    # Every run of a backfill makes later history stale. Only its last runs rebuild, so the cost stays linear.
    run = context["dag_run"]
    more_to_come = run.run_type == "backfill" and context["ti"].get_dr_count(run.dag_id, states=["queued"])
    done = detect.detect(with_input(open_stream(stream), context), rebuild=not more_to_come, then_archive=False)
    runs.say(*summaries.detected(done))
    return asdict(done)


@task
def archive(stream: str) -> int:
    from eventdetect.news import detect

    ended = detect.archive(open_stream(stream))
    runs.say(f"Archived {count(ended, 'event')}.")
    return ended


@task_group(group_id="stream", default_args={"map_index_template": runs.NAMED_BY_STREAM})
def steps(stream: str) -> Any:
    pulled, fetched = pull_queries(stream), fetch_results(stream)
    announced = announce(stream, "news")
    pulled >> fetched >> filter_and_assign(stream) >> archive(stream) >> announced
    return [pulled, fetched, announced]


@dag(**runs.options("0 */3 * * *", "Every three hours: queries to news events", can_backfill=True), doc_md=__doc__)
def eventdetect_news() -> None:
    done = steps.expand(stream=list_streams())
    done >> publish("news")
    done >> runs.outcome()


eventdetect_news()
