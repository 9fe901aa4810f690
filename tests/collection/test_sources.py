"""What each source sends, and what it makes of the answer."""

import json
import random
from datetime import UTC, datetime

import pytest

from eventdetect.clicks.import_clicks import import_clicks
from eventdetect.collection import polling, recording
from eventdetect.collection.asking import Asker, clock_from
from eventdetect.collection.check_sources import check_sources
from eventdetect.operations.backfill_plan import plan
from eventdetect.sources import Document, Found, LiveSource, Query, configured
from tests.collection.helpers import DAY, HOUR, MINUTE, SLOT, dump, finish, poll, rows, search
from tests.collection.server import STORIES, WEB_PAGE, articles, feed, gdelt, reply, rss, trends


def test_a_slot_pools_its_polls_of_trends(stream_of, server):
    stream = stream_of("google-trends")
    for minutes, listed in ((30, {"a": "200+", "b": "10,000+"}), (20, {"a": "20K+", "c": "many"})):
        item = "<item><title>{}</title><ht:approx_traffic>{}</ht:approx_traffic></item>"
        server.next("/trends", reply(200, rss("".join(item.format(*trend) for trend in listed.items()))))
        poll(stream, server, SLOT - minutes * MINUTE)
    pooled = [(row.query, row.rank, row.volume) for row in rows(stream, "queries")]
    assert pooled == [("a", 1, 20_000), ("b", 1, 10_000), ("c", 2, None)]


def test_one_article_by_three_routes_is_one_document(stream_of, server):
    stream = stream_of("google-trends", "feed", "gdelt")
    poll(stream, server)
    finish(stream)
    documents = rows(stream, "documents")
    assert len(documents) == 36 and all(row.dated for row in documents)


def test_a_feed_is_asked_only_for_changes(stream_of, server):
    changed = "Tue, 05 Mar 2024 01:00:00 GMT"
    server.next("/feed", reply(200, rss(""), ETag='"v1"', Last_Modified=changed), reply(304), reply(304), WEB_PAGE)
    stream = stream_of("feed")
    assert [poll(stream, server).answered for _ in range(5)] == [1, 1, 1, 0, 1]
    sent = [(request.headers["If-None-Match"], request.headers["If-Modified-Since"]) for request in server.requests]
    assert sent == [(None, None), *[('"v1"', changed)] * 3, (None, None)]


def test_feed_text_is_plain_and_only_web_links_are_kept(stream_of, server):
    atom = """<feed xmlns="http://www.w3.org/2005/Atom">
      <entry><title type="html">AT&amp;amp;T &lt;b&gt;w&lt;/b&gt;ins\u202e</title><link href="/one"/>
        <updated>2024-03-05T06:00:00+02:00</updated>
        <content type="html"><![CDATA[<p>One</p><p>1 < 2</p><script>alert(1)</script>]]></content></entry>
      <entry><title>Script</title><link href="javascript:alert(1)"/></entry>
      <entry><title>No link</title></entry></feed>"""
    server.always("/feed", reply(200, atom))
    stream = stream_of("feed")
    poll(stream, server)
    assert [(row.url, row.title, row.snippet, row.published_at) for row in rows(stream, "documents")] == [
        (f"{server.url}/one", "AT&T wins", "One 1 < 2", SLOT - 2 * HOUR)
    ]


