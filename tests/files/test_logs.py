"""The logs that sites really have: totals, sessions, analytics tables and access logs."""

import re
import shlex
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from eventdetect.workspace import Workspace
from tests.files.test_clicks import AOL, months, save, stored

CASES = Path(__file__).parent / "cases"
DAY = ["--day", "2024-05-06"]


@pytest.fixture
def local(home):
    return Workspace().stream()


@pytest.fixture
def paste(cli, local):
    """Is refused, and then adds the option that the refusal ends with."""

    def paste(*arguments):
        refusal = cli("import", "clicks", *arguments, fails=True).stderr
        assert "do not count people" in refusal
        assert not months(local)
        return cli("import", "clicks", *arguments, *shlex.split(re.search(r"add (--column .*)", refusal)[1])).stdout

    return paste


def totals(stream):
    return [(f"{time:%d %H}", *rest) for time, *rest in stored(stream, "time", "query", "count", "clicks")]


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("search-console-api.csv", [], [("06 00", "tarn dam", 3400, 120), ("06 00", "valley flood", 900, 15)]),
        ("search-console-Queries.csv", DAY, [("06 00", "tarn dam", 3400, 120), ("06 00", "valley flood", 900, 15)]),
        ("search-console-bulk.csv", [], [("06 00", "tarn dam", 200, 10), ("06 00", "tarn dam", 300, 20)]),
        ("ga4-by-date.csv", [], [("06 00", "tarn dam", 120, None), ("07 00", "valley flood", 75, None)]),
        ("algolia.json", DAY, [("06 00", "rain boots", 120, None)]),
    ],
)
def test_totals_are_taken_once_their_column_is_named(paste, local, name, options, expected):
    printed = paste(CASES / name, *options, "--timezone", "Asia/Tokyo")
    assert totals(local) == expected
    assert f"{sum(row[2] for row in expected):,} searches in all" in printed
    assert stored(local, "user", "rank") == [(None, None)]


def test_ga4_hours_and_missing_terms(paste, local, tmp_path):
    text = "Date + hour (YYYYMMDDHH),Search term,Event count\n,,9,Grand total\n2024050607,(not set),2\n"
    assert "Skipped 2 rows with no query" in paste(save(tmp_path / "a.csv", text + "2024050607,dam,7\n" * 2))
    assert totals(local) == [("06 07", "dam", 7, None)]


def test_the_sum_at_the_foot_of_undated_totals_is_no_search(paste, local, tmp_path):
    paste(save(tmp_path / "a.csv", "keyword,searches\ndam,2\nflood,3\nTotal,5\n"), *DAY)
    assert stored(local, "query") == [("dam",), ("flood",)]


def test_dated_totals_may_have_a_sum_row_spaces_and_ids_from_pandas(paste, local, tmp_path):
    text = "day, query, count, sku\n, , 5, , Grand total\n" + "2024-05-06, a%20b, 1, 71.0\n2024-05-06, Total, 4,\n"
    paste(save(tmp_path / "a.csv", text + "Total,,5,\n"))
    assert stored(local, "query", "page") == [("a b", "71"), ("total", None)]


def test_a_search_with_no_results_had_no_clicks(paste, local, tmp_path):
    paste(save(tmp_path / "a.json", '{"searches": [{"search": "gift card", "count": 7, "nbHits": 0}]}'), *DAY)
    assert totals(local) == [("06 00", "gift card", 7, 0)]


def test_totals_and_single_searches_do_not_share_a_stream(cli, paste, tmp_path):
    paste(CASES / "search-console-api.csv")
    assert "--stream" in cli("import", "clicks", save(tmp_path / "log", AOL), fails=True).stderr


def test_a_session_is_never_silently_the_user(paste, local, tmp_path):
    assert "session=Session ID" in paste(save(tmp_path / "log", AOL.replace("AnonID", "Session ID")))
    assert len(stored(local, "user")) == 2
    assert {pq.read_schema(path).metadata[b"counts"] for path in local.home.rglob("*.parquet")} == {b"sessions"}


