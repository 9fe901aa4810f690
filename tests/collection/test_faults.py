"""Faults that users of similar tools have reported."""

import pytest

from eventdetect.collection import collect
from eventdetect.errors import EventDetectError
from eventdetect.operations.status import status
from tests.collection.helpers import DAY, HOUR, MINUTE, SLOT, finish, poll, rows, search
from tests.collection.server import WEB_PAGE, feed, gdelt, reply, rss, stall


def test_a_source_that_keeps_listing_nothing_is_unhealthy_and_not_quiet(stream_of, server):
    stream, server.trending = stream_of("google-trends"), []
    for n in range(6, 0, -1):
        poll(stream, server, SLOT - n * 10 * MINUTE)
    with pytest.raises(collect.SlotFailed, match="missing: google-trends: listed no queries"):
        finish(stream)
    state = status(stream, now=SLOT)
    assert [(source.state, source.failures) for source in state.sources] == [("failing", 6)]
    assert state.stale == ("every source of queries is failing",)


def test_an_address_that_disappears_is_named_and_other_sources_continue(stream_of, server):
    server.always("/trends", reply(404))
    stream = stream_of("google-trends", "feed", "wikipedia")
    polled = poll(stream, server)
    assert (polled.errors, polled.documents) == (("google-trends: HTTP 404",), 36)
    done = finish(stream)
    assert (done.status, done.reason) == ("partial", "google-trends: HTTP 404")


def test_throttling_of_every_second_request_is_ridden_out(stream_of, server):
    server.next("/gdelt", *[reply(429), None] * 4)
    stream = stream_of("google-trends", "gdelt")
    poll(stream, server)
    assert (finish(stream).status, len(server.asked("/gdelt"))) == ("complete", 8)


def test_throttling_that_outlasts_retries_keeps_successes_and_records_the_missed(stream_of, server):
    server.next("/news", *[reply(429), None] * 2)
    stream = stream_of("google-trends", server.source("google-news", retries=0))
    poll(stream, server)
    done = finish(stream)
    assert (done.status, done.reason) == ("partial", "google-news: missed 2 of 4 queries (HTTP 429)")
    assert [row.query for row in rows(stream, "searches", status="failed")] == ["orsk ferry", "velmora earthquake"]
    assert {row.query for row in rows(stream, "hits", source="google-news")} == {"tilda marrow", "velmora rescuers"}
    assert (finish(stream).status, len(server.asked("/news"))) == ("complete", 6)


def test_an_error_sentence_under_200_is_a_rejection_and_is_not_sent_again(stream_of, server):
    server.always("/gdelt", reply(200, "The specified phrase is too short.\n", Content_Type="text/html"))
    stream, record = search(stream_of, server.source("gdelt"))
    assert (record.status, record.message, record.items) == ("rejected", "The specified phrase is too short.", None)
    finish(stream)
    assert len(server.requests) == 1


def test_throttling_under_200_is_retried(stream_of, server):
    server.next("/gdelt", reply(200, "Please limit requests to one every 5 seconds or ask about a larger query."))
    assert search(stream_of, server.source("gdelt"))[1].items == 12


@pytest.mark.parametrize("sent", [reply(200, ""), WEB_PAGE, reply(200, '{"articles": [{"url"'), reply(200, "Oops.")])
def test_a_blank_or_broken_search_reply_is_not_zero_documents(stream_of, server, sent):
    server.always("/gdelt", sent)
    record = search(stream_of, server.source("gdelt"))[1]
    assert (record.status, record.items) == ("failed", None)


def test_an_invalid_escape_is_repaired_counted_and_kept(stream_of, server):
    body = gdelt([("https://a.example/1", "TITLE", SLOT - HOUR)]).replace("TITLE", r"a\qb \\ \"c\" \u00e9")
    server.always("/gdelt", reply(200, body))
    stream, record = search(stream_of, server.source("gdelt"))
    assert (record.status, record.message, record.body) == ("ok", "repaired 1 invalid escapes", body)
    assert [row.title for row in rows(stream, "documents")] == ['a\\qb \\ "c" é']


@pytest.mark.parametrize(("matches", "capped"), [(50, False), (51, True)])
def test_a_full_list_is_marked_as_capped_and_is_no_volume(stream_of, server, matches, capped):
    server.always("/gdelt", reply(200, gdelt([(f"https://a.example/{n}", "T", SLOT - HOUR) for n in range(matches)])))
    stream, record = search(stream_of, server.source("gdelt"))
    assert (record.items, record.capped, rows(stream, "queries")[0].volume) == (50, capped, None)


def test_window_bounds_keep_their_time_of_day(stream_of, server):
    search(stream_of, server.source("gdelt", window_hours=1))
    sent = server.requests[0].params
    assert (sent["startdatetime"], sent["enddatetime"]) == ("20240305050000", "20240305060000")


def test_results_are_filtered_and_sorted_here(stream_of, server):
    times = [SLOT - n * MINUTE for n in (*range(60, 0, -1), 0, -5)] + [SLOT - 30 * DAY, "no date"]
    server.always("/news", reply(200, feed((f"https://a.example/{n}", "T", at) for n, at in enumerate(times))))
    stream, record = search(stream_of, server.source("google-news"))
    assert {row.published_at for row in rows(stream, "documents")} == {SLOT - n * MINUTE for n in range(1, 51)}
    assert record.capped


def test_an_unsupported_period_is_refused_in_the_settings(home, server, stream_of):
    (home / "eventdetect.toml").write_text(server.settings("google-news", window_hours="6m"))
    with pytest.raises(EventDetectError, match=r"sources\[0\].window_hours: expected a whole number"):
        stream_of()


def test_each_headline_of_a_trend_keeps_its_own_address(stream_of, server):
    news = "<ht:news_item><ht:news_item_title>T{0}</ht:news_item_title>"
    news += "<ht:news_item_url>https://a.example/{0}</ht:news_item_url></ht:news_item>"
    server.always("/trends", reply(200, rss(f"<item><title>Q</title>{''.join(map(news.format, '123'))}</item>")))
    stream = stream_of("google-trends")
    poll(stream, server)
    documents = {row.id: (row.title, row.url) for row in rows(stream, "documents")}
    hits = {(hit.query, *documents[hit.document_id]) for hit in rows(stream, "hits")}
    assert hits == {("Q", f"T{n}", f"https://a.example/{n}") for n in "123"}


def test_a_stalled_feed_does_not_hold_up_other_feeds(stream_of, server):
    server.always("/stalled", stall)
    stalled = server.source("feed", name="stalled", url=f"{server.url}/stalled", timeout_seconds=0.2)
    polled = poll(stream_of(stalled, "feed"), server)
    assert (polled.answered, polled.missed, polled.documents) == (1, 1, 36)


def test_an_item_with_an_unreadable_date_is_kept_as_first_seen(stream_of, server):
    server.always("/feed", reply(200, feed([("https://a.example/", "T", "Mo, 25 Jun 2018 11:41:36")])))
    stream = stream_of("feed")
    poll(stream, server)
    poll(stream, server, SLOT + DAY)
    assert [(row.slot, row.published_at, row.dated) for row in rows(stream, "documents")] == [
        (SLOT, SLOT - 3 * HOUR, False)
    ]


def test_a_live_source_never_files_today_under_a_past_slot(stream_of, server):
    stream = stream_of("google-trends", "feed")
    poll(stream, server)
    asked = len(server.requests)
    assert finish(stream, SLOT - DAY, now=SLOT).status == "missing"
    assert len(server.requests) == asked
    assert {row.slot for table in ("queries", "documents", "hits") for row in rows(stream, table)} == {SLOT}