def test_a_feed_that_is_a_little_broken_loses_nothing(stream_of, server):
    first = "<title>Q&A &amp; caf&eacute;\x0b</title><link>https://a.example/?a=1&b=2</link><x:y>undeclared</x:y>"
    second = "<title><![CDATA[R&D]]></title><guid>https://a.example/2</guid><description>One<br></description>"
    third = "<title>Three</title><link>https://a.example/3</link>"
    server.always(
        "/feed",
        reply(200, '\n<?xml version="1.0"?>' + rss("".join(map("<item>{}</item>".format, (first, second, third))))),
    )
    stream = stream_of("feed")
    poll(stream, server)
    assert {(row.url[17:], row.title) for row in rows(stream, "documents")} == {
        ("/?a=1&b=2", "Q&A & café"),
        ("/2", "R&D"),
        ("/3", "Three"),
    }


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (rss("<item><title>Cut sho")[:-16], "stops before its end"),
        (rss("<item/>" * 10_001), "more than 10,000 entries"),
        (rss("<a>" * 1_000_000), "more than 1,000,000 tags"),
        (rss(f"<item><title>No link</title><author>{'a.' * 500_000}</author></item>"), "no document with both"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_feed_of_no_use_is_refused(stream_of, server, body, message):
    server.always("/feed", reply(200, body))
    assert message in poll(stream_of("feed"), server).errors[0]


@pytest.mark.parametrize("kind", ["feed", "google-trends"])
def test_a_web_page_is_not_a_feed(stream_of, server, kind):
    server.always("/feed", WEB_PAGE)
    server.always("/trends", WEB_PAGE)
    assert poll(stream_of(kind), server).errors == (f"{kind}: sent a web page in place of a feed",)


@pytest.mark.parametrize(
    ("query", "sent"),
    [
        ("Orsk Ferry", "orsk ferry"),
        ("AC Milan vs Inter", '"ac milan" inter'),
        ('domain:x.com -"war" (or)', '"domain x com war or"'),
        ("St Patrick's day", '"st patrick day"'),
    ],
)
def test_gdelt_is_sent_words_and_no_operators(stream_of, server, query, sent):
    search(stream_of, server.source("gdelt"), query)
    assert server.requests[0].params["query"] == f"{sent} sourcelang:english"
    assert server.requests[0].headers["User-Agent"].startswith("eventdetect/")


def test_google_news_day_only_times_give_no_knowledge_of_the_future(stream_of, server):
    midnights = [datetime(2024, 3, day, 8, tzinfo=UTC) for day in (3, 4)]  # In California.
    server.always("/news", reply(200, feed((f"https://a.example/{at.day}", "T", at) for at in midnights)))
    stream, _ = search(stream_of, server.source("google-news"), "-orsk site:x")
    assert [row.url for row in rows(stream, "documents")] == ["https://a.example/3"]
    assert server.requests[0].params["q"] == "orsk site x after:2024-03-01 before:2024-03-06"


def test_google_news_names_the_publisher_apart_from_the_title(stream_of, server):
    entry = f"""<item><title>Ferry aground - The Herald</title><link>https://news.example/rss/articles/CBM?oc=5</link>
      <pubDate>{SLOT - HOUR:%a, %d %b %Y %H:%M:%S} GMT</pubDate><description>&lt;a&gt;Ferry&lt;/a&gt;</description>
      <source url="https://www.herald.example">The Herald</source></item>"""
    server.always("/news", reply(200, rss(entry)))
    stream, _ = search(stream_of, server.source("google-news"))
    assert [(row.title, row.outlet, row.snippet) for row in rows(stream, "documents")] == [
        ("Ferry aground", "herald.example", "")
    ]


def test_a_search_that_is_read_in_part_is_kept_shown_and_tried_again(stream_of, server):
    server.next("/news", reply(200, feed([("https://a.example/", "T", SLOT - HOUR), ("", "No link", SLOT - HOUR)])))
    server.now = SLOT
    stream, record = search(stream_of, server.source("google-news"))
    assert (record.status, record.items, rows(stream, "slots")[0].status) == ("partial", 1, "partial")
    assert finish(stream).status == "complete"


def opensearch_reply(*sources, **changes):
    hits = [{"_source": source, "sort": [int((SLOT - HOUR).timestamp() * 1000)]} for source in sources]
    return reply(200, json.dumps({"hits": {"hits": hits}, "_shards": {"total": 1, "failed": 0}} | changes))


def test_opensearch_uses_the_operators_fields(stream_of, server):
    server.always("/opensearch", opensearch_reply({"link": "https://a.example/", "meta": {"head": ["T"]}, "a.b": "S"}))
    fields = {"url_field": "link", "title_field": "meta.head", "snippet_field": "a.b", "time_field": "at"}
    stream, _ = search(stream_of, server.source("opensearch", **fields), "ac/dc")
    (request,) = server.requests
    match = request.json["query"]["bool"]
    assert request.path == "/opensearch/news/_search" and match["filter"]["range"]["at"]["lt"] == SLOT.isoformat()
    assert [match["must"]["multi_match"][key] for key in ("query", "fields")] == ["ac/dc", ["meta.head", "a.b"]]
    assert [(row.title, row.snippet, row.published_at) for row in rows(stream, "documents")] == [
        ("T", "S", SLOT - HOUR)
    ]


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        (opensearch_reply(timed_out=True), "only in part"),
        (opensearch_reply(_shards={"total": 2, "failed": 1}), "only in part"),
        (opensearch_reply(_shards={"total": 0}), "no index matches news"),
        (reply(404, '{"error": {"root_cause": [{"reason": "no such index"}]}}'), "HTTP 404: no such index"),
        (opensearch_reply({"headline": "T"}), "set url_field and title_field"),
    ],
)
def test_opensearch_faults_are_named(stream_of, server, sent, message):
    server.always("/opensearch", sent)
    record = search(stream_of, server.source("opensearch"))[1]
    assert record.status == "failed" and message in record.message


