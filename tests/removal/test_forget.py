"""`forget` as people use it, and what it leaves on disk."""

import io
import os
import sqlite3
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sqlalchemy as sa

from eventdetect.clicks import monthly
from eventdetect.clicks.import_clicks import import_clicks
from eventdetect.collection import inputs, records
from eventdetect.collection.importing import import_queries
from eventdetect.operations.backfill import backfill
from eventdetect.operations.import_pages import import_pages
from eventdetect.removal import forget, retention, targets, traces
from eventdetect.settings.files import ReadOptions
from eventdetect.slots import slot_of
from eventdetect.store.tables import metadata
from eventdetect.store.tables.inputs import documents, hits, queries
from tests.news.world import at
from tests.removal.homes import Home, click_logs, news_files, save

QUERIES = "observed_at,query\n2024-03-01 10:00,dam\n"
LOG = "user,query,time,page\nann,dam,2024-03-01 10:00,a\nbob,dam,2024-03-01 11:00,a\nbob,dam,soon,a\n"
LOG += "cy,dam,2024-04-01 11:00,a\n" * 200


@pytest.fixture
def local(home):
    return Home(home)


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (0, 0))
    return path


def stored_clicks(home):
    return sum(pq.read_metadata(path).num_rows for path in home.rglob("*.parquet"))


def test_it_says_what_will_go_and_asks(cli, tmp_path, monkeypatch):
    file = written(tmp_path / "q.csv", QUERIES)
    cli("import", "queries", file, "--stream", "mine")
    assert cli("streams").stdout.splitlines()[-1].split() == ["mine", "0", "1", "1", "Mar", "2024", "0", "0", "0"]
    for answer in ("", "n\n"):
        monkeypatch.setattr("sys.stdin", io.StringIO(answer))
        refused = cli("forget", "--file", file, fails=True)
        assert "Stream mine will lose q.csv (queries, imported on " in refused.stdout
        assert "nothing was forgotten" in refused.stderr
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert ": 1 sighting." in cli("forget", "--import", cli("imports").stdout.splitlines()[1].split()[0]).stdout
    assert cli("imports").stdout == "Nothing has been imported.\n"
    assert "1 new" in cli("import", "queries", file, "--stream", "mine").stdout


def test_it_never_guesses_which_file(cli, tmp_path):
    file = written(tmp_path / "q.csv", QUERIES)
    for stream in ("one", "two"):
        cli("import", "queries", file, "--stream", stream)
    assert "matches several imports: choose with --import " in cli("forget", "--file", file, fails=True).stderr
    written(file, QUERIES + "2024-03-02 10:00,flood\n")
    assert "differs from what was imported" in cli("forget", "--file", file, "--stream", "one", fails=True).stderr
    file.unlink()
    cli("forget", "--file", file, "--stream", "one", "--yes")
    for arguments, message in [
        (["--file", file, "--stream", "default"], "has not been imported into stream default"),
        (["--import", "abc"], "no import has the id abc"),
        (["--everything", "--stream", "twoo"], "did you mean two?"),
        (["--everything", "--stream", ""], "--stream is empty"),
        (["--user", " "], "--user is empty"),
        (["--user", "ann", "--everything"], "give one of"),
        ([], "give one of"),
    ]:
        assert message in cli("forget", *arguments, "--yes", fails=True).stderr
    assert "holds nothing before" in cli("forget", "--before", "2024-03-01", "--stream", "two").stdout


def test_an_erased_user_stays_erased(cli, home, tmp_path):
    log = written(tmp_path / "log.csv", LOG)
    cli("import", "clicks", log)
    assert "will lose 1 click of this user" in cli("forget", "--user", " ann ", "--yes").stdout
    assert stored_clicks(home) == 201
    cli("forget", "--everything", "--yes")
    assert [path.name for path in home.glob("clicks/*/*")] == [".lock"]
    cli("import", "clicks", log, "--stream", "new")
    assert stored_clicks(home) == 201


def test_a_user_erased_during_an_import_is_left_out(local, tmp_path):
    def erase(*_):
        forget.forget([local.stream], ann)

    ann = targets.User.named(local.stream, "ann", everywhere=False)
    import_clicks(local.stream, [written(tmp_path / "log.csv", LOG)], progress=erase)
    assert stored_clicks(local.stream.home) == 201


@pytest.mark.parametrize("how", [["--file", "log.csv"], ["--before", "2024-06-01"], ["--everything"]])
def test_the_inbox_does_not_bring_back_what_was_forgotten(cli, home, how):
    log = written(home / "inbox/default/log.csv", LOG)
    cli("import", "clicks")
    cli("forget", *how, "--yes")
    assert "No new file" in cli("import", "clicks").stdout
    assert not [*home.rglob("*.parquet"), *home.rglob("set-aside-*")]
    cli("import", "clicks", log)
    assert stored_clicks(home) == 202


