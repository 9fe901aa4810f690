"""Each month, take in the click logs in each stream's inbox, and find that month's events with ECO.

A run works on the latest month that had ended at its logical date: any date in March means February.
It also redoes earlier months that a late file put out of date. Any task is safe to clear, rerun or backfill.

| If this fails | Then |
|---|---|
| `import_files` | The log names the file and the cause. Other files go on. Mend or remove it, and trigger a run. |
| `eco` | Mend the cause and clear the task. The month's earlier events stay until the new ones are whole. |

A file that is still being written is left for the next run.
"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from airflow.sdk import CronTriggerTimetable, conf, dag, task

import eventdetect_runs as runs
from eventdetect_connections import open_stream

NAMED_BY_STREAM = "{{ task.op_kwargs.stream }}"


@task(map_index_template=NAMED_BY_STREAM)
def find_files(stream: str) -> object:
    from eventdetect.clicks import import_clicks

    logs = import_clicks.ready_files(open_stream(stream))  # Each is one file, or the parts of a UBI export.
    return {"stream": stream, "logs": [[str(path) for path in log] for log in logs]}


@task(trigger_rule="all_done")
def share_out(inboxes: Any) -> list[dict[str, Any]]:
    """A task for each log, or for several where there are more than Airflow will map."""
    found = [inbox for inbox in inboxes or [] if inbox["logs"]]
    most = max(conf.getint("core", "max_map_length") // max(len(found), 1), 1)
    return [
        {"stream": inbox["stream"], "paths": [path for log in inbox["logs"][first::most] for path in log]}
        for inbox in found
        for first in range(min(most, len(inbox["logs"])))
    ]


@task(map_index_template="{{ task.op_kwargs.paths[0].split('/')[-2:] | join('/') | truncate(200) }}")
def import_files(stream: str, paths: list[str]) -> object:
    from eventdetect.clicks import import_clicks

    return asdict(import_clicks.import_clicks(open_stream(stream), [Path(path) for path in paths]))


@task(trigger_rule="all_done", map_index_template=NAMED_BY_STREAM)
def eco(stream: str, **context: Any) -> object:
    from eventdetect.clicks import monthly

    return asdict(monthly.run(open_stream(stream), runs.month(context["dag_run"]), catch_up=True))


@dag(
    schedule=CronTriggerTimetable("0 6 1 * *", timezone="UTC"),  # Six hours for the month's last log to arrive.
    start_date=runs.START_DATE,
    catchup=False,
    default_args=runs.DEFAULT_ARGS,
    params={"streams": runs.streams_field()},
    description="Every month: click logs to events",
    doc_md=__doc__,
    tags=["eventdetect"],
)
def eventdetect_clicks() -> None:
    streams = runs.list_streams()
    found = find_files.expand(stream=streams)
    imported = import_files.expand_kwargs(share_out(found))
    detected = eco.expand(stream=streams)
    imported >> detected
    [found, imported, detected] >> runs.outcome()


eventdetect_clicks()
