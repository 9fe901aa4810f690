"""What `status` and the Health page say of click logs, lost files and sources, and polling through mistakes."""

import json
import os
import re
import shutil

import pytest
from starlette.testclient import TestClient

from eventdetect import pages
from eventdetect.collection import collect
from eventdetect.errors import Mistake
from eventdetect.operations import schedule
from eventdetect.workspace import Workspace
from tests.collection.server import Server


@pytest.fixture
def shop(cli, home, tmp_path):
    log = tmp_path / "log.csv"
    rows = (f"u{n},query {n % 3},2024-03-{n % 20 + 1:02} 10:00,/page{n % 3}\n" for n in range(60))
    log.write_text("user,query,time,page\n" + "".join(rows))
    (home / "eventdetect.toml").write_text("[streams.shop]\n[streams.other]")
    cli("import", "clicks", log, "--stream", "shop")
    return ("--stream", "shop")


def health(stream, **options):
    return TestClient(pages.create_app(lambda: Workspace(**options))).get(f"/health?stream={stream}").text


def test_months_and_files_are_shown_with_advice_that_works_where_it_is_read(shop, cli):
    assert "run `eventdetect eco --stream shop`" in cli("status", *shop, fails=True).stderr
    assert "<code>eventdetect eco --stream shop</code>" in health("shop")
    inside = health("shop", in_airflow=True)
    assert "trigger the DAG <code>eventdetect_clicks</code>" in inside and "<code>eventdetect " not in inside
    cli("eco", *shop)
    printed = cli("status", *shop).stdout
    assert "1 click file" in printed and re.search("2024-03 +up to date", printed) and "slot" not in printed
    assert re.search(r"(?s)March 2024.*up to date", health("shop"))
    assert json.loads(cli("status", "--json", *shop).stdout)["click_imports"]["rows"] == 60


@pytest.mark.parametrize(
    ("lose", "message"),
    [
        (lambda home: (home / "hash.key").unlink(), "hash.key is missing"),
        (lambda home: (home / "hash.key").write_text("another" * 9), "hash.key is not the key"),
        (lambda home: shutil.rmtree(home / "clicks"), "1 of 1 file of cleaned clicks cannot be found"),
    ],
)
def test_a_lost_file_makes_its_stream_stale(shop, cli, home, lose, message):
    cli("eco", *shop)
    lose(home)
    assert message in cli("status", *shop, fails=True).stderr and message in health("shop")
    cli("status", "--stream", "other")


def test_files_that_the_inbox_has_not_taken_are_named(shop, cli, home):
    for name in ("shop/waiting.csv", "shop/half.csv.part", "shpo/astray.csv", "loose.csv", "other/theirs.csv.part"):
        (path := home / "inbox" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("user,query,time\n")
        os.utime(path, (0, 0))
    for shown in (cli("status", *shop, fails=True).stdout, health("shop")):
        assert all(name in shown for name in ("waiting.csv", "half.csv", "shpo", "loose.csv"))
        assert "theirs" not in shown


def test_a_monitor_of_a_misspelt_stream_fails(shop, cli):
    assert "there is no stream shpo: did you mean shop?" in cli("status", "--stream", "shpo", fails=True).stderr


def test_health_counts_the_open_slot_and_follows_the_settings(either_database, home):
    client = TestClient(pages.create_app(Workspace))
    with Server() as server:
        (home / "eventdetect.toml").write_text(server.settings("google-trends"))
        collect.poll(Workspace().stream())
    assert re.findall(r'<td class="n">(\d+)', client.get("/health").text) == ["1", "0", "4"]
    (home / "eventdetect.toml").write_text("[streams.default]\nsources = []")
    assert "google-trends" not in client.get("/health").text


@pytest.mark.parametrize("typo", ["[streams.a.news]\nsmin = 1", "language = de", "[stream.b]"])
def test_a_stream_is_polled_through_any_typo_which_is_then_raised(home, typo):
    workspace, path = Workspace(), home / "eventdetect.toml"
    with Server() as server:
        path.write_text(server.settings("google-trends", stream="a"))
        schedule.readable(workspace)
        path.write_text(path.read_text() + typo)
        assert schedule.choose(schedule.readable(workspace), [], schedule.check_live) == ["a"]
        with (
            pytest.raises(Mistake, match=r"eventdetect\.toml: .*was polled"),
            schedule.through_mistakes(workspace, "a") as a,
        ):
            collect.poll(a)
    assert len(server.requests) == 1
