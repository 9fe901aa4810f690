"""The manual's backup and restore, with Postgres's own programs."""

import shutil
import subprocess
from contextlib import contextmanager

import psycopg2

from deploy import databases
from deploy.cluster import Cluster
from deploy.postgres import binaries
from eventdetect.operations import demo
from eventdetect.workspace import Workspace


@contextmanager
def prepared(folder):
    cluster = Cluster(folder)
    try:
        with cluster.postgres:
            for _ in range(2):  # As at every start.
                databases.create(cluster.deployment)
            workspace = Workspace(folder / "home", cluster.deployment.database_url("eventdetect"))
            yield cluster.deployment, workspace.stream("demo")
    finally:
        shutil.rmtree(cluster.postgres.folder)


def events_seen_by_bi_tools(deployment):
    with psycopg2.connect(deployment.database_url("reader", "eventdetect")) as connection:
        cursor = connection.cursor()
        cursor.execute("SELECT id FROM events UNION SELECT id FROM click_events ORDER BY id")
        return cursor.fetchall()


def test_a_backup_restores_into_a_deployment_with_other_passwords(tmp_path):
    with prepared(tmp_path / "old") as (old, stream):
        demo.run(stream)
        events = events_seen_by_bi_tools(old)
        dump = subprocess.check_output(
            [binaries() / "pg_dump", "--format=custom", old.database_url("postgres", "eventdetect")]
        )
    with prepared(tmp_path / "new") as (new, stream):
        into = f"--dbname={new.database_url('postgres', 'eventdetect')}"
        subprocess.run([binaries() / "pg_restore", "--clean", "--if-exists", into], input=dump, check=True)
        shutil.copytree(tmp_path / "old/home", tmp_path / "new/home", dirs_exist_ok=True)
        assert events_seen_by_bi_tools(new) == events != []
        demo.run(stream)  # The same files again: the ledger and the hash key came along, so nothing changes.
        assert events_seen_by_bi_tools(new) == events