def test_a_misspelt_opensearch_field_is_found_by_the_check(stream_of, server):
    server.always("/opensearch", opensearch_reply())
    (check,) = check_sources(stream_of(server.source("opensearch", title_field="titel")), "weather")
    assert (check.works, check.result) == (False, "no document in news has the field titel")


def test_wikipedias_day_goes_to_the_next_morning(stream_of, server):
    server.trending = ["Dune:_Part_Two", "Oppenheimer_(film)", "User_talk:Someone", "3:10_to_Yuma"]
    stream = stream_of(server.source("wikipedia", contact="desk@a.example"))
    statuses = {finish(stream, SLOT + n * 3 * HOUR).status for n in range(-2, 6)}
    assert [request.path for request in server.requests] == ["/wikipedia/en.wikipedia/all-access/2024/03/04"]
    listed = [(row.slot, row.query) for row in rows(stream, "queries")]
    assert listed == [(SLOT, "3:10 to yuma"), (SLOT, "Dune: part two"), (SLOT, "Oppenheimer")]
    assert statuses == {"complete"} and server.requests[0].headers["User-Agent"].endswith(" (desk@a.example)")


def test_a_day_that_wikipedia_has_not_loaded_is_fetched_later(stream_of, server):
    server.next("/wikipedia", reply(404))
    stream = stream_of("wikipedia", "gdelt")
    late = finish(stream)
    assert (late.status, late.reason) == ("missing", "wikipedia: has not published 2024-03-04 yet")
    finish(stream, SLOT + 3 * HOUR)
    assert [row.status for row in rows(stream, "slots")] == ["complete", "complete"]
    assert len(rows(stream, "hits", slot=SLOT)) == 48


@pytest.fixture
def click_log(tmp_path):
    """Steady searches, then one that rises, a rare one, one from an obsessed user, and one in the next slot."""
    clicks = [(f"u{n}", "weather", SLOT - hours * HOUR) for hours in range(-2, 50) for n in range(8)]
    clicks += [(f"u{n}", "Orsk Ferry", SLOT - HOUR) for n in range(9)]
    clicks += [(f"u{n}", "jane roe divorce", SLOT - HOUR) for n in range(2)]
    clicks += [("u1", "my own name", SLOT - n * MINUTE) for n in range(1, 99)]
    clicks += [(f"u{n}", "tilda marrow", SLOT) for n in range(9)]
    path = tmp_path / "clicks.csv"
    path.write_text("user,query,time,page\n" + "".join(f"{user},{query},{at},/\n" for user, query, at in clicks))
    return path


