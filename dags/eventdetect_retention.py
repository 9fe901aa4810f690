"""Each day, delete what is older than each stream's `retention` settings allow. Events stay readable.

With the default settings only bookkeeping goes. Limits count back from now, whatever the run's date.
The run also updates the Assets, for changes that were made on the command line.

If `expire` fails, mend the cause that the log names and clear the task, or leave it for the next run.
"""

from airflow.sdk import dag, task

import eventdetect_runs as runs
from eventdetect_connections import open_stream
from eventdetect_results import publish


@task(map_index_template=runs.NAMED_BY_STREAM)
def expire(stream: str) -> None:
    from eventdetect.removal import retention

    runs.say(str(retention.apply(open_stream(stream))))


@dag(**runs.options("30 4 * * *", "Every day: delete what is past its retention"), doc_md=__doc__)
def eventdetect_retention() -> None:
    expire.expand(stream=runs.list_streams()) >> [runs.outcome(), publish("news"), publish("clicks")]


eventdetect_retention()
