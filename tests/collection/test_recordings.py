"""Replies that the real services gave, replayed."""

from datetime import UTC, datetime

import pytest

from tests.collection.helpers import DAY, finish, poll, rows, search
from tests.collection.server import reply


@pytest.fixture
def replay(shared, server):
    def serve(path, name, status=200):
        server.always(path, reply(status, (shared / "sources/recorded" / name).read_bytes()))

    return serve


@pytest.mark.parametrize("geo", ["GB", "BD"])
def test_google_trends(stream_of, server, replay, geo):
    replay("/trends", f"google-trends-rss/{geo}_2026-02-02.xml")
    stream = stream_of(server.source("google-trends", geo=geo))
    poll(stream, server)
    queries = sorted(rows(stream, "queries"), key=lambda row: row.rank)
    assert server.requests[0].params == {"geo": geo}
    assert len(queries) == 10 and len(rows(stream, "hits")) == 30
    assert [row.volume for row in queries] == sorted((row.volume for row in queries), reverse=True)


@pytest.mark.parametrize(
    ("name", "entries"), [("wordpress_rss2_2026-07-14.xml", 10), ("reddit_atom.xml", 25), ("rss1_iso8859.xml", 1)]
)
def test_feeds(stream_of, server, replay, name, entries):
    replay("/feed", f"rss-atom/{name}")
    stream = stream_of("feed")
    poll(stream, server)
    documents = rows(stream, "documents")
    assert len(documents) == entries and all(row.dated and row.snippet for row in documents)
    text = " ".join(row.title + row.snippet for row in documents)
    assert not [litter for litter in ("<p", "<a ", "&#", "&amp;", "\ufffd", "Ã") if litter in text]


@pytest.mark.parametrize(
    ("name", "first", "count"), [("en_2026-08-24", "Shelley Fabares", 3), ("fr_2026-10-26", "Alexia Putellas", 27)]
)
def test_wikipedia(stream_of, replay, name, first, count):
    replay("/wikipedia", f"wikimedia-top/{name}.abridged.json")
    stream = stream_of("wikipedia")
    finish(stream)
    assert (rows(stream, "queries", rank=1)[0].query, len(rows(stream, "queries"))) == (first, count)


def test_gdelt(stream_of, server, replay):
    replay("/gdelt", "gdelt-doc/artlist.json")
    stream, record = search(stream_of, server.source("gdelt"), "india", datetime(2026, 1, 24, tzinfo=UTC))
    assert (record.items, record.capped, record.message) == (51, True, None)  # One title comes twice.
    assert not [row.title for row in rows(stream, "documents") if " , " in row.title]


@pytest.mark.parametrize("status", [200, 429])
def test_gdelt_throttling(stream_of, server, replay, status):
    replay("/gdelt", "gdelt-doc/rate_limited.txt", status)
    assert (search(stream_of, server.source("gdelt"))[1].status, len(server.requests)) == ("failed", 2)


def test_google_news(stream_of, server, replay):
    replay("/news", "google-news-rss/search_bears_ears_2026-07-14.xml")
    slot = datetime(2026, 7, 14, 6, tzinfo=UTC)
    stream, record = search(stream_of, server.source("google-news"), "bears ears", slot)
    documents = rows(stream, "documents")
    assert record.capped and len(documents) > 20 and all(slot - 3 * DAY <= row.published_at < slot for row in documents)
    assert ("washingtonpost.com", "Trump again shrinks two national monuments in Utah") in {
        (row.outlet, row.title) for row in documents
    }


@pytest.mark.parametrize(
    ("name", "status", "outcome"),
    [
        ("search_hits", 200, ("ok", True, None)),
        ("search_empty", 200, ("ok", False, None)),
        ("error_404_no_index", 404, ("failed", False, "HTTP 404: no such index [missing]")),
    ],
)
def test_opensearch(stream_of, server, replay, name, status, outcome):
    replay("/opensearch", f"opensearch/{name}.json", status)
    _, record = search(stream_of, server.source("opensearch"), "india", datetime(2026, 1, 24, tzinfo=UTC))
    assert (record.status, bool(record.items), record.message) == outcome
