import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec
import pytest

from eventdetect.errors import EventDetectError
from eventdetect.reading import announcements
from eventdetect.reading.announce import announce
from eventdetect.store import aliases
from eventdetect.store.tables import records
from eventdetect.store.tables.news import profiles
from eventdetect.workspace import Workspace
from tests.news import world
from tests.news.test_provisional import poll
from tests.reading import newsroom
from tests.reading.newsroom import at

NOW = at(4, 7)
SECRET = "T000/B000/s3cr3t"


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.status in (200, None):
            self.server.messages.append(message)
        if self.server.status:  # None takes the message and hangs up.
            self.send_response(self.server.status)
            self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hook():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as server:
        server.status, server.messages = 200, []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def hooked(stream, hook):
    url = f"http://127.0.0.1:{hook.server_port}/{SECRET}"
    return replace(
        newsroom.fill(stream), settings=msgspec.structs.replace(stream.settings, webhook=url, webhook_strength=0.5)
    )


def told(hook):
    return [event["event_id"] for message in hook.messages for event in message["events"]]


def rename(stream, old, new):
    """What a rebuild does when it finds an earlier first sighting."""
    with stream.database.write() as connection:
        connection.exec_driver_sql(f"UPDATE events SET id = '{new}' WHERE id = '{old}'")
        connection.exec_driver_sql(f"UPDATE profiles SET event_id = '{new}' WHERE event_id = '{old}'")
        aliases.record(connection, {old: new}, [new])


def test_strong_events_are_announced_once_by_racing_runs(hooked, hook):
    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(lambda _: announce(hooked, NOW).events, range(3))) == [0, 0, 3]
    assert told(hook) == ["edam", "ehostile", "emap"]
    text = hook.messages[0]["text"]
    assert "• Dam burst: Dam bursts" in text
    assert not any(live in text for live in ("<!here>", "@channel", "\x1b"))


def test_an_event_is_not_announced_again_under_another_id(hooked, hook):
    announce(hooked, NOW)
    for old, new in [("edam", "e2"), ("e2", "e3")]:
        rename(hooked, old, new)
        assert announce(hooked, NOW + timedelta(hours=3)).events == 0
        with hooked.database.read() as connection:
            entry = announcements.feed(connection, "default")[-1]
        assert (entry["event_id"], entry["entry_id"], entry["announced_at"]) == (new, "edam", NOW)


def test_an_event_is_announced_when_it_grows_strong(hooked, hook):
    announce(hooked, NOW)
    with hooked.database.write() as connection:
        connection.exec_driver_sql("UPDATE events SET strength = 0.8 WHERE id = 'eturkey'")
    announce(hooked, NOW)
    assert told(hook)[3:] == ["eturkey"]


def test_history_is_not_announced(hooked, hook):
    assert announce(hooked, NOW + timedelta(days=100)).events == 0
    assert not hook.messages


def test_a_refused_message_is_sent_by_the_next_run(hooked, hook):
    hook.status = 503
    with pytest.raises(EventDetectError, match="HTTP 503") as refused:
        announce(hooked, NOW)
    assert "s3cr3t" not in str(refused.value)
    hook.status = 200
    announce(hooked, NOW)
    assert told(hook) == ["edam", "ehostile", "emap"]


def test_a_message_that_may_have_arrived_is_not_sent_again(hooked, hook):
    hook.status = None
    with pytest.raises(EventDetectError, match="may have arrived"):
        announce(hooked, NOW)
    assert announce(hooked, NOW).events == 0
    assert len(hook.messages) == 1


def test_each_kind_is_announced_by_itself(hooked, hook):
    announce(hooked, NOW, kind="clicks")
    assert {event["kind"] for message in hook.messages for event in message["events"]} == {"clicks"}


