"""The DAGs on a real scheduler and Postgres. The tests share one deployment, and each has streams of its own."""

import csv
import os
import re
import shutil
import signal
import subprocess
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from itertools import groupby

import psycopg2
import pytest
import requests

from deploy.postgres import free_port
from eventdetect import slots
from eventdetect.clicks.import_clicks import inbox
from eventdetect.collection import collect
from eventdetect.news import detect
from eventdetect.operations.status import status
from eventdetect.sample import clicks, news
from eventdetect.workspace import Workspace
from tests.airflow import scenarios
from tests.airflow.driver import BACKFILL, CLICKS, DAGS, HEALTH, INBOX, NEWS, POLL, QUIET, RETENTION, started
from tests.airflow.scenarios import assert_same
from tests.collection.helpers import DAY, import_queries
from tests.collection.server import WEB_PAGE, Server, reply, stall

TOKEN = "token-of-a-source"
PRIVATE = r"user\d+|antique barometers|prices page"  # The sample's user ids, and queries that one user typed.


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    impatient = {
        "SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT": 20,
        "SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT_DETECTION_INTERVAL": 2,
        "SCHEDULER__TASK_QUEUED_TIMEOUT": 40,
        "SCHEDULER__TASK_QUEUED_TIMEOUT_CHECK_INTERVAL": 5,
        "SCHEDULER__SCHEDULER_IDLE_SLEEP_TIME": 0.3,
        "DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": 3600,
        "CORE__MAX_MAP_LENGTH": 6,
        "CORE__PARALLELISM": 4,
        "CELERY__WORKER_CONCURRENCY": 2,
    }
    with started(tmp_path_factory.mktemp("airflow"), **impatient) as airflow:
        yield airflow


@pytest.fixture
def airflow(deployment):
    """After each test, nothing private may be in any log, XCom or rendered field."""
    yield deployment
    deployment.configure(QUIET)
    folder = deployment.cluster.folder
    tables = ("xcom", "rendered_task_instance_fields", "task_instance", "log")
    written = [str(deployment.sql(f"SELECT {table}::text FROM {table}", "airflow")) for table in tables]
    written += [path.read_text() for path in (*folder.glob("*.log"), *folder.glob("logs/**/*.log"))]
    secrets = [path.read_text() for path in (folder / "secrets").iterdir()]
    secrets += [deployment.cluster.deployment.admin_password(), TOKEN]
    assert not re.findall("|".join([PRIVATE, *map(re.escape, secrets)]), "\n".join(written))


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return [[path] for path in news.write(tmp_path_factory.mktemp("sample"))]


def deliver(stream, name, rows, settled=True):
    path = inbox(stream) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("user", "query", "time", "page", "rank"), *rows])
    os.utime(path, (0, 0 if settled else 2**32))
    return path


def click_months():
    rows = sorted(clicks.rows(), key=lambda row: row[2])
    return {f"{month:02}.csv": list(group) for month, group in groupby(rows, lambda row: row[2].month)}


def states(airflow, dag, run, task):
    return {each["rendered_map_index"]: each["state"] for each in airflow.tasks(dag, run, task_id=task)}


def test_every_dag_has_a_runbook_and_retries(airflow):
    for dag in DAGS:
        assert "fail" in airflow.get(f"dags/{dag}/details")["doc_md"]
        assert all(task["retries"] for task in airflow.get(f"dags/{dag}/tasks")["tasks"])
    assert not airflow.get("dagWarnings")["dag_warnings"]


def test_a_backfill_with_runs_in_parallel_gives_the_events_of_the_command_line(airflow, cli, sample):
    scenarios.load(airflow, cli, "parallel", *sample)
    scenarios.parallel_backfill(airflow, cli, "parallel", date(2024, 3, 12), date(2024, 3, 12))


def test_a_range_backfill_takes_its_form(airflow, cli, sample):
    scenarios.load(airflow, cli, "range", *sample)
    with pytest.raises(requests.HTTPError, match=r"400.*from"):
        airflow.trigger(BACKFILL, stream="range", **{"from": "last week"})
    with airflow.unpaused(BACKFILL):
        run = airflow.trigger(BACKFILL, stream="range", **{"from": "2024-03-03", "to": "2024-03-18"})
        cli("backfill", "--from", "2024-03-03", "--to", "2024-03-18", "--stream", "range")
    airflow.check(BACKFILL, run)
    assert_same(airflow, cli, "range")
    assert airflow.updates("eventdetect_news_events")[-1]["streams"] == ["range"]


