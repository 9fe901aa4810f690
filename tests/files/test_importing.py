from datetime import UTC, datetime
from pathlib import Path

import pytest
import sqlalchemy as sa

from eventdetect.collection.importing import Imported, import_documents, import_queries
from eventdetect.files import limits, opening
from eventdetect.store.tables.catalogue import catalogue
from eventdetect.store.tables.inputs import changes, documents, queries
from eventdetect.workspace import Workspace

QUERIES = "time,query,rank\n2024-03-01 01:00,dam,1\n2024-03-01 04:00,dam,2\n"
TRENDING = (
    '"Trends","Search volume","Started","Ended","Trend breakdown","Explore link"\n'
    '"dam","20K+","May 21, 2024 at 5:50:00\u202fPM UTC+3","May 21, 2024 at 10:00:00\u202fPM UTC+3",'
    '"dam,dam death toll","./explore?q=dam&geo=US"\n'
    '"derby","1M+","May 21, 2024 at 8:00:00\u202fPM UTC+3",,"derby","./explore?q=derby&geo=US"'
)


@pytest.fixture
def saved(tmp_path):
    def saved(text, name="file.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return saved


def stored(*columns):
    with Workspace().database.read() as connection:
        return sorted(map(tuple, connection.execute(sa.select(*columns))))


def test_importing_twice_changes_nothing(stream, saved):
    assert import_queries(stream, [saved(QUERIES)]) == Imported(files=1, known_files=0, rows=2, stored=2)
    values = [column for column in queries.c if column.name != "origin"]
    before = stored(*values), stored(changes)
    assert import_queries(stream, [saved(QUERIES, "copy.csv")]) == Imported(0, 1, 0, 0)
    assert import_queries(stream, [saved(QUERIES.replace(",", ";"))]) == Imported(1, 0, 2, 0)
    assert (stored(*values), stored(changes)) == before


def test_documents_need_only_an_address_a_time_and_some_words(stream, saved):
    text = f"Link,Headline,Date,Body\nhttps://www.a.example/1,Dam,2024-03-01,\nb.example/2,,2024-03-01,{'ab ' * 999}\n"
    reported = []
    import_documents(stream, [saved(text)], progress=lambda *report: reported.append(report))
    assert stored(documents.c.outlet, documents.c.title, sa.func.length(documents.c.snippet)) == [
        ("a.example", "Dam", 0),
        ("b.example", "ab " * 40, limits.SNIPPET_CHARACTERS),
    ]
    assert reported[-1] == ("file.csv", 1, 1)


def test_a_bad_file_stores_nothing(either_database, cli, saved, monkeypatch):
    monkeypatch.setattr(opening, "BLOCK", 20)
    monkeypatch.setattr(limits, "CELL_LINES", 1)
    bad = saved(QUERIES + "2024-03-02,flood,1\n" * 5 + "soon,flood,1\n", "bad.csv")
    failed = cli("import", "queries", saved(QUERIES), bad, fails=True)
    assert failed.stderr.startswith(f"eventdetect: {bad}, row 9: observed_at 'soon' is not a time")
    assert stored(queries) == stored(changes) == []
    assert "Imported 1 file: 2 rows" in cli("import", "queries", saved(QUERIES)).stdout


def test_options_name_columns_and_the_time_zone(cli, saved):
    path = saved("wann,was,query\n2024-03-01 01:00,dam,SELECT\n")
    columns = ["--column", "observed_at=wann", "--column", "query=was"]
    cli("import", "queries", path, *columns, "--timezone", "Asia/Tokyo")
    assert [(str(time), query) for time, query in stored(queries.c.observed_at, queries.c.query)] == [
        ("2024-02-29 16:00:00+00:00", "dam")
    ]
    again = cli("import", "queries", path, *columns).stdout
    assert "Columns: observed_at=wann, query=was." in again
    assert "Replaced the earlier import" in again
    assert [str(time) for (time,) in stored(queries.c.observed_at)] == ["2024-03-01 01:00:00+00:00"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--column", "qeury=a"], "--column takes observed_at, query, rank, volume, not 'qeury'"),
        (["--column", "query"], "--column takes our name and the file's"),
        (["--column", "rank=place"], "no column named 'place'"),
        (["--timezone", "Mars"], "--timezone 'Mars' is not a name"),
        (["--encoding", "zip"], "--encoding 'zip' is not a name"),
        (["absent.csv"], "absent.csv: No such file"),
        (["."], "is a folder"),
    ],
)
def test_a_wrong_argument_is_named(cli, saved, arguments, message):
    assert message in cli("import", "queries", saved(QUERIES), *arguments, fails=True).stderr


