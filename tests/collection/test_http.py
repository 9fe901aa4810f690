"""The limits that every request keeps to, whatever the server does."""

import gzip
import subprocess
import sys
import time
import tracemalloc
from base64 import b64encode
from email.utils import formatdate
from itertools import pairwise

import pytest

from tests.collection.helpers import SLOT, dump, poll, rows, search
from tests.collection.server import Server, drip, feed, hang_up, reply, rss, stall


@pytest.mark.parametrize(
    "behaviour",
    [
        stall,
        drip(b"HTTP/1.1 200 OK\r\nX-Slow: "),
        drip(b"HTTP/1.1 200 OK\r\n\r\n"),
        drip(b"HTTP/1.1 302 Found\r\nLocation: /feed\r\n\r\n"),
    ],
    ids=["silence", "headers", "body", "body of a redirect"],
)
def test_a_slow_server_is_cut_off_at_the_deadline_and_others_carry_on(stream_of, server, behaviour):
    server.always("/feed", behaviour)
    polled = poll(stream_of(server.source("feed", timeout_seconds=0.2), "google-trends"), server)
    assert polled.errors == ("feed: no complete reply in 0.2 s",)
    assert (polled.queries, len(server.asked("/feed"))) == (4, 1)


@pytest.mark.parametrize("packed", [False, True])
def test_the_size_cap_holds_after_decompression(stream_of, server, packed):
    bomb = reply(200, gzip.compress(bytes(60_000_000), 1), Content_Encoding="gzip")
    server.always("/feed", bomb if packed else reply(200, bytes(3_000_000)))
    stream = stream_of(server.source("feed", max_megabytes=1))
    poll(stream_of("google-trends"), server)  # So that imports are not counted.
    tracemalloc.start()
    try:
        assert poll(stream, server).errors == ("feed: the reply is larger than 1 MB",)
        assert tracemalloc.get_traced_memory()[1] < 20e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("trouble", [reply(429), reply(503), hang_up, reply(200, "<rss>", Content_Length=500)])
def test_passing_trouble_is_retried(stream_of, server, trouble):
    server.next("/feed", trouble, trouble)
    assert poll(stream_of("feed"), server).documents == 36


@pytest.mark.parametrize(("status", "requests"), [(500, 3), (429, 3), (401, 1), (410, 1), (304, 1)])
def test_retries_are_bounded_and_only_for_what_may_pass(stream_of, server, status, requests):
    server.always("/feed", reply(status))
    assert poll(stream_of("feed"), server).errors == (f"feed: HTTP {status}",)
    assert len(server.requests) == requests


def test_retry_after_is_waited_out(stream_of, server):
    server.next("/feed", reply(429, Retry_After="1"))
    assert poll(stream_of("feed"), server).answered == 1
    assert server.requests[1].at - server.requests[0].at >= 1


@pytest.mark.parametrize("when", ["3600", "9" * 30, "date"])
def test_a_long_retry_after_keeps_later_jobs_and_other_streams_away(stream_of, server, when):
    server.next(
        "/feed", reply(429, Retry_After=formatdate(time.time() + 3600, usegmt=True) if when == "date" else when)
    )
    for name in ("one", "other"):
        assert "rate limited" in poll(stream_of("feed", name=name), server).errors[0]
    assert len(server.requests) == 1


def test_an_unreadable_retry_after_is_ignored(stream_of, server):
    server.next("/feed", reply(503, Retry_After="soon"))
    assert poll(stream_of("feed"), server).answered == 1


TAKE_TURNS = """
import sys
from eventdetect.sources import Source, http
from eventdetect.store.rate_limits import RateLimits
from eventdetect.workspace import Workspace
client = http.Client(Source(url=sys.argv[1], interval_seconds=0.1), RateLimits(Workspace().database), None)
print(flush=True)
input()
for _ in range(4):
    client.request()
"""


def test_the_rate_limit_holds_across_processes(stream, server):
    command = [sys.executable, "-c", TAKE_TURNS, f"{server.url}/feed"]
    processes = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) for _ in range(2)]
    for process in processes:
        process.stdout.readline()
    started = time.time()
    for process in processes:
        process.stdin.write(b"\n")
        process.stdin.flush()
    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0, 0]
    # A request may be late for its turn, but the nth can never be early.
    assert [request.at - started >= n * 0.1 for n, request in enumerate(server.requests)] == [True] * 8