class Newsday:
    """A week in which each day's stories draw 1,000 to 6,000 searches, and then a day to poll."""

    def __init__(self, hook, scale=1, **settings):
        self.world, self.hook, self.scale = world.World(), hook, scale
        for hour in range(0, 7 * 24, 4):
            self.trend(hour, self.world.words(1)[0], 1000 * (1 + hour // 4 % 6))
        self.stream = Workspace().stream(**settings)
        self.world.store(self.stream)
        world.run(self.stream, world.at(3), world.at(7 * 24))

    def trend(self, hour, name, searches):
        topic = self.world.words(6)
        found = [self.world.report(hour - 1, name, topic) for _ in range(4 * (name not in str(self.world.queries)))]
        self.world.hits += [(hour, name, found)] if found else []
        self.world.queries.append({"observed_at": world.at(hour), "query": name, "volume": searches * self.scale})

    def poll(self, hour, **trends):
        """The labels in each message that the poll brought."""
        self.world.queries, self.world.hits = self.world.queries[-3:], []
        for name, searches in trends.items():
            self.trend(7 * 24 + hour, name, searches)
        now, sent = world.at(7 * 24 + hour), len(self.hook.messages)
        poll(self.stream, self.world, now)
        announce(self.stream, now)
        return [[event["label"] for event in message["events"]] for message in self.hook.messages[sent:]]


def address(hook):
    return f"http://127.0.0.1:{hook.server_port}/{SECRET}"


@pytest.mark.parametrize("scale", [1, 100])
def test_an_alert_goes_at_the_poll_that_makes_a_story_big_for_its_stream(home, hook, scale):
    day = Newsday(hook, scale, webhooks=[{"url": address(hook), "per_day": 2}], pages_url="http://localhost/pages/")
    assert day.poll(1.0, zorbx=500) == []
    assert day.poll(1.2, zorbx=20_000) == [["zorbx"]]
    assert day.poll(1.4, zorbx=50_000) == []
    (alert,) = hook.messages[0]["events"]
    assert alert["url"] == f"http://localhost/pages/event?id={alert['event_id']}" in hook.messages[0]["text"]
    assert alert["searches"] == 20_000 * scale
    assert day.poll(2.0, quillx=30_000, marnx=40_000) == [["marnx"]]  # That was the day's last.


def test_each_webhook_has_its_own_beat_and_a_dead_one_stops_no_other(home, hook):
    url = address(hook)
    webhooks = [{"url": url, "min_searches": 9000}, {"url": url, "beat": "marn"}, {"url": url, "beat": "rest"}]
    day = Newsday(hook, webhooks=webhooks, beats={"marn": {"any": ["marnx"]}, "rest": {"none": ["marnx"]}})
    assert day.poll(1.0, zorbx=9000, marnx=100) == [["zorbx"], ["marnx"], ["zorbx"]]
    assert hook.messages[0]["events"][0]["url"].startswith("https://outlet")
    hook.status = 503
    with pytest.raises(EventDetectError, match=r"webhooks\[0\]: HTTP 503.*webhooks\[2\]: HTTP 503"):
        day.poll(1.2, quillx=90_000)
    hook.status = 200
    assert day.poll(1.4) == [["quillx"], ["quillx"]]


def test_what_nearly_joined_an_event_just_sent_is_held_back(home, hook):
    day = Newsday(hook, webhooks=[{"url": address(hook)}])
    day.poll(1.0, zorbx=20_000)
    now, sent = world.at(7 * 24 + 1.2), told(hook)[-1]
    day.trend(7 * 24 + 1.2, "quillx", 20_000)
    day.trend(7 * 24 + 1.2, "marnx", 20_000)
    poll(day.stream, day.world, now)
    with day.stream.database.write() as connection:
        connection.execute(profiles.update().filter_by(query="quillx").values(nearest_id=sent, similarity=0.3))
    announce(day.stream, now)
    assert [event["label"] for event in hook.messages[-1]["events"]] == ["marnx"]


def test_a_query_is_not_sent_again_when_its_event_has_split(home, hook):
    day = Newsday(hook, webhooks=[{"url": address(hook)}])
    day.poll(1.0, zorbx=20_000)
    with day.stream.database.write() as connection:  # The id that was sent has stayed with another part.
        connection.execute(records.announcements.update().filter_by(event_id=told(hook)[-1]).values(event_id="eother"))
    assert day.poll(1.2, zorbx=50_000) == []
