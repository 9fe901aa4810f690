"""Operating a running Airflow through its REST API, as its own pages do."""

import io
import json
import os
import shutil
import signal
from contextlib import closing, contextmanager
from urllib.parse import quote

import psycopg2
import requests

from deploy.cluster import Cluster
from eventdetect.reading.export import export
from eventdetect.settings import FILE_NAME
from eventdetect.workspace import Workspace

DAGS = [f"eventdetect_{name}" for name in ("news", "poll", "backfill", "clicks", "inbox", "health", "retention")]
NEWS, POLL, BACKFILL, CLICKS, INBOX, HEALTH, RETENTION = DAGS
QUIET = "[streams.quiet]\nsources = []\n"  # With a settings file, no stream that it leaves out has any source.


@contextmanager
def started(folder, **settings):
    """A deployment whose DAGs are paused. `settings` are Airflow's, as `CORE__PARALLELISM=2`."""
    settings = {"CORE__DAGS_ARE_PAUSED_AT_CREATION": True, "CORE__DEFAULT_TASK_RETRY_DELAY": 1} | settings
    variables = clean_environment() | {f"AIRFLOW__{name}": str(value) for name, value in settings.items()}
    cluster = Cluster(folder, variables=variables)
    (folder / "home").mkdir()
    (folder / "home" / FILE_NAME).write_text(QUIET)
    try:
        with cluster:
            cluster.start_airflow()
            yield Airflow(cluster)
            cluster.stop(*cluster.processes, how=signal.SIGKILL)  # A gentle stop takes a quarter of a minute.
    finally:
        shutil.rmtree(cluster.postgres.folder)


def clean_environment():
    """Without the settings of any deployment that this machine has."""
    ours = ("AIRFLOW", "DEPLOY_", "EVENTDETECT_", "PYTHONDONTWRITEBYTECODE")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)}


class Airflow:
    def __init__(self, cluster: Cluster):
        self.cluster = cluster
        self.home = cluster.folder / "home"
        self.database_url = cluster.deployment.database_url("eventdetect")
        self.session = requests.Session()
        self.session.trust_env = False
        log_in = {"username": "admin", "password": cluster.deployment.admin_password()}
        token = self.session.post(f"{cluster.url}/auth/token", json=log_in, timeout=60).json()["access_token"]
        self.session.headers.update({"Authorization": f"Bearer {token}", "Connection": "close"})
        cluster.wait_until(self._is_parsed)

    def _is_parsed(self):
        errors = self.get("importErrors")["import_errors"]
        assert not errors, errors
        return {dag["dag_id"] for dag in self.get("dags")["dags"]} == set(DAGS)

    def get(self, path, **params):
        return self._request("GET", path, params=params)

    def post(self, path, **body):
        return self._request("POST", path, json=body)

    def patch(self, path, **body):
        return self._request("PATCH", path, json=body)

    def _request(self, method, path, **arguments):
        reply = self.session.request(method, f"{self.cluster.url}/api/v2/{path}", timeout=60, **arguments)
        if not reply.ok:
            raise requests.HTTPError(f"{reply.status_code} {reply.text}")
        return reply.json()

    @contextmanager
    def unpaused(self, *dags):
        """Unpausing a DAG starts a scheduled run for its latest tick. Every run has ended after the block."""
        for dag in dags:
            self.patch(f"dags/{dag}", is_paused=False)
        try:
            self.cluster.wait_until(lambda: all(self.runs(dag, run_type="scheduled") for dag in set(dags) - {BACKFILL}))
            yield
            self.finish(*dags)
        finally:
            for dag in dags:
                self.patch(f"dags/{dag}", is_paused=True)

    def configure(self, text):
        draft = self.home / "draft.toml"
        draft.write_text(text)
        draft.replace(self.home / FILE_NAME)  # In one step: a task that read an empty file would ask live sources.

    def stream(self, name):
        return Workspace(self.home, self.database_url).stream(name)

    def export(self, stream, kind):
        out = io.StringIO()
        export(self.stream(stream), kind, "jsonl", out)
        return out.getvalue()

    def sql(self, query, database="eventdetect"):
        with closing(psycopg2.connect(self.cluster.deployment.database_url(database))) as connection:
            cursor = connection.cursor()
            cursor.execute(query)
            return cursor.fetchall()

    def trigger(self, dag, logical_date=None, **form):
        return self.post(f"dags/{dag}/dagRuns", logical_date=logical_date, conf=form)["dag_run_id"]

    def backfill(self, dag, first, last, at_once, **form):
        """Returns the ids of its runs, oldest first."""
        # Airflow allows one at a time, and takes up to half a minute to notice that the last one is over.
        self.cluster.wait_until(lambda: all(b["completed_at"] for b in self.get("backfills", dag_id=dag)["backfills"]))
        bounds = {"from_date": first, "to_date": last}
        self.post("backfills", dag_id=dag, max_active_runs=at_once, dag_run_conf=form, **bounds)
        runs = self.runs(dag, run_type="backfill", logical_date_gte=first, logical_date_lte=last)
        return [run["dag_run_id"] for run in runs]

    def runs(self, dag, **filters):
        return self.get(f"dags/{dag}/dagRuns", limit=100, order_by="logical_date", **filters)["dag_runs"]

    def finish(self, *dags):
        self.cluster.wait_until(lambda: not any(self.runs(dag, state=["queued", "running"]) for dag in dags), 900)

    def run(self, dag, run):
        return self.get(_path(dag, run))

    def tasks(self, dag, run, **filters):
        return self.get(f"{_path(dag, run)}/taskInstances", limit=100, **filters)["task_instances"]

    def result(self, dag, run, task, index=0):
        path = f"{_path(dag, run)}/taskInstances/{task}/xcomEntries/return_value"
        value = self.get(path, map_index=index, deserialize=True)["value"]
        return json.loads(value) if isinstance(value, str) else value

    def clear(self, dag, run, *tasks):
        """These tasks, or else all."""
        chosen = {"dag_run_id": run, "task_ids": tasks or None}
        self.post(f"dags/{dag}/clearTaskInstances", dry_run=False, only_failed=False, **chosen)

    def logs(self, dag="*", run="*"):
        files = (self.cluster.folder / "logs").glob(f"dag_id={dag}/run_id={run}/**/*.log")
        return "\n".join(path.read_text() for path in files)

    def lines(self, dag, run, level):
        """What a run's tasks logged at a level, as an operator reads it."""
        entries = map(json.loads, filter(None, self.logs(dag, run).splitlines()))
        return "\n".join(entry["event"] for entry in entries if entry.get("level") == level)

    def updates(self, asset):
        """The extras of an Asset's events, oldest first."""
        events = self.get("assets/events", name_pattern=asset, order_by="timestamp", limit=100)["asset_events"]
        return [event["extra"] for event in events]

    def page(self, address):
        return self.session.get(f"{self.cluster.url}/eventdetect/{address}", timeout=60).text

    def check(self, dag, *runs):
        """Fails, with what the tasks logged as errors, unless these runs succeeded."""
        for run in runs:
            errors = [line for line in self.logs(dag, run).splitlines() if '"level":"error"' in line]
            assert self.run(dag, run)["state"] == "success", "\n".join([run, *errors])


def _path(dag, run):
    return f"dags/{dag}/dagRuns/{quote(run, safe='')}"
