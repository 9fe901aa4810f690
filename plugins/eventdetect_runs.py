"""What the DAGs share: which streams, slot and month a run is for, what it logs, and how it ends."""

import logging
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, timedelta
from typing import TYPE_CHECKING, Any

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import CronTriggerTimetable, Param, RetryDecision, RetryPolicy, task

from eventdetect.errors import EventDetectError, Mistake
from eventdetect.slots import last_ended
from eventdetect_connections import workspace

if TYPE_CHECKING:
    from airflow.sdk.types import DagRunProtocol

    from eventdetect.collection.collect import Collected
    from eventdetect.workspace import Stream, Workspace

log = logging.getLogger("airflow.task")


class NotAfterAMistake(RetryPolicy):
    """A wrong form, setting or file fails its task at once. The cause is the log's last line."""

    def evaluate(self, exception: BaseException, *_: Any, **__: Any) -> RetryDecision:
        from eventdetect.files.batch import FileError

        if isinstance(exception, EventDetectError):
            log.error("%s", exception)
        return RetryDecision.fail() if isinstance(exception, Mistake | FileError) else RetryDecision.default()


START_DATE = datetime(2000, 1, 1, tzinfo=UTC)  # Airflow runs no task before this, and calls that a success.
# For every task. To be told of failures, add Airflow's `email` or `on_failure_callback` here.
DEFAULT_ARGS = {
    "owner": "eventdetect",
    "retries": 2,
    "retry_policy": NotAfterAMistake(),
    "show_return_value_in_logs": False,
}
NAMED_BY_STREAM = "{{ task.op_args[0] if task.op_args else task.op_kwargs.stream }}"


def options(cron: str | None, description: str, *, can_backfill: bool = False, **others: Any) -> dict[str, Any]:
    """The arguments of `@dag` that all of ours share. `others` are added to them, or replace them."""
    hint = "One name a line. Leave it empty for every stream in the settings file."
    field = Param(None, type=["null", "array"], items={"type": "string"}, title="Streams", description=hint)
    return {
        "schedule": CronTriggerTimetable(cron, timezone="UTC") if cron else None,
        "start_date": START_DATE,
        "catchup": False,
        "allowed_run_types": ["scheduled", "manual"] if cron and not can_backfill else None,
        "default_args": DEFAULT_ARGS,
        "params": {"streams": field},
        "description": description,
        "tags": ["eventdetect"],
    } | others


def streams(
    context: dict[str, Any], check: Callable[["Stream"], object] = lambda _: None, home: "Workspace | None" = None
) -> list[str]:
    """The form's streams, or else all that pass `check`. Only a scheduled run may find nothing to do."""
    from eventdetect.operations import schedule

    chosen = schedule.choose(home or workspace(), context["params"]["streams"] or [], check)
    if not chosen and context["dag_run"].run_type != "scheduled":
        raise Mistake("Streams is empty, and no stream in the settings file is fit for this run: see the lines above")
    return chosen


def say(*lines: str, warnings: Iterable[str] = ()) -> None:
    for line in lines:
        log.info("%s", line)
    for warning in warnings:
        log.warning("%s", warning)


def say_collected(what: str, done: "Collected") -> None:
    from eventdetect.operations import summaries

    faults = [f"The slot is {done.status}: {done.reason}"] if done.reason else []
    say(summaries.collected(what, done), warnings=[*done.errors, *faults])


@task
def list_streams(**context: Any) -> list[str]:
    """A task, so that parsing a DAG file opens neither the settings nor the database."""
    return streams(context)


def slot(run: "DagRunProtocol") -> datetime:
    """The latest slot that had ended at the run's moment."""
    return last_ended(_moment(run))


def month(run: "DagRunProtocol") -> date | None:
    """The first day of the latest month that had ended at the run's moment. In the present month, None: all."""
    first_day = _moment(run).date().replace(day=1)
    if first_day == datetime.now(UTC).date().replace(day=1):
        return None
    return (first_day - timedelta(days=1)).replace(day=1)


def _moment(run: "DagRunProtocol") -> datetime:
    """One rule for scheduled, backfill and manual runs: the logical date, else the trigger time; never the future."""
    moment = min(run.logical_date or run.run_after, datetime.now(UTC))
    return datetime.fromtimestamp(moment.timestamp(), UTC)  # Airflow's are Pendulum's, with arithmetic of their own.


def outcome() -> EmptyOperator:
    """Put after every step. Airflow judges a run by its last tasks, which here run even if an earlier one failed."""
    return EmptyOperator(task_id="outcome", trigger_rule="none_failed")