def refusal(airflow, dag, run):
    """Why a run failed, which must have been at the first try."""
    assert airflow.run(dag, run)["state"] == "failed"
    assert max(task["try_number"] for task in airflow.tasks(dag, run)) == 1
    return airflow.lines(dag, run, "error")


def test_a_run_touches_only_streams_with_input_for_its_time_and_refuses_mistakes_at_once(airflow):
    import_queries(airflow.stream("dated"), "a", at=datetime(2020, 5, 5, 4, tzinfo=UTC))
    import_queries(airflow.stream("undated"), "a", at=datetime.now(UTC) - DAY)
    with airflow.unpaused(NEWS, BACKFILL):
        airflow.finish(NEWS)
        airflow.configure(QUIET + "[streams.dated]\n[streams.undated]\n")
        before = airflow.sql("SELECT stream, slot FROM slots")
        dated = airflow.trigger(NEWS, "2020-05-05T08:20:00+02:00")  # With no form, as from the Backfill tab.
        undated = airflow.trigger(NEWS)
        [too_early] = airflow.backfill(NEWS, "2019-01-01T03:00:00Z", "2019-01-01T03:00:00Z", at_once=1)
        wrong = airflow.trigger(NEWS, streams=["dated", "undatd"])
        outside = airflow.trigger(BACKFILL, stream="dated", **{"from": "2010-01-01", "to": "2010-12-31"})
    airflow.check(NEWS, dated, undated)
    triggered = datetime.fromisoformat(airflow.run(NEWS, undated)["run_after"])
    assert set(airflow.sql("SELECT stream, slot FROM slots")) - set(before) == {
        ("dated", datetime(2020, 5, 5, 6, tzinfo=UTC)),
        ("undated", slots.last_ended(triggered)),
    }
    assert "Passed over: stream dated can have no input" in airflow.lines(NEWS, undated, "info")
    assert "Streams is empty" in refusal(airflow, NEWS, too_early)
    assert re.search("Streams: stream dated can have no input.*did you mean undated", refusal(airflow, NEWS, wrong))
    assert "its queries run from 2020-05-05 03:00" in refusal(airflow, BACKFILL, outside)


def test_polls_go_on_through_a_typo_and_a_dead_source_is_seen(airflow):
    with Server() as live, Server() as dead, airflow.unpaused(POLL, HEALTH):
        airflow.finish(POLL, HEALTH)
        dead.always("/trends", reply(410))
        good = live.settings("google-trends", stream="live") + dead.settings("google-trends", stream="dead")
        airflow.configure(good)
        for _ in range(2):
            collect.poll(airflow.stream("dead"))
        Workspace(airflow.home).remember_settings()  # As any earlier run would have.
        airflow.configure(
            good.replace("[streams.live]", "[streams.live]\ntimezon = 'UTC'")
            + live.settings("google-trends", stream="other")
        )
        polled = airflow.trigger(POLL)
        airflow.finish(POLL)
        checked = airflow.trigger(HEALTH, streams=["dead", "other"])
        airflow.finish(HEALTH)
        page = airflow.page("health?stream=dead")
        airflow.configure(QUIET)

    assert states(airflow, POLL, polled, "poll") == {"live": "failed", "dead": "failed", "other": "success"}
    assert set(airflow.sql("SELECT stream FROM queries WHERE stream IN ('live', 'other')")) == {("live",), ("other",)}
    assert "did you mean timezone? (stream live was polled" in airflow.lines(POLL, polled, "error")
    assert "google-trends: HTTP 410" in airflow.lines(POLL, polled, "warning")
    assert "Polled: 1 of 1 request answered" in airflow.lines(POLL, polled, "info")
    assert "'answered'" not in airflow.logs(POLL, polled)
    assert "Velmora" in airflow.page("?stream=other"), "the open slot shows at once"
    assert "other" in airflow.updates("eventdetect_news_events")[-1]["streams"]

    assert states(airflow, HEALTH, checked, "check") == {"dead": "failed", "other": "success"}
    assert "stream dead is stale: every source of queries is failing" in airflow.lines(HEALTH, checked, "error")
    assert "HTTP 410" in page and "google-trends" not in airflow.page("health?stream=dead")