def test_matomo_visits_give_each_search_and_the_page_that_followed(paste, local):
    paste(CASES / "matomo-visits.json")
    assert stored(local, "query", "page") == [
        ("tarn dam", "https://herald.example/0"),
        ("valley flood", "https://herald.example/1"),
    ]


@pytest.mark.parametrize("blank", ["", "NULL", "(not set)"])
def test_those_who_did_not_sign_in_are_kept(cli, local, tmp_path, blank):
    rows = [f"{'ann' if n < 2 else blank},device{n},kites,1709287200000000,/a\n" for n in range(10)]
    log = save(tmp_path / "ga4.csv", "user_id,user_pseudo_id,search_term,event_timestamp,page\n" + "".join(rows))
    refusal = cli("import", "clicks", log, "--column", "user=user_id", fails=True).stderr
    assert "8 of 10 rows have no user" in refusal
    assert "Columns: user=user_id, visitor=user_pseudo_id, query=search_term" in cli("import", "clicks", log).stdout
    assert len(stored(local, "user")) == 9  # Ann's two devices are one person.


def test_a_table_that_is_mostly_not_searches_needs_its_column_named(cli, tmp_path):
    log = save(tmp_path / "log.csv", "user,q,time,page\n1,kites,2024-03-01,/a\n" + "1,,2024-03-01,/a\n" * 2)
    assert "2 of 3 rows have no query" in cli("import", "clicks", log, fails=True).stderr
    assert "Skipped 2 rows with no query" in cli("import", "clicks", log, "--column", "query=q").stdout


def test_what_looks_personal_is_never_stored(cli, local, tmp_path):
    cells = ["jane%40mail.example,/a", "415-555-0123,/a", "kites,/me/jane@mail.example", "2032076,4155550123"]
    log = save(tmp_path / "log.csv", "user,time,query,page\n" + "".join(f"1,2024-03-01,{row}\n" for row in cells))
    assert "Left out 3 rows" in cli("import", "clicks", log).stdout
    assert stored(local, "query", "page") == [("2032076", "4155550123")]


BY_PLACE = shlex.split("--column user=1 --column time=2 --column query=3 --time-format %y%m%d%H%M%S")


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("no-header.tsv", BY_PLACE, ["tarn dam", "valley flood"]),
        ("access.log", ["--column", "query=q"], ['"flood"', "tarn dam"]),
        ("url-encoded.csv", [], ["bank account"] * 4 + ["last_version"] * 2),
    ],
)
def test_other_logs(cli, local, name, options, expected):
    cli("import", "clicks", CASES / name, *options)
    assert [query for query, _ in stored(local, "query", "user")] == expected


def test_an_access_log_gives_searches_and_the_pages_that_they_led_to(cli, local, tmp_path):
    results = "https://shop.example/find?p=2&q=caf%C3%A9+au+lait"
    requests = [
        ("/find?q=caf%C3%A9+au+lait", 200, "-", "Firefox"),
        ("/p/7", 200, results, "Firefox"),
        ("/logo.png?v=2", 200, results, "Firefox"),
        ("/gone", 404, results, "Firefox"),
        (r"/find?q=\x22c%2B%2B\x22", 302, results, "Firefox"),
        ("/p/8", 200, "https://engine.example/search?q=elsewhere", "Firefox"),
        ("/find?q=crawled", 200, "-", "Mozilla/5.0 (compatible; Googlebot/2.1)"),
        ("/find?q=", 200, "-", "Firefox"),
        ("/help?faq=1", 200, "-", "Firefox"),
    ]
    line = '2001:db8::1 - - [06/May/2024:07:00:10 +0200] "GET {} HTTP/2.0" {} 5 "{}" "{}"\n'
    log = save(tmp_path / "access.log", "".join(line.format(*request) for request in requests))
    assert "--column query=s" in cli("import", "clicks", log, "--column", "query=term", fails=True).stderr
    assert "query=q" in cli("import", "clicks", log).stdout
    found = [(query, page, time.hour) for query, page, time in stored(local, "query", "page", "time")]
    assert found == [('"c++"', None, 5), ("café au lait", "/p/7", 5)]