def test_a_forgotten_period_comes_back_with_its_file(local, never):
    files = {name: rows for name, rows in (news_files(0) | click_logs(0)).items() if name.endswith("0")}
    local.take(files).forget(targets.Before(date(2024, 5, 3))).take(files)
    local.assert_same_as(never.take(files))


def test_other_options_replace_a_file(local, never):
    files = {name: rows for name, rows in news_files(0).items() if name in ("queries-0", "queries-1", "documents-0")}
    naive = [row | {"observed_at": row["observed_at"].replace(tzinfo=None)} for row in files["queries-1"]]
    path = save(local.files, "naive", naive)
    import_queries(local.stream, [path], ReadOptions(timezone="Pacific/Kiritimati"))
    local.take({name: rows for name, rows in files.items() if name != "queries-1"})
    assert import_queries(local.stream, [path], ReadOptions()).replaced == 1
    local.detect().assert_same_as(never.take(files))


def test_forgetting_a_catalogue_brings_back_the_earlier_titles(local):
    local.take({"clicks-0": click_logs(0)["clicks-0"]})
    for title in ("Orla", "Zebedee"):
        import_pages(local.stream, [written(local.files / title, f"page,title\nhttps://a.example/volc,{title}\n")])
    assert "Zebedee" in repr(local.exports())
    local.forget("Zebedee")
    assert "Orla" in repr(local.exports())
    assert not local.holds("Zebedee")


def test_every_table_says_whose_its_rows_are():
    """Or `forget --everything` would pass it over."""
    unowned = {name for name, table in metadata.tables.items() if "stream" not in table.c and "event_id" not in table.c}
    assert unowned == {"facts", "rate_limits"}


def test_searches_go_with_their_queries_and_feeds_stay(local):
    local.take(
        {
            "queries-0": [{"observed_at": at(1), "query": "Zebedee"}],
            "queries-1": [{"observed_at": at(1), "query": "Dam"}],
        }
    )
    with local.stream.database.write() as connection:
        for query, urls in (("Zebedee", ["zebedee", "both", "fed"]), ("Dam", ["both"])):
            found = pa.Table.from_pylist(
                [{"url": url, "title": url, "published_at": at(0)} for url in urls], inputs.DOCUMENTS
            )
            inputs.add_hits(connection, "s", "engine", at(3), found.append_column("query", [[query] * len(urls)]))
            search = {"stream": "s", "slot": at(3), "source": "engine", "query": query.lower(), "searched_at": at(3)}
            records.add_searches(connection, [search | {"status": "ok", "capped": False}])
            inputs.add_documents(connection, "s", found.slice(2), collected_for=at(3))
    local.forget("queries-0")
    with local.stream.database.read() as connection:
        assert sorted(connection.scalars(sa.select(documents.c.url))) == ["both", "fed"]
        assert connection.scalars(sa.select(hits.c.query)).all() == ["Dam"]
    assert not local.holds("ebedee")


def test_rising_queries_follow_the_clicks(home):
    local = Home(home, sources=[{"type": "rising-clicks"}])
    usual = [{"user": f"u{n}", "query": "lamp", "time": at(n / 4), "page": "a"} for n in range(80)]
    rare = [{"user": user, "query": "zebedee", "time": at(13), "page": "a"} for user in ("ann", "bob", "cy")]
    local.take(
        {"clicks-0": usual + rare, "clicks-1": [row | {"query": "dam", "user": f"x{n}"} for n, row in enumerate(rare)]}
    )
    backfill(local.stream)
    assert local.holds("zebedee")
    local.forget(targets.User.named(local.stream, "ann", everywhere=True))
    with local.stream.database.read() as connection:
        assert connection.execute(sa.select(queries.c.query, queries.c.slot)).all() == [("dam", slot_of(at(13)))]


def test_text_leaves_free_pages_and_the_log(local):
    """Many builds of SQLite do not overwrite what they delete, and an open reader keeps the log from being removed."""
    engine = local.stream.database.engine
    engine.dispose()
    sa.event.listen(engine, "connect", lambda connection, _: connection.execute("PRAGMA secure_delete = OFF"))
    reader = sqlite3.connect(local.stream.home / "eventdetect.sqlite")
    reader.execute("SELECT * FROM facts").fetchall()
    posts = [{"url": f"a.example/{n}", "title": "zebedee " * 20, "published_at": at(n)} for n in range(500)]
    local.take({"documents-0": posts}).forget("documents-0")
    assert not local.holds("zebedee")
    reader.close()


def test_a_failure_changes_nothing_and_a_crash_only_delays_the_clearing(ours, monkeypatch):
    def fail(*_):
        raise KeyboardInterrupt

    ours.take({"clicks-0": click_logs(0)["clicks-0"]})
    before = ours.contents()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(monthly, "refresh", fail)
        ours.forget("clicks-0")
    assert ours.contents() == before
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(traces, "clear", fail)
        ours.forget("clicks-0")
    assert ours.exports() == [[], []]
    retention.apply(ours.stream)
    assert not ours.holds("volcano")