def test_a_new_click_file_is_read_announced_and_published_and_later_expires(airflow):
    stream, rows = airflow.stream("shop"), click_months()["03.csv"]
    shift = datetime.now(UTC).replace(tzinfo=None) - DAY - rows[-1][2].replace(tzinfo=None)
    deliver(stream, "new.csv", [(user, query, time + shift.days * DAY, *rest) for user, query, time, *rest in rows])
    deliver(airflow.stream("old"), "old.csv", rows)
    deliver(stream, "fresh.csv", [], settled=False)
    deliver(airflow.stream("shpo"), "astray.csv", [])
    with Server() as hook:
        hook.always("/hook", reply(200))
        airflow.configure(f"[streams.old]\n[streams.shop]\nwebhook = '{hook.url}/hook'\n")
        with airflow.unpaused(INBOX):
            run = airflow.runs(INBOX)[0]["dag_run_id"]
    airflow.check(INBOX, run)
    assert not status(stream).stale and airflow.export("shop", "clicks")
    assert re.search(r"(?s)(?=.*fresh\.csv)(?=.*shpo)", airflow.lines(INBOX, run, "warning"))
    assert {event["kind"] for request in hook.requests for event in request.json["events"]} == {"clicks"}
    published = airflow.updates("eventdetect_click_events")
    assert "shop" in published[-1]["streams"]

    events = airflow.export("old", "clicks")
    airflow.configure("[streams.old.retention]\nclicks_days = 30\n")
    with airflow.unpaused(RETENTION):
        run = airflow.runs(RETENTION)[0]["dag_run_id"]
    airflow.check(RETENTION, run)
    assert not list(airflow.home.glob("clicks/old/*.parquet")) and airflow.export("old", "clicks") == events
    assert airflow.updates("eventdetect_click_events") == published, "nothing changed"
    shutil.rmtree(airflow.home / "inbox")


def test_from_nothing_to_events_through_every_kind_of_trouble(airflow):
    now = datetime.now(UTC)
    outage = (now - timedelta(days=2)).replace(hour=6, minute=20)
    airflow.post("connections", connection_id="a_source", conn_type="generic", password=TOKEN)
    with Server() as shaky, Server() as steady, airflow.unpaused(NEWS), airflow.unpaused(POLL):
        airflow.finish(NEWS)
        kinds = ("google-trends", "feed", "wikipedia", "gdelt")
        airflow.configure(
            shaky.settings(*kinds, stream="shaky", timeout_seconds=1)
            + steady.settings("wikipedia", "gdelt", stream="steady", credentials="a_source")
        )
        shaky.next("/trends", reply(429), reply(429))
        shaky.always("/feed", WEB_PAGE)
        shaky.always("/wikipedia", reply(503))
        polled = airflow.trigger(POLL, outage.isoformat())
        failed = airflow.trigger(NEWS, outage.isoformat())
        airflow.finish(POLL)
        airflow.finish(NEWS)

        airflow.check(POLL, polled)
        [(filed_under,)] = airflow.sql("SELECT min(slot) FROM queries WHERE stream = 'shaky'")
        assert filed_under > now, "a poll's date must not put today's trends in the past"
        with pytest.raises(requests.HTTPError, match="backfill"):
            airflow.backfill(POLL, outage.isoformat(), now.isoformat(), at_once=1)

        assert airflow.run(NEWS, failed)["state"] == "failed"
        assert states(airflow, NEWS, failed, "stream.pull_queries") == {"shaky": "failed", "steady": "success"}
        assert states(airflow, NEWS, failed, "stream.announce") == {"shaky": "success", "steady": "success"}
        assert "HTTP 503" in airflow.logs(NEWS, failed)
        assert "Orsk" in airflow.export("steady", "news")
        assert airflow.sql("SELECT DISTINCT slot FROM profiles WHERE stream = 'shaky'") == [(filed_under,)]
        assert {request.headers["Authorization"] for request in steady.requests} == {f"Bearer {TOKEN}"}

        shaky.mend()
        shaky.next("/gdelt", reply(429), stall)
        airflow.clear(NEWS, failed)
        after_downtime = airflow.trigger(NEWS, streams=["shaky"])
        airflow.finish(NEWS)
        airflow.configure(QUIET)
    airflow.check(NEWS, failed, after_downtime)
    days = airflow.sql("SELECT slot::date FROM profiles WHERE stream = 'shaky' AND event_id IS NOT NULL")
    assert {(outage.date(),), (outage.date() + timedelta(days=1),)} <= set(days)


def test_a_backfill_of_earlier_days_beside_the_schedule_equals_one_run_in_order(airflow, cli, sample):
    scenarios.load(airflow, cli, "earlier", *sample)
    scenarios.earlier_backfill(airflow, cli, "earlier", date(2024, 3, 4), date(2024, 3, 5), date(2024, 3, 21))


