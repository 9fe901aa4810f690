"""Take in the click logs in each stream's inbox, find their events with ECO, and announce them.

`eventdetect_inbox` looks every ten minutes. A new file starts ECO for every month that it touches, the present one too.
`eventdetect_clicks` does the same each month, on request for the streams that you name, and in a backfill.
With a logical date in an earlier month it stops at the month before: any date in March means up to February.
Any task is safe to clear or rerun.

| If this fails | Then |
|---|---|
| `import_files` | The log names the file and the cause. Other files go on. Mend or remove it. |
| `eco` | Mend the cause and clear the task. The month's earlier events stay until the new ones are whole. |
| `announce` | A webhook failed. Nothing is sent twice, and the log says whether the next run will try again. |

The schedule tries a bad file again when it or its settings change, and once a day. A run that you start always does.
A file that is passed over, as too fresh or in the wrong folder, is a warning in the log and under Events > Health.
"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from airflow.sdk import conf, dag, task, task_group

import eventdetect_refusals as refusals
import eventdetect_runs as runs
from eventdetect.wording import count
from eventdetect_connections import open_stream, workspace
from eventdetect_results import announce, publish


@task.short_circuit
def list_streams(only_with_new_files: bool, **context: Any) -> list[str]:
    from eventdetect.files import inbox
    from eventdetect.operations import schedule

    home = workspace()
    chosen = schedule.choose(home, [], schedule.check_new_clicks) if only_with_new_files else runs.streams(context)
    passed_over = inbox.passed_over(home.home, sorted({*home.settings.names(), *chosen}))
    runs.say(warnings=[f"{path}: {why}" for path, why in passed_over])
    return chosen


@task(map_index_template=runs.NAMED_BY_STREAM)
def find_files(stream: str, **context: Any) -> object:
    from eventdetect.clicks import import_clicks

    opened = open_stream(stream)
    logs = import_clicks.ready_files(opened)  # Each is one file, or the parts of a UBI export.
    if context["dag_run"].run_type == "scheduled":
        refused = [log for log in logs if refusals.is_recent(opened, log)]
        runs.say(warnings=[f"{log[0]} could not be read before, and has not changed." for log in refused])
        logs = [log for log in logs if log not in refused]
    runs.say(f"Found {count(sum(map(len, logs)), 'new file')} in {import_clicks.inbox(opened)}.")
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

    opened, files = open_stream(stream), [Path(path) for path in paths]
    with refusals.noted(opened, files):
        done = import_clicks.import_clicks(opened, files)
    runs.say(*done.lines())
    return asdict(done)


@task(trigger_rule="all_done")
def eco(stream: str, **context: Any) -> object:
    from eventdetect.clicks import monthly

    done = monthly.run(open_stream(stream), runs.month(context["dag_run"]), catch_up=True)
    runs.say(f"Read {count(done.months, 'month')}: {count(done.changed, 'event')} found or changed.")
    return asdict(done)


@task_group(group_id="stream", prefix_group_id=False, default_args={"map_index_template": runs.NAMED_BY_STREAM})
def detect_and_announce(stream: str) -> None:
    eco(stream) >> announce(stream, "clicks")


def steps(streams: Any) -> None:
    found = find_files.expand(stream=streams)
    imported = import_files.expand_kwargs(share_out(found))
    detected: Any = detect_and_announce.expand(stream=streams)
    imported >> detected >> publish("clicks")
    [found, imported, detected] >> runs.outcome()


# One run at a time, so that a long import is not started again by the next.
@dag(**runs.options("*/10 * * * *", "Every ten minutes: new click files", params={}), max_active_runs=1, doc_md=__doc__)
def eventdetect_inbox() -> None:
    steps(list_streams(only_with_new_files=True))


# Six hours for the month's last log to arrive.
@dag(**runs.options("0 6 1 * *", "Every month: click logs to events", can_backfill=True), doc_md=__doc__)
def eventdetect_clicks() -> None:
    steps(list_streams(only_with_new_files=False))


eventdetect_inbox()
eventdetect_clicks()
