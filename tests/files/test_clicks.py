import json
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from eventdetect.clicks.import_clicks import import_clicks, inbox, ready_files
from eventdetect.errors import EventDetectError
from eventdetect.files import clicks
from eventdetect.files.inbox import passed_over
from eventdetect.queries import query_key
from eventdetect.settings.files import ReadOptions
from eventdetect.store import click_files
from eventdetect.store.tables.click_files import imported_files
from eventdetect.workspace import Workspace

HEADER = "AnonID\tQuery\tQueryTime\tItemRank\tClickURL\n"
AOL = (
    HEADER + "secret-1\tEaster  EGGS\t2006-03-31 23:30:00\t2\thttp://eggs.example\n"
    'secret-1\t"new york\t2006-04-01 09:00:00\t\t\n'
    "secret-2\t-\t2006-04-01 09:00:00\n"
    'secret-2\tSTRAẞE İ ΟΔΟΣ"\t2006-04-02 09:00:00\n'
)
SEARCHES = [
    {"query_id": "q1", "client_id": "c1", "user_query": "Kites", "timestamp": "2024-03-01T10:00:00.000+0000"},
    {"query_id": "q2", "client_id": "c2", "user_query": "string", "timestamp": "2024-03-01T11:00:00.000Z"},
]
EVENTS = [
    {
        "action_name": action,
        "query_id": query_id,
        "client_id": "c1",
        "timestamp": 1709287260000,
        "event_attributes": {"object": {"object_id": "007"}, "position": {"ordinal": 3}},
    }
    for action, query_id in [("impression", "q1"), ("click", "q1"), ("impression", "q2"), ("click", "unknown")]
]


@pytest.fixture
def local(home):
    return Workspace().stream()


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else "".join(json.dumps(record) + "\n" for record in content)
    path.write_text(text, encoding="utf-8")
    os.utime(path, (0, 0))
    return path


def months(stream):
    with stream.database.read() as connection:
        return click_files.by_month(connection, stream.name)


def stored(stream, *columns):
    paths = [stream.home / path for paths in months(stream).values() for path in paths]
    rows = {tuple(row[name] for name in columns) for path in paths for row in pq.read_table(path).to_pylist()}
    return sorted(rows, key=str)


def test_the_aol_format_becomes_private_monthly_files(stream, tmp_path):
    done = import_clicks(stream, [save(tmp_path / "log.txt", AOL)])
    assert (done.rows, done.skipped, done.set_aside) == (3, 1, 0)
    assert list(months(stream)) == [date(2006, 3, 1), date(2006, 4, 1)]
    assert stored(stream, "time", "query", "page", "rank") == [
        (datetime.fromisoformat("2006-03-31 23:30"), "easter eggs", "http://eggs.example", 2),
        (datetime.fromisoformat("2006-04-01 09:00"), '"new york', None, None),
        (datetime.fromisoformat("2006-04-02 09:00"), query_key('STRAẞE İ ΟΔΟΣ"'), None, None),
    ]
    assert len(stored(stream, "user")) == 2
    for path in [stream.home / "hash.key", stream.home / "clicks", *(stream.home / "clicks").rglob("*")]:
        assert path.stat().st_mode & 0o077 == 0, path
    assert not any(b"secret" in path.read_bytes() for path in stream.home.rglob("*") if path.is_file())


def test_the_hash_never_changes():
    assert clicks.hash_users(pa.array(["007", None]), b"key").to_pylist() == [13126716811052325317, None]


def test_the_same_click_is_the_same_in_any_export(local, tmp_path):
    import_clicks(local, [save(tmp_path / "log.txt", AOL)])
    before, files = stored(local, "user", "query", "time", "page"), months(local)
    assert import_clicks(local, [save(tmp_path / "copy.txt", AOL)]).known_files == 1
    assert months(local) == files
    again = [
        {"user_id": "secret-1", "q": "easter eggs", "ts": "2006-04-01T01:30:00.25+02:00", "url": "http://eggs.example"},
        {"user_id": "secret-1", "q": '"New York', "ts": 1143882000, "url": "NULL"},
    ]
    assert import_clicks(local, [save(tmp_path / "log.jsonl", again)]).rows == 2
    assert stored(local, "user", "query", "time", "page") == before


@pytest.mark.parametrize("rounded", ["1.2E+15", "1,23457E+17", "1E+15", "9.780306406157e+17"])
@pytest.mark.parametrize("column", ["user", "page"])
def test_ids_that_a_spreadsheet_rounded_are_refused(local, tmp_path, column, rounded):
    row = {"user": "12e45", "query": "1.2E+15", "time": "2024-03-01 10:00", "page": "/a?q=1E+15"}
    lines = [row, row.values(), (row | {column: rounded}).values()]
    with pytest.raises(EventDetectError, match=f"row 3: {column} has been rounded.*1 of 2 rows"):
        import_clicks(local, [save(tmp_path / "log.csv", "".join(";".join(line) + "\n" for line in lines))])
    assert not months(local)