def test_month_by_month_gives_the_events_of_one_eco(airflow, cli):
    stream, months = airflow.stream("monthly"), click_months()
    march = months.pop("03.csv")
    files = [deliver(stream, name, rows) for name, rows in (months | {"03.csv": march[::2]}).items()]
    late = deliver(stream, "03-late.csv", march[1::2], settled=False)
    with airflow.unpaused(CLICKS):
        runs = airflow.backfill(CLICKS, "2024-03-01T06:00:00Z", "2024-05-01T06:00:00Z", at_once=1, streams=["monthly"])
        cli("import", "clicks", *files, "--stream", "monthly")
        cli("eco", "--stream", "monthly")
        airflow.finish(CLICKS)
        airflow.check(CLICKS, *runs)
        assert [airflow.result(CLICKS, run, "eco")["months"] for run in runs] == [1, 1, 1]
        assert_same(airflow, cli, "monthly", "clicks")

        os.utime(late, (0, 0))
        deliver(stream, "bad.csv", [("user1", "antique barometers", "no time", "", "")])
        again = airflow.trigger(CLICKS, streams=["monthly"])
        cli("import", "clicks", late, "--stream", "monthly")
        cli("eco", "--stream", "monthly")
    assert airflow.run(CLICKS, again)["state"] == "failed"
    imports = states(airflow, CLICKS, again, "import_files")
    assert imports == {"monthly/03-late.csv": "success", "monthly/bad.csv": "failed"}
    assert_same(airflow, cli, "monthly", "clicks")


@pytest.fixture
def celery(airflow):
    """The deployment's scheduler gives way to one with two Celery workers."""
    if not (redis := shutil.which("redis-server")):
        pytest.skip("needs Valkey or Redis: sh deploy/install.sh redis")
    cluster, port = airflow.cluster, free_port()
    settings = f"bind 127.0.0.1\nport {port}\nsave ''\nrequirepass {cluster.deployment.secret('broker')}\n"
    with subprocess.Popen([redis, "-"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, cwd=cluster.folder) as broker:
        broker.stdin.write(settings.encode())
        broker.stdin.close()
        try:
            cluster.stop("scheduler")
            cluster.variables |= {"DEPLOY_PROFILES": "celery", "DEPLOY_BROKER": f"127.0.0.1:{port}"}
            cluster.start("scheduler", "scheduler")
            cluster.start("survivor", "worker")
            cluster.start("doomed", "worker", "--celery-hostname", "doomed", "--pid", f"{cluster.folder}/doomed.pid")
            cluster.wait_until(lambda: all(" ready." in cluster.log(n).read_text() for n in ("doomed", "survivor")))
            yield airflow
        finally:
            cluster.stop(*{"scheduler", "doomed", "survivor"} & set(cluster.processes))
            broker.terminate()
            del cluster.variables["DEPLOY_PROFILES"]
            cluster.start("scheduler", "scheduler")


def test_two_celery_workers_give_the_events_of_the_command_line_though_one_is_killed(celery, cli, sample):
    airflow, streams = celery, ["north", "south", "west"]
    for stream in streams:
        scenarios.load(airflow, cli, stream, *sample)
        detect.request(airflow.stream(stream), news.FIRST + slots.SLOT, news.LAST - slots.SLOT)
    rows = list(clicks.rows())
    files = [deliver(airflow.stream("north"), f"{n}.csv", rows[n::7]) for n in range(7)]  # More than Airflow maps.

    with airflow.unpaused(NEWS), airflow.unpaused(CLICKS):
        airflow.finish(NEWS)
        with closing(psycopg2.connect(airflow.database_url)) as blocker:
            # Each detection stops with its events written but not committed. Three do not fit on one worker.
            blocker.cursor().execute("LOCK TABLE streams IN SHARE MODE")
            news_run = airflow.trigger(NEWS, news.LAST.isoformat(), streams=streams)
            waiting = "SELECT FROM pg_locks WHERE NOT granted"  # For the table, or behind one that waits for it.
            airflow.cluster.wait_until(lambda: len(airflow.sql(waiting)) >= len(streams))
            airflow.cluster.stop("doomed", how=signal.SIGKILL)
        airflow.cluster.run("health", "worker")
        clicks_run = airflow.trigger(CLICKS, streams=["north"])
        for stream in streams:
            cli("backfill", "--from", "2024-03-01", "--to", "2024-03-21", "--stream", stream)
        cli("import", "clicks", *files, "--stream", "north")
        cli("eco", "--stream", "north")

    airflow.check(NEWS, news_run)
    airflow.check(CLICKS, clicks_run)
    assert {task["try_number"] for task in airflow.tasks(NEWS, news_run, task_id="stream.filter_and_assign")} >= {1, 2}
    for stream in streams:
        assert_same(airflow, cli, stream)
    assert_same(airflow, cli, "north", "clicks")