@pytest.mark.parametrize("asked", [False, True])
def test_rising_clicks_stay_private(stream_of, server, click_log, asked):
    stream = stream_of({"type": "rising-clicks", "min_rise": 1.5}, server.source("gdelt", private_queries=asked))
    import_clicks(stream, [click_log])
    assert finish(stream).status == "complete"
    assert [(row.query, row.volume) for row in rows(stream, "queries")] == [("orsk ferry", 9)]
    assert len(server.requests) == asked
    assert "jane roe" not in dump(stream) and "my own name" not in dump(stream)


def test_rising_clicks_wait_for_the_log_to_pass_the_slot(stream_of, click_log):
    stream = stream_of({"type": "rising-clicks"})
    assert finish(stream).reason == "rising-clicks: no clicks have been imported for this slot"
    import_clicks(stream, [click_log])
    assert finish(stream, SLOT + 3 * HOUR).reason.endswith("stop before the end of this slot")
    assert rows(stream, "slots", slot=SLOT)[0].status == "complete"
    assert plan(stream).first_slot == (SLOT - 2 * DAY).isoformat()


class Board(LiveSource, frozen=True):
    """A source from a user's own package."""

    board: str

    def poll(self, context):
        lines = context.client.request(self.board).text.splitlines()
        story = Document("https://a.example/\0", "Half a pair \ud83d", query=lines[0])
        return Found([Query(line, rank) for rank, line in enumerate(lines, 1)], [story])


def test_a_user_can_add_a_source_and_its_crash_stops_nothing(either_database, stream_of, server):
    server.next("/top", reply(200, f"one\0\n\n{'x' * 301}\ntwo"), reply(200, ""))
    stream = stream_of({"type": f"{__name__}:Board", "url": server.url, "board": "top", "interval_seconds": 0}, "feed")
    poll(stream, server)
    assert [(row.source, row.query) for row in rows(stream, "queries")] == [("board", "one"), ("board", "two")]
    assert len(rows(stream, "hits", query="one")) == 1
    crashed = poll(stream, server)
    assert crashed.errors == ("board: crashed with IndexError: list index out of range",) and crashed.answered == 1


FOUND = articles("orsk ferry", SLOT)[:2]
SAMPLES = {
    "google-trends": trends(STORIES, SLOT)[:-16].rpartition("<item>")[0] + "</channel></rss>",
    "feed": feed(FOUND),
    "google-news": feed(FOUND),
    "gdelt": gdelt(FOUND),
    "wikipedia": json.dumps({"items": [{"articles": [{"article": "A_b", "views": 5, "rank": 1}]}]}),
    "opensearch": json.dumps({"hits": {"hits": [{"_source": {"url": FOUND[0][0], "title": "T"}, "sort": [17e11]}]}}),
}
LITTER = [b"\0", b"\xff", b"<", b"&", b"&#0;", b"&#xD800;", b"\\", b"\\ud83d", b'"', b"9" * 30, b"[", b"-", b"null"]


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_damaged_reply_never_crashes_a_source(stream_of, server, kind):
    stream, chance = stream_of(kind), random.Random(kind)
    (source,) = configured(stream.settings)
    asker = Asker(stream, source, lambda _: None, clock_from(SLOT))
    for _ in range(5 if kind == "google-news" else 20):  # It has the reader of feeds, which is slow to start.
        body = bytearray(SAMPLES[kind].encode())
        start = chance.randrange(len(body))
        body[start : start + chance.choice([0, 0, 1, 5, 999])] = chance.choice(LITTER)
        server.always("/" + source.url.rpartition("/")[2], reply(200, bytes(body)))
        if source.gives == "searches":
            answer = recording.search(asker, SLOT, "orsk ferry")
        else:
            answer = recording.pull(asker, SLOT) if kind == "wikipedia" else polling.ask(asker)
            polling.store_pending(stream)
        assert "crashed" not in (answer.message or ""), body
