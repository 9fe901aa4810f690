"""Fail a task for each stream that is stale, as `eventdetect status` does, so that Airflow's notifications tell you.

A stream is stale if its sources are failing or unpolled, its events are behind its input, or its files are missing.

If `check` fails, its log gives each cause and what to do, as does Events > Health. It is tried again first, because
events are briefly behind whenever input arrives.
"""

from datetime import timedelta

from airflow.sdk import dag, task

import eventdetect_runs as runs
from eventdetect_connections import open_stream


@task(map_index_template=runs.NAMED_BY_STREAM, execution_timeout=timedelta(minutes=10))
def check(stream: str) -> None:
    from eventdetect.operations import status

    state = status.status(open_stream(stream))
    troubled = [f"{source.source} is {source.state}: {source.message}" for source in state.sources if source.message]
    runs.say(warnings=[*troubled, *state.inbox_in_short()])
    state.check()
    runs.say(f"Stream {stream} is up to date.")


# Away from the hour, when slots are being settled.
@dag(**runs.options("45 * * * *", "Every hour: fail if a stream is stale"), doc_md=__doc__)
def eventdetect_health() -> None:
    check.expand(stream=runs.list_streams())


eventdetect_health()
