import pytest
import sqlalchemy as sa

from eventdetect.collection.importing import Imported, import_documents, import_queries
from eventdetect.files import limits, opening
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
    before = stored(queries), stored(changes)
    assert import_queries(stream, [saved(QUERIES, "copy.csv")]) == Imported(0, 1, 0, 0)
    assert import_queries(stream, [saved(QUERIES.replace(",", ";"))]) == Imported(1, 0, 2, 0)
    assert (stored(queries), stored(changes)) == before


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
    assert "count twice" in cli("import", "queries", path, *columns, fails=True).stderr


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


def test_a_trending_export_in_another_language_is_named(cli, saved):
    text = (
        "Tendências,Volume de pesquisa,Iniciado,Finalizado,Detalhamento,Link\n"
        "barragem,2\u00a0mil+,12 de julho de 2024 às 03:00:00 UTC-3,,barragem,./explore?q=barragem&geo=BR"
    )
    assert "not in English" in cli("import", "queries", saved(text), fails=True).stderr