def test_ids_that_pandas_made_floats_are_the_same_users_unless_rounded(local, tmp_path):
    def parquet(*users):
        rows = [{"user": user, "query": "kites", "time": 1709287200.0, "page": "a"} for user in users]
        pq.write_table(pa.Table.from_pylist(rows), tmp_path / "log.parquet")
        return tmp_path / "log.parquet"

    import_clicks(local, [save(tmp_path / "log.csv", "user,query,time,page\n123456789012345,kites,1709287200,a\n")])
    assert import_clicks(local, [parquet(123456789012345.0, 123456789012345.0, float("nan"), None)]).skipped == 2
    assert len(stored(local, "user", "time")) == 1
    with pytest.raises(EventDetectError, match="user has been rounded"):
        import_clicks(local, [parquet(1234567890123456789.0)])


def test_other_options_replace_what_a_file_gave(local, tmp_path):
    log = save(tmp_path / "log.txt", AOL)
    import_clicks(local, [log])
    import_clicks(local, [log], ReadOptions(timezone="America/New_York"))
    assert import_clicks(local, [log]).known_files == 1
    assert list(months(local)) == [date(2006, 4, 1)]
    assert len(list(local.home.rglob("*.parquet"))) == 1


def test_importing_again_restores_a_lost_month(local, tmp_path):
    import_clicks(local, [save(tmp_path / "log.txt", AOL)], ReadOptions(timezone="Asia/Tokyo"))
    before = stored(local, "user", "time")
    next(local.home.rglob("*.parquet")).unlink()
    import_clicks(local, [tmp_path / "log.txt"])
    assert stored(local, "user", "time") == before


def test_a_few_unreadable_rows_are_set_aside_and_more_refuse_the_file(cli, local, tmp_path):
    good, bad = "7\tkites\t2006-04-01 09:00:00\t1\ta\n", "secret\tmy illness\tsecret\t1\ta\n"
    refused = cli("import", "clicks", save(tmp_path / "worse.txt", HEADER + good * 98 + bad * 2), fails=True)
    assert "row 100: time is not a time" in refused.stderr
    assert "2 of 100 rows are unreadable, and the limit is 1%" in refused.stderr
    assert not months(local)
    assert [path.name for path in (local.home / "clicks/default").glob("[!.]*")] == []

    done = cli("import", "clicks", save(tmp_path / "log.txt", HEADER + good * 99 + bad))
    (report,) = local.home.rglob("set-aside-*.csv")
    assert f"Set aside 1 unreadable row: see {report}" in done.stderr
    assert "log.txt,101,time is not a time" in report.read_text()
    assert not any(word in refused.stderr + done.stderr + report.read_text() for word in ("secret", "illness"))


@pytest.mark.parametrize(
    "content",
    [
        "secret\tillness\t2006-04-01 09:00:00\n",
        "secret\ttime\tillness\turl\t2006-04-01 09:00:00\n",
        '{"secret": {"illness": 1}}\n',
        HEADER + "secret\tillness\t01/02/2006\n",
        HEADER + "secret\tkites\t2006-04-01\tillness\ta\n",
        HEADER + f"secret\t{'illness' * 99}\t2006-04-01\n",
        HEADER + "secret\t-\t2006-04-01\n",
    ],
)
def test_no_refusal_quotes_the_log(local, tmp_path, content):
    with pytest.raises(EventDetectError) as refusal:
        import_clicks(local, [save(tmp_path / "log", content)])
    assert not any(word in str(refusal.value).replace(str(tmp_path), "") for word in ("secret", "illness"))


def test_a_row_in_another_encoding_is_set_aside_alone(local, tmp_path):
    row = "7\tcafé \ufffd\t2006-04-01 09:00:00\n"
    (tmp_path / "log").write_bytes((HEADER + row * 99).encode() + row.encode("cp1252", "ignore"))
    done = import_clicks(local, [tmp_path / "log"])
    assert (done.rows, done.set_aside) == (99, 1)


def test_a_log_may_have_no_pages_if_the_user_says_so(cli, local, tmp_path):
    log = save(tmp_path / "log.csv", "user,query,time\n1,kites,2024-03-01\n")
    assert "--column page=" in cli("import", "clicks", log, fails=True).stderr
    cli("import", "clicks", log, "--column", "page=")
    assert stored(local, "query", "page") == [("kites", None)]


def test_another_key_is_refused(stream, tmp_path):
    import_clicks(stream, [save(tmp_path / "log.txt", AOL)])
    later = save(tmp_path / "later.txt", AOL.replace("2006", "2007"))
    (stream.home / "hash.key").write_text("another" * 9)
    with pytest.raises(EventDetectError, match="is not the key"):
        import_clicks(stream, [later])
    (stream.home / "hash.key").unlink()
    with pytest.raises(EventDetectError, match="is missing"):
        import_clicks(stream, [later])


