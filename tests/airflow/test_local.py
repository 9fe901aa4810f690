"""`make airflow` as a user meets it: the Events page in a browser, the log-in, and the role for BI tools."""

import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import closing
from itertools import takewhile
from pathlib import Path
from types import SimpleNamespace

import psutil
import psycopg2
import pytest
import requests
from playwright.sync_api import sync_playwright

from deploy.cluster import Cluster
from deploy.local import usual_postgres_port
from deploy.postgres import free_port
from deploy.settings import PROJECT
from eventdetect.pages import create_app
from tests.airflow.driver import BACKFILL, DAGS, Airflow, clean_environment


def command(folder, port):
    return [sys.executable, "-m", "deploy.local", "--folder", str(folder), "--port", str(port)]


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    """Also checks that Ctrl-C leaves no process behind."""
    folder, port = tmp_path_factory.mktemp("local"), free_port()
    options = {"cwd": PROJECT, "env": clean_environment(), "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command(folder, port), **options) as process:
        try:
            printed = "".join(takewhile(lambda line: "Ctrl-C" not in line, process.stdout))
            log_in = re.search(r"admin / (\w+)\n.*reader / (\w+), database eventdetect, at (\S+)", printed)
            postgres = psutil.Process(int((folder / "postgres/data/postmaster.pid").read_text().split()[0]))
            cluster = Cluster(folder, port)
            cluster.variables["DEPLOY_POSTGRES"] = log_in[3]
            yield SimpleNamespace(
                airflow=Airflow(cluster),
                url=cluster.url,
                page=re.search(r"http://\S+", printed)[0],
                command=re.search(r"Command line +(.*)", printed)[1],
                inbox=Path(re.search(r"Click logs +(\S+)", printed)[1]),
                password=log_in[1],
                reader=f"postgresql://reader:{log_in[2]}@{log_in[3]}",
                processes=lambda: [postgres, *psutil.Process(process.pid).children(recursive=True)],
            )
            started = psutil.Process(process.pid).children(recursive=True)
        finally:
            process.send_signal(signal.SIGINT)
            process.wait()
            shutil.rmtree((folder / "postgres").resolve())
    assert process.returncode == 0
    assert usual_postgres_port(folder) == int(log_in[3].partition(":")[2])
    assert not psutil.wait_procs([postgres, *started], timeout=10)[1]


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = subprocess.run(command(tmp_path, taken.getsockname()[1]), cwd=PROJECT, capture_output=True, text=True)
    assert done.returncode and "make airflow PORT=" in done.stderr


def test_a_part_that_cannot_start_gives_its_cause(tmp_path):
    cluster = Cluster(tmp_path, variables=clean_environment())
    try:
        with pytest.raises(ChildProcessError, match=r"(?s)worker failed.*set COMPOSE_PROFILES=celery"):
            cluster.run("worker")
    finally:
        shutil.rmtree(cluster.postgres.folder)


def test_an_anonymous_visitor_is_refused_on_every_route(local):
    routes = [route.path for route in create_app(lambda: None).routes]
    assert "/feed.atom" in routes
    for route in [*routes, "/health/", "/unknown", "/openapi.json"]:
        address = f"{local.url}/eventdetect{route}"
        assert requests.get(address, allow_redirects=False).status_code == 401, route
        assert requests.post(address).status_code == 401, route
        assert requests.get(address, cookies={"_token": "mistaken"}).status_code == 403, route
    for route in set(routes) - {"/event", "/report.csv"}:  # These two need parameters.
        assert local.airflow.session.get(f"{local.url}/eventdetect{route}").status_code == 200, route


def test_the_printed_address_and_log_in_lead_to_the_events(local, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium: sh deploy/install.sh chromium")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport={"width": 1400, "height": 900})
        page.set_default_timeout(60_000)
        page.goto(local.page)
        page.locator("[name=username]").fill("admin")
        page.locator("[name=password]").fill(local.password)
        page.keyboard.press("Enter")
        frame = page.frame_locator("iframe")
        frame.get_by_role("link", name="easter", exact=True).click()
        frame.get_by_role("heading", name="easter").first.wait_for()
        page.screenshot(path=tmp_path / "event.png")
        for tab in ("Brief", "Health", "Events"):
            frame.get_by_role("link", name=tab, exact=True).click()
            frame.locator("[aria-current]", has_text=tab).wait_for()
            page.screenshot(path=tmp_path / f"{tab}.png")


def test_the_printed_command_line_reaches_the_same_events(local):
    assert "easter" in subprocess.check_output(local.command, shell=True, cwd=PROJECT, text=True)


def test_the_role_for_bi_tools_reads_every_view_and_nothing_of_airflow_and_cannot_write(local):
    with closing(psycopg2.connect(f"{local.reader}/eventdetect")) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        cursor.execute("SELECT viewname FROM pg_views WHERE schemaname = 'public'")
        for (view,) in cursor.fetchall():
            cursor.execute(f"SELECT * FROM {view} LIMIT 1")
        cursor.execute("SELECT FROM events")
        assert cursor.rowcount
        for change in ("DELETE FROM events", "DROP TABLE events CASCADE", "CREATE TABLE mine (a int)"):
            with pytest.raises(psycopg2.errors.InsufficientPrivilege):
                cursor.execute(change)
    with pytest.raises(psycopg2.OperationalError, match="permission denied"):
        psycopg2.connect(f"{local.reader}/airflow")


def test_the_schedule_starts_by_itself_asks_no_source_and_listens_on_loopback_only(local):
    airflow = local.airflow
    scheduled = set(DAGS) - {BACKFILL}
    with airflow.unpaused(*scheduled):
        runs = {dag: airflow.runs(dag)[0]["dag_run_id"] for dag in scheduled}
    for dag, run in runs.items():
        airflow.check(dag, run)
    assert {part["status"] for part in airflow.get("monitor/health").values()} == {"healthy"}
    assert not airflow.sql("SELECT FROM polls") and not airflow.sql("SELECT FROM slots WHERE status = 'missing'")
    assert local.inbox.is_dir()
    pids = {process.pid for process in local.processes()}
    listening = [each for each in psutil.net_connections() if each.pid in pids and each.status == "LISTEN"]
    assert [each.laddr.ip for each in listening] == ["127.0.0.1"] * 2