def test_a_slot_holds_only_so_many_queries(cli, saved, monkeypatch):
    monkeypatch.setattr(limits, "QUERIES_IN_A_SLOT", 1)
    cli("import", "queries", saved(QUERIES))
    failed = cli("import", "queries", saved("time,query\n2024-03-01 03:00,flood\n"), fails=True)
    assert "the slot 2024-03-01 06:00 would have more than 1 queries" in failed.stderr


def test_a_trends_volume_is_not_known_before_its_end(cli, saved):
    cli("import", "queries", saved(TRENDING))
    found = stored(queries.c.query, queries.c.observed_at, queries.c.volume)
    assert [(query, f"{time:%H:%M}", volume) for query, time, volume in found] == [
        ("dam", "14:50", None),
        ("dam", "15:00", None),
        ("dam", "18:00", 20_000),
        ("derby", "17:00", None),
        ("derby", "18:00", 1_000_000),
    ]
    assert "0 rows" in cli("import", "queries", saved(TRENDING.splitlines()[0])).stdout


@pytest.mark.parametrize(
    ("volume", "started", "searches"),
    [
        ("2\u00a0mil+", "6 de maio de 2024 às 18:50:00 UTC-3", 2_000),
        ("1 mi+", "6 de maio de 2024 às 18:50:00 UTC-3", 1_000_000),
        ("20.000+", "6. Mai 2024 um 23:50:00 UTC+2", 20_000),
        ("50 B+", "7 Mayıs 2024 00:50:00 UTC+3", 50_000),
        ("2 k+", "6 de mayo de 2024, 3:50:00\u202fp.m. UTC-6", 2_000),
        ("10万+", "2024年5月7日 6:50:00 UTC+9", 100_000),
        ("5천+", "2024년 5월 6일 오후 9시 50분 0초 UTC", 5_000),
    ],
)
def test_a_trending_export_may_be_in_any_language(cli, saved, volume, started, searches):
    text = f'a,b,c,d,e,f\ndam,{volume},"{started}",,dam,./explore?q=dam&geo=BR'
    cli("import", "queries", saved(text))
    assert stored(queries.c.observed_at, queries.c.volume) == [(datetime(2024, 5, 6, 21, 50, tzinfo=UTC), searches)]


@pytest.mark.parametrize("cells", ["2 zillion+,6 mai 2024 à 18:50:00 UTC+2", "200+,6 Brumaire 2024 18:50:00 UTC+2"])
def test_what_no_language_writes_is_refused(cli, saved, cells):
    failed = cli("import", "queries", saved(f"a,b,c,d,e,f\ndam,{cells},,dam,./explore?q=dam"), fails=True)
    assert "row 2" in failed.stderr
    assert "hl=en-US" in failed.stderr


@pytest.mark.parametrize(
    "text",
    [
        "AnonID,Query,QueryTime,ItemRank,ClickURL\n1,my illness,2024-03-01,,\n",
        "time,query,Session ID\n2024-03-01,my illness,1\n",
        "date,query,clicks,impressions,position\n2024-03-01,my illness,0,1,4.2\n",
        "Date,Search term,Event count\n20240301,my illness,1\n",
        '192.0.2.1 - - [06/May/2024:07:00:10 +0000] "GET /s?q=my+illness HTTP/1.1" 200 512\n',
        "who,time,query\n" + "".join(f"{n},2024-03-01 10:00:{n:02},my illness\n" for n in range(30)),
    ],
)
def test_a_sites_own_log_is_not_taken_for_popular_queries(cli, saved, text):
    failed = cli("import", "queries", saved(text), fails=True)
    assert "import clicks" in failed.stderr
    assert "illness" not in failed.stderr
    assert stored(queries) == []


def test_a_saved_newsapi_reply_gives_its_articles(cli):
    assert "Skipped 1 row" in cli("import", "documents", Path(__file__).parent / "cases/newsapi.json").stdout
    assert stored(documents.c.outlet) == [("Gazette",), ("Valley Herald",)]


def test_a_later_catalogue_renames_pages_and_only_web_addresses_are_kept(either_database, cli, saved):
    first = "SKU,Product name,Link\n007,Kit,\n007,Kite,https://shop.example/7\n8,String,javascript:alert(1)\n9,,\n"
    printed = cli("import", "pages", saved(first)).stdout
    assert "Skipped 1 row" in printed
    assert "Imported 1 file: 2 pages" in printed
    cli("import", "pages", saved("page,title\n8,Twine\n"))
    assert stored(catalogue.c.page, catalogue.c.edition, catalogue.c.title, catalogue.c.url) == [
        ("007", 1, "Kite", "https://shop.example/7"),
        ("8", 1, "String", None),
        ("8", 2, "Twine", None),
    ]
    assert "2 of 3 rows have no" in cli("import", "pages", saved("page,title\n1,\n2,\n3,a\n"), fails=True).stderr
