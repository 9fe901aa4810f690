"""The tasks that tell others of a run's events: webhooks, and the Assets that other DAGs can be scheduled on."""

from dataclasses import asdict
from typing import Any, Literal

from airflow.sdk import Asset, task
from airflow.sdk.exceptions import AirflowSkipException

import eventdetect_runs as runs
from eventdetect.wording import count
from eventdetect_connections import open_stream, workspace

Kind = Literal["news", "clicks"]
ASSETS: dict[Kind, Asset] = {"news": Asset("eventdetect_news_events"), "clicks": Asset("eventdetect_click_events")}


@task(map_index_template=runs.NAMED_BY_STREAM)
def announce(stream: str, kind: Kind) -> object:
    from eventdetect.reading import announce

    done = announce.announce(open_stream(stream), kind=kind)
    runs.say(f"Sent {count(done.events, 'alert')}.")
    return asdict(done)


def publish(kind: Kind) -> Any:
    """A task that updates the Asset if any stream's events changed since its last update, and is skipped if not."""
    asset = ASSETS[kind]

    @task(task_id=f"publish_{kind}", inlets=[asset], outlets=[asset], trigger_rule="all_done")
    def update(**context: Any) -> None:
        from eventdetect.store import versions

        # Compared with what Airflow last recorded, so that no change is missed through a retry or on the command line.
        last = context["inlet_events"][asset].ascending(False).limit(1)
        before = last[0].extra.get("cursors", {}) if last else {}
        with workspace().database.read() as connection:
            cursors = versions.heads(connection, kind)
        changed = sorted(name for name in cursors.keys() | before.keys() if cursors.get(name) != before.get(name))
        if not changed:
            raise AirflowSkipException("No event has changed.")
        runs.say(f"Events have changed in {', '.join(changed)}.")
        context["outlet_events"][asset].extra = {"streams": changed, "cursors": cursors}

    return update()
