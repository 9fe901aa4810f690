"""Time `eventdetect run` and `eventdetect changes` on a stream that is a week old and on one that is five months old.

    python -m benchmarks.live

Both streams hold the recorded US polls, moved in time to end now. Each run is a fresh process, which polls a server on
loopback for the next recorded poll, detects the open slot and looks for alerts. Times are processor time.
"""

import json
import resource
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import HTTPServer
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from xml.sax.saxutils import escape

from benchmarks import processes
from benchmarks.alerts import POLLS, Hook, polls_of, settle, store
from eventdetect.reading import changes
from eventdetect.slots import slot_of
from eventdetect.store import versions
from eventdetect.workspace import Workspace

RUNS = 7
AGES = {"a week": timedelta(days=7), "five months": timedelta(days=153)}
SETTINGS = """[streams.us]
sources = [{{ type = "google-trends", url = "{url}/trends", interval_seconds = 0 }}]
webhooks = [{{ url = "{url}/hook" }}]
"""
TREND = "<item><title>{}</title><ht:approx_traffic>{}</ht:approx_traffic>{}</item>"
HEADLINE = "<ht:news_item><ht:news_item_title>{}</ht:news_item_title></ht:news_item>"


class Trends(Hook):
    def do_GET(self):
        items = (
            TREND.format(
                escape(trend["query"]),
                trend["traffic"],
                "".join(HEADLINE.format(escape(item["title"])) for item in trend["news"]),
            )
            for trend in self.server.poll["trends"]
        )
        self.send_response(200)
        self.end_headers()
        feed = '<rss version="2.0" xmlns:ht="https://trends.google.com/trending/rss"><channel>{}</channel></rss>'
        self.wfile.write(feed.format("".join(items)).encode())


def aged(home, polls, age, url):
    home.mkdir()
    (home / "eventdetect.toml").write_text(SETTINGS.format(url=url))
    stream, now = Workspace(home, f"sqlite:///{home}/eventdetect.sqlite").stream("us"), datetime.now(UTC)
    moved = [(at + (now - polls[-1][0]), json.loads(line)) for at, line in polls if at > polls[-1][0] - age]
    store(stream, [json.dumps(poll | {"observed_at": at.isoformat()}) + "\n" for at, poll in moved])
    settle(stream, slot_of(moved[0][0]), now)
    return stream


def poll_once(stream):
    """The seconds that a run takes, and then those that reading its changes takes, and how many there are."""
    with stream.database.read() as connection:
        cursor = versions.latest(connection)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    processes.eventdetect(stream.home, "run", "--stream", stream.name)
    after, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.process_time()
    changed = len(list(changes.since(stream, cursor)))
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.process_time() - start, changed


def main():
    if not POLLS.is_dir():
        raise SystemExit("skipped: needs the real data in ../shared")
    polls = polls_of("US")
    with HTTPServer(("127.0.0.1", 0), Trends) as server, TemporaryDirectory() as folder:
        server.received = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        streams = {name: aged(Path(folder, name), polls[:-RUNS], age, url) for name, age in AGES.items()}
        costs = {name: [] for name in streams}
        for _, line in polls[-RUNS:]:
            server.poll = json.loads(line)
            for name, stream in streams.items():
                costs[name].append(poll_once(stream))
    medians = {name: [median(column) for column in zip(*rows, strict=True)] for name, rows in costs.items()}
    for name, (running, reading, changed) in medians.items():
        print(f"After {name}: a run takes {running:.2f} s, and reading its {changed} changes {1000 * reading:.0f} ms.")
    young, old = (running for running, *_ in medians.values())
    print(f"The older stream's run costs {old / young:.2f} times the younger's.")


if __name__ == "__main__":
    main()