def test_imports_run_side_by_side_under_one_key(stream, tmp_path):
    logs = [save(tmp_path / f"{n}.txt", AOL.replace("2006", f"200{n % 3}")) for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda log: import_clicks(stream, [log]), logs))
    assert [len(paths) for paths in months(stream).values()] == [1] * 6
    assert len(stored(stream, "user")) == 2


@pytest.mark.parametrize("parts", [[[{"index": {"_index": "ubi_queries"}}, *SEARCHES, *EVENTS]], [EVENTS, SEARCHES]])
def test_ubi_clicks_find_their_searches(local, parts):
    paths = [save(inbox(local) / f"{n}.ndjson", part) for n, part in enumerate(parts)]
    assert ready_files(local) == [paths]
    done = import_clicks(local, paths)
    assert stored(local, "query", "page", "rank") == [("kites", "007", 3), ("string", None, None)]
    assert done.skipped == 1
    assert ready_files(local) == []


def test_early_ubi_has_other_clicks_other_ranks_and_no_time_for_a_search(local, tmp_path):
    searches = [{"query_id": f"q{n}", "client_id": "c1", "user_query": f"kite {n}"} for n in range(1, 7)]
    attributes = {"object": {"object_id": 7}, "position": {"ordinal": {"index": 4}}}
    early = {"action_name": "click_through", "query_id": "q1", "timestamp": "2024-03-01T10:00:00Z"}
    events = [early | {"event_attributes": attributes}, *EVENTS[:3]]
    done = import_clicks(local, [save(tmp_path / "searches", searches), save(tmp_path / "events", json.dumps(events))])
    assert stored(local, "query", "page", "rank") == [("kite 1", "007", 3), ("kite 1", "7", 4), ("kite 2", None, None)]
    assert "Skipped 4 rows with no time." in done.lines()


def test_ubi_events_alone_ask_for_their_searches(local, tmp_path):
    with pytest.raises(EventDetectError, match="searches and events together"):
        import_clicks(local, [save(tmp_path / "events.ndjson", EVENTS)])


def test_the_inbox_leaves_unfinished_and_known_files(cli, home):
    (home / "eventdetect.toml").write_text('[streams.default]\nsources = []\ninbox.columns = {user = "who"}\n')
    stream = Workspace().stream()
    log = AOL.replace("AnonID", "who")
    ready = save(inbox(stream) / "a.txt", log)
    save(inbox(stream) / "b.txt.part", log + "\n")
    save(inbox(stream) / "c.txt", log + "\n").touch()
    assert ready_files(stream) == [[ready]]
    done = cli("import", "clicks")
    assert "Imported 1 file" in done.stdout
    assert "c.txt. It changed in the last minute" in done.stderr
    save(inbox(stream) / "copy.txt", log)
    assert "No new file" in cli("import", "clicks").stdout


def test_the_inbox_says_why_it_passes_over_each_file(local):
    root = inbox(local).parent
    causes = {
        "a.csv": "in no stream's folder",
        "default/2024/a": "in a subfolder",
        "default/a.csv.part": "unfinished",
        "default/fresh.csv": "changed in the last minute",
        "default/future.csv": "in the future",
        "defualt/a.csv": "no stream defualt (did you mean default?)",
    }
    for name in [*causes, "default/ready.csv", "default/.DS_Store"]:
        save(root / name, AOL)
    (root / "default/fresh.csv").touch()
    os.utime(root / "default/future.csv", (2**32, 2**32))
    found = {path.relative_to(root).as_posix(): why for path, why in passed_over(local.home, ["default"])}
    assert found.keys() == causes.keys()
    assert all(cause in found[name] for name, cause in causes.items())


def test_a_refusal_in_the_inbox_says_where_its_options_go(cli, local):
    save(inbox(local) / "a.txt", AOL.replace("AnonID", "session_id"))
    assert "under [streams.default.inbox]" in cli("import", "clicks", fails=True).stderr


def test_options_that_the_first_release_stored_still_read(local, tmp_path):
    log = save(tmp_path / "log.txt", AOL)
    import_clicks(local, [log])
    stored_then = '{"columns":{},"dates":null,"encoding":"utf-8","timezone":"UTC"}'
    with local.database.write(lock="test") as connection:
        connection.execute(imported_files.update().values(options=stored_then))
    assert import_clicks(local, [log], ReadOptions()).known_files == 1


def test_a_file_that_grows_while_it_is_read_is_left(local, tmp_path):
    log = save(tmp_path / "log.txt", AOL)
    with pytest.raises(EventDetectError, match="still being written"):
        import_clicks(local, [log], progress=lambda *_: log.touch())
    assert not months(local)


def test_the_real_ubi_export(local, shared):
    done = import_clicks(local, [shared / "data/clicks/ubi/ubi_queries_events.ndjson.gz"])
    assert done.set_aside == 0
    assert ("shoes", "B071LF9R6G", 2) in stored(local, "query", "page", "rank")
