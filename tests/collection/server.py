"""A loopback server that stands in for every source, and misbehaves on request. Its news is invented.

    with Server() as server:
        (home / "eventdetect.toml").write_text(server.settings("google-trends", "feed", "gdelt", "wikipedia"))
        server.next("/gdelt", reply(429), stall)   # The next two requests; later ones are answered properly.
        server.always("/feed", WEB_PAGE)           # Until `server.mend()`.
        server.now = datetime(...)                 # What the live sources take for the present.

The same `STORIES` are in the news at any date, so "wikipedia" with "gdelt" gives events for any past 06:00 slot.
"""

import json
import threading
import time
from collections import defaultdict, deque
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit
from xml.sax.saxutils import escape

STORIES = {
    "velmora earthquake": "Velmora earthquake: rescuers search collapsed buildings as death toll rises",
    "velmora rescuers": "Velmora earthquake: rescuers search collapsed buildings as death toll rises",
    "orsk ferry": "Orsk ferry runs aground in storm, passengers evacuated by coastguard",
    "tilda marrow": "Singer Tilda Marrow wins album prize at music awards ceremony",
}
ANGLES = ["officials say", "witnesses recall", "latest pictures", "what we know", "overnight update", "in full"]
PATHS = {
    "google-trends": "/trends",
    "feed": "/feed",
    "gdelt": "/gdelt",
    "wikipedia": "/wikipedia",
    "google-news": "/news",
    "opensearch": "/opensearch",
}


def articles(query, before):
    """(url, title, time) for each of the last twelve half hours. Any route gives the same ones."""
    headline = STORIES.get(query.strip('"').lower())
    latest = (int(before.timestamp()) - 1) // 1800
    return [
        (
            f"https://outlet{n % 5}.example/{headline.split()[1]}/{n}",
            f"{headline}: {ANGLES[n % len(ANGLES)]}, part {n % 97}",
            datetime.fromtimestamp(n * 1800, UTC),
        )
        for n in range(latest, latest - 12, -1)
        if headline
    ]


def rss(items):
    return f'<rss xmlns:ht="https://trends.google.com/trending/rss" version="2.0"><channel>{items}</channel></rss>'


def feed(documents):
    return rss(
        "".join(
            f"<item><title>{escape(title)}</title><link>{escape(url)}</link>"
            f"<pubDate>{format_datetime(at) if isinstance(at, datetime) else at}</pubDate></item>"
            for url, title, at in documents
        )
    )


def trends(queries, now):
    def headlines(query):
        return "".join(
            f"<ht:news_item><ht:news_item_title>{title}</ht:news_item_title>"
            f"<ht:news_item_url>{url}?utm_source=trends</ht:news_item_url></ht:news_item>"
            for url, title, _ in articles(query, now)[:3]
        )

    item = "<item><title>{}</title><ht:approx_traffic>{}K+</ht:approx_traffic>{}</item>"
    return rss("".join(item.format(escape(query), 200 - n, headlines(query)) for n, query in enumerate(queries)))


def gdelt(documents):
    listed = [{"url": url, "title": title, "seendate": f"{at:%Y%m%dT%H%M%SZ}"} for url, title, at in documents]
    return json.dumps({"articles": listed} if listed else {})


def reply(status=200, body="", **headers):
    """A way to answer. `Retry_After="1"` sends the header Retry-After."""

    def send(handler):
        content = body.encode() if isinstance(body, str) else body
        handler.send_response(status)
        for name, value in ({"Content_Length": len(content)} | headers).items():
            handler.send_header(name.replace("_", "-"), str(value))
        handler.end_headers()
        handler.wfile.write(content)

    return send


WEB_PAGE = reply(200, "<!DOCTYPE html><html><body><h1>Before you continue</h1></body></html>", Content_Type="text/html")


def stall(handler):
    """Accept, then send nothing."""
    handler.server.closing.wait()


def hang_up(handler):
    """Close the connection without a word."""


def drip(start):
    """Send `start`, then a byte every 20 ms for ever."""

    def send(handler):
        handler.wfile.write(start)
        while not handler.server.closing.wait(0.02):
            handler.wfile.write(b"x")

    return send


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.asked = SimpleNamespace(
            path=address.path,
            params=dict(parse_qsl(address.query)),
            headers=self.headers,
            json=json.loads(sent) if sent else None,
            at=time.time(),
        )
        with suppress(ConnectionError):
            self.server.behaviour(self.asked)(self)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.now = None
        self.trending = list(STORIES)
        self.requests = []
        self.closing = threading.Event()
        self.mend()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def next(self, path, *behaviours):
        """None stands for a proper answer."""
        self._next[path].extend(behaviours)

    def always(self, path, behaviour):
        self._always[path] = behaviour

    def mend(self):
        self._next, self._always = defaultdict(deque), {}

    def asked(self, path):
        return [request for request in self.requests if request.path.startswith(path)]

    def source(self, kind, **changes):
        """A source's table, with no waiting."""
        table = {"type": kind, "name": kind, "url": self.url + PATHS[kind], "interval_seconds": 0, "timeout_seconds": 5}
        extras = {"wikipedia": {"contact": "desk@a.example"}, "opensearch": {"index": "news"}}
        return table | extras.get(kind, {}) | changes

    def settings(self, *kinds, stream="default", **changes):
        """A stream's part of a settings file. `changes` go to every source."""
        return f"[streams.{stream}]\n" + "".join(
            f"[[streams.{stream}.sources]]\n"
            + "".join(f"{key} = {json.dumps(value)}\n" for key, value in self.source(kind, **changes).items())
            for kind in kinds
        )

    def behaviour(self, request):
        self.requests.append(request)
        path = "/" + request.path.split("/")[1]
        scripted = self._next[path].popleft() if self._next[path] else self._always.get(path)
        return scripted or self._proper(path, request)

    def _proper(self, path, request):
        now = self.now or datetime.now(UTC)
        if path == "/trends":
            return reply(200, trends(self.trending, now))
        if path == "/feed":
            return reply(200, feed(sorted({item for query in STORIES for item in articles(query, now)})))
        if path == "/gdelt":
            end = datetime.strptime(request.params["enddatetime"], "%Y%m%d%H%M%S").replace(tzinfo=UTC)
            return reply(200, gdelt(articles(request.params["query"].partition(" sourcelang")[0], end)))
        if path == "/news":
            return reply(200, feed(articles(request.params["q"].partition(" after:")[0], now - timedelta(hours=1))))
        if path == "/wikipedia":
            titles = ["Main_Page", "Special:Search", *(query.capitalize().replace(" ", "_") for query in self.trending)]
            pages = [{"article": title, "views": 90_000 - n, "rank": n} for n, title in enumerate(titles, 1)]
            return reply(200, json.dumps({"items": [{"articles": pages}]}))
        return reply(404)
