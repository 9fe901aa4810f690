"""What the DAGs share: which streams, slot and month a run is for, and how it ends."""

from datetime import UTC, date, datetime, timedelta
from typing import TYPE_CHECKING, Any

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import Param, task

from eventdetect.slots import last_ended
from eventdetect_connections import workspace

if TYPE_CHECKING:
    from airflow.sdk.types import DagRunProtocol

START_DATE = datetime(2000, 1, 1, tzinfo=UTC)  # Airflow runs no task before this, and calls that a success.
DEFAULT_ARGS = {"owner": "eventdetect", "retries": 2}


def streams_field() -> Param:
    return Param(
        None,
        type=["null", "array"],
        items={"type": "string"},
        title="Streams",
        description="One name a line. Leave it empty for every stream in the settings file.",
    )


@task
def list_streams(**context: Any) -> list[str]:
    """A task, so that parsing a DAG file opens neither the settings nor the database."""
    return list(dict.fromkeys(context["params"]["streams"] or workspace().settings.names()))


def slot(run: "DagRunProtocol") -> datetime:
    """The latest slot that had ended at the run's moment."""
    return last_ended(_moment(run))


def month(run: "DagRunProtocol") -> date:
    """The first day of the latest month that had ended at the run's moment."""
    return (_moment(run).date().replace(day=1) - timedelta(days=1)).replace(day=1)


def _moment(run: "DagRunProtocol") -> datetime:
    """One rule for scheduled, backfill and manual runs: the logical date, else the trigger time; never the future."""
    moment = min(run.logical_date or run.run_after, datetime.now(UTC))
    return datetime.fromtimestamp(moment.timestamp(), UTC)  # Airflow's are Pendulum's, with arithmetic of their own.


def outcome() -> EmptyOperator:
    """Put after every step. Airflow judges a run by its last tasks, which here run even if an earlier one failed."""
    return EmptyOperator(task_id="outcome", trigger_rule="none_failed")
