from datetime import UTC, datetime

import pyarrow as pa
import pytest
import sqlalchemy as sa

from eventdetect import urls
from eventdetect.collection import inputs
from eventdetect.store.tables.inputs import changes, documents, hits, queries


def at(hour, minute=0):
    return datetime(2024, 5, 1, hour, minute, tzinfo=UTC)


def article(**fields):
    row = {"url": "https://news.example/a", "title": "Dam bursts", "published_at": at(1)} | fields
    return pa.Table.from_pylist([row], inputs.DOCUMENTS)


def rows(connection, *columns):
    return [tuple(row) for row in connection.execute(sa.select(*columns))]


def test_a_slot_pools_its_polls(stream):
    polls = [
        {"observed_at": at(2), "query": "dam", "rank": 1},
        {"observed_at": at(0), "query": "dam", "rank": 4, "volume": 200},
        {"observed_at": at(3), "query": "dam"},
    ]
    with stream.database.write() as connection:
        added = [
            inputs.add_queries(connection, "s", "feed", pa.Table.from_pylist([poll], inputs.QUERIES))
            for poll in polls * 2
        ]
        assert added == [1, 1, 1, 0, 0, 0]
        assert sorted(rows(connection, queries.c.slot, queries.c.observed_at, queries.c.rank, queries.c.volume)) == [
            (at(3), at(0), 1, 200),
            (at(6), at(3), None, None),
        ]


def test_a_later_version_changes_no_earlier_slot(stream):
    with stream.database.write() as connection:
        inputs.add_documents(connection, "s", article(), collected_for=at(6))
        inputs.add_documents(connection, "s", article(snippet="fuller"), collected_for=at(6))
        inputs.add_documents(connection, "s", article(snippet="fullest of all"), collected_for=at(9))
        assert rows(connection, documents.c.slot, documents.c.snippet, documents.c.outlet) == [
            (at(6), "fuller", "news.example")
        ]
        assert set(rows(connection, changes.c.slot)) == {(at(6),)}


def test_a_large_batch_may_hold_new_and_stored_rows(stream):
    def add(numbers):
        some = pa.concat_tables([article()[:0], *(article(url=f"https://news.example/{n}") for n in numbers)])
        return inputs.add_documents(connection, "s", some)

    with stream.database.write() as connection:
        assert [add(range(250)), add(range(200, 700)), add(range(700)), add([])] == [250, 450, 0, 0]
        assert len(rows(connection, documents.c.id)) == 700
        assert inputs.add_queries(connection, "s", "feed", inputs.QUERIES.empty_table()) == 0


def test_an_undated_hit_counts_from_its_slot(stream):
    found = article(published_at=None).append_column("query", pa.array(["dam"]))
    with stream.database.write() as connection:
        assert [inputs.add_hits(connection, "s", "engine", at(6), found) for _ in range(2)] == [1, 0]
        assert rows(connection, documents.c.slot, documents.c.dated) == [(at(6), False)]
        assert rows(connection, hits.c.document_id) == rows(connection, documents.c.id)


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ("http://www.News.example/a/?id=1", True),
        ("https://news.example/a?utm_source=x&id=1&fbclid=y#top", True),
        ("https://news.example/a?id=2", False),
        ("https://news.example/a?id=1&ref=2", False),
        ("https://news.example/a?id=1&pk_id=2", False),
        ("https://news.example/A?id=1", False),
        ("https://news.example/a?id=1#!/other", False),
    ],
)
def test_one_article_has_one_id(other, same):
    one, two = urls.document_ids("s", pa.array(["https://news.example/a?id=1", other]))
    assert (one == two) == same