def test_retries_back_off(stream_of, server):
    server.always("/feed", reply(503))
    poll(stream_of(server.source("feed", interval_seconds=0.05)), server)
    first, second = (later.at - earlier.at for earlier, later in pairwise(server.requests))
    assert first >= 0.1 and second >= 0.2


def test_a_redirect_is_followed_on_the_same_host(stream_of, server):
    server.next("/feed", reply(301, Location="/feed/moved"))
    assert poll(stream_of("feed"), server).documents == 36
    assert server.requests[1].path == "/feed/moved"


def test_a_redirect_elsewhere_is_not(stream_of, server):
    with Server() as other:
        server.always("/feed", reply(302, Location=f"{other.url}/feed?token=hidden"))
        (error,) = poll(stream_of("feed"), server).errors
    assert not other.requests
    assert f"redirected to {other.url}, which is not configured" in error and "hidden" not in error


def test_redirects_end(stream_of, server):
    server.always("/feed", reply(302, Location="/feed"))
    assert poll(stream_of("feed"), server).errors == ("feed: redirected more than 3 times",)


def test_links_in_a_reply_are_never_requested(stream_of, server):
    doctype = f'<!DOCTYPE rss SYSTEM "{server.url}/dtd">'
    server.always("/feed", reply(200, doctype + feed([(f"{server.url}/article", "A title", SLOT)])))
    assert poll(stream_of("feed"), server).documents == 1
    assert [request.path for request in server.requests] == ["/feed"]


@pytest.mark.parametrize("kind", ["feed", "google-trends"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_xml_entities_are_refused(stream_of, server, kind, encoding):
    item = "<item><title>&a;</title><link>https://a.example/</link></item>"
    xml = f'<?xml version="1.0" encoding="{encoding}"?><!DOCTYPE rss [<!ENTITY a "expanded">]>{rss(item)}'
    for path in ("/feed", "/trends"):
        server.always(path, reply(200, xml.encode(encoding)))
    assert poll(stream_of(kind), server).errors == (f"{kind}: the feed declares XML entities, which are refused",)


@pytest.mark.parametrize(
    ("secret", "header"),
    [
        ("reader:hunter2pw", f"Basic {b64encode(b'reader:hunter2pw').decode()}"),
        ("hunter2pw", "Bearer hunter2pw"),
        ("ApiKey hunter2pw\n", "ApiKey hunter2pw"),
    ],
)
def test_credentials_are_sent_and_never_stored(stream_of, server, monkeypatch, secret, header):
    monkeypatch.setenv("EVENTDETECT_CREDENTIALS_SEARCH", secret)
    server.always("/opensearch", reply(400, f'{{"error": "bad login {header} (hunter2pw)"}}'))
    stream, record = search(stream_of, server.source("opensearch", credentials="search"))
    assert server.requests[0].headers["Authorization"] == header
    assert "bad login" in record.message
    assert "hunter2pw" not in dump(stream) and header.split()[1] not in dump(stream)


def test_missing_credentials_are_named_and_nothing_is_sent(stream_of, server):
    (error,) = poll(stream_of(server.source("feed", credentials="paper")), server).errors
    assert "EVENTDETECT_CREDENTIALS_PAPER" in error and not server.requests


TOKEN = "t0kent0kent0kent0ken"


@pytest.mark.parametrize(
    "behaviour",
    [
        hang_up,
        reply(404),
        reply(200, f"no such key {TOKEN}"),
        reply(200, b"x", Content_Encoding="gzip"),
        reply(200, feed([(f"/story?key={TOKEN}&id=1", "A title", SLOT), ("other", "Another", SLOT)])),
    ],
)
def test_secrets_in_an_address_reach_no_message_or_row(stream_of, server, behaviour):
    url = f"{server.url.replace('//', '//reader:hunter2pw@')}/feed/{TOKEN}/rss?key={TOKEN}"
    server.always("/feed", behaviour)
    stream = stream_of({"type": "feed", "url": url, "interval_seconds": 0})
    seen = repr(poll(stream, server)) + dump(stream)
    assert server.requests[0].params == {"key": TOKEN} and "Authorization" in server.requests[0].headers
    assert rows(stream, "polls") and TOKEN not in seen and "hunter2pw" not in seen


def test_a_server_that_is_down_and_one_without_tls_are_told_apart(stream_of, server):
    with Server() as gone:
        pass
    plain = server.source("feed", name="plain", url=server.url.replace("http", "https"))
    errors = poll(stream_of(server.source("feed", url=gone.url), plain), server).errors
    assert errors[0] == "feed: could not connect" and errors[1].startswith("plain: TLS failed")
