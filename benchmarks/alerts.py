"""Replay the labelled windows poll by poll, and score the default alerts that a webhook on loopback receives.

    python -m benchmarks.alerts [--errors] [WINDOW ...]        such as US-2026-04-13; by default, all eleven

The two weeks before a window are detected in bulk, and its last hours poll by poll, as the window itself is.
A story is a labelled story, with a saga's stories counted as one. An alert tells the story that has most of its
event's searches that day at the time. Where stories tie for a day's third place, any of them will do.
"""

import argparse
import gzip
import json
import threading
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from benchmarks.news_data import SHARED
from benchmarks.polls_data import LANGUAGES
from eventdetect.collection.import_polls import import_polls
from eventdetect.news import detect
from eventdetect.queries import query_key
from eventdetect.reading.announce import announce
from eventdetect.slots import SLOT, last_ended, slot_of
from eventdetect.store.tables.news import profiles
from eventdetect.workspace import Workspace

POLLS = SHARED / "data/polls"
HISTORY, WARM_UP, WINDOW = timedelta(days=15), timedelta(hours=6), timedelta(days=2)
BIGGEST = 3


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received += json.loads(self.rfile.read(int(self.headers["Content-Length"])))["events"]
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


def polls_of(country):
    with gzip.open(POLLS / f"polls-{country}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return sorted((datetime.fromisoformat(json.loads(line)["observed_at"]), line) for line in lines)


def store(stream, lines):
    path = stream.home / f"polls-{hash(tuple(lines))}.jsonl"
    path.write_text("".join(lines), encoding="utf-8")
    import_polls(stream, [path])


def settle(stream, first, now):
    detect.request(stream, first, last_ended(now))
    detect.detect(stream, now=now)


def replay(window, home, server):
    """Each alert, with its time and its event's sightings as they then stood."""
    country, start = window[:2], datetime.fromisoformat(window[3:]).replace(tzinfo=UTC)
    hook = {"url": f"http://127.0.0.1:{server.server_port}/"}
    workspace = Workspace(home, f"sqlite:///{home}/db")
    stream = workspace.stream(country, sources=[], language=LANGUAGES[country], webhooks=[hook])
    polls = [(at, line) for at, line in polls_of(country) if start - HISTORY <= at < start + WINDOW]
    store(stream, [line for at, line in polls if at < start - WARM_UP])
    for at, line in polls:
        if at < start - WARM_UP:
            continue
        settle(stream, slot_of(polls[0][0]), at)
        store(stream, [line])
        detect.detect_open(stream, now=at)
        announce(stream, at)
        with stream.database.read() as connection:
            while server.received:
                alert = server.received.pop(0)
                seen = sa.select(profiles.c.slot, profiles.c.query_key).filter_by(event_id=alert["event_id"])
                yield alert | {"at": at, "sightings": connection.execute(seen).all()}


def score(window, alerts, show_errors):
    runs = [json.loads(line) for line in (POLLS / f"labels/{window}.jsonl").read_text(encoding="utf-8").splitlines()]
    sizes, run_of, began = defaultdict(Counter), {}, {}
    for run in runs:
        run["saga"] = run["saga"] or run["story"]
        first, last = (datetime.fromisoformat(run[end]) for end in ("first_slot", "last_slot"))
        run_of |= {(first + n * SLOT, query_key(run["query"])): run for n in range((last - first) // SLOT + 1)}
        if run["story"]:
            sizes[run["day"]][run["saga"]] += run["searches"]
    figures, told = Counter(days=len(sizes)), set()
    for alert in alerts:
        held = {id(run): run for seen in alert["sightings"] if (run := run_of.get(tuple(seen)))}.values()
        stories = Counter()
        for run in held:
            stories[run["story"], run["saga"]] += run["searches"]
        story, saga = stories.most_common(1)[0][0] if stories else (None, None)
        if alert["at"].date().isoformat() in sizes:
            figures.update(alerts=1, no_story=not story, twice=story in told, same_saga=saga in began)
        if show_errors:
            note = "TWICE" if story in told else ""
            print(f"  {alert['at']:%d %H:%M} {alert['searches']:>8} {alert['label']} | {story} | {saga} {note}")
        if story:
            told.add(story)
            began.setdefault(saga, alert["at"])
    for day, stories in sizes.items():
        third = stories.most_common(BIGGEST)[-1][1]
        above = [saga for saga, size in stories.items() if size > third]
        tied = sum(saga in began for saga, size in stories.items() if size == third)
        figures.update(biggest=BIGGEST, found=sum(saga in began for saga in above) + min(tied, BIGGEST - len(above)))
        if show_errors:
            print("  missed", day, [(saga, n) for saga, n in stories.items() if n >= third and saga not in began])
    per_day = Counter(alert["at"].date().isoformat() for alert in alerts)
    return figures, [per_day[day] for day in sizes]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("windows", nargs="*", default=sorted(path.stem for path in POLLS.glob("labels/*.jsonl")))
    parser.add_argument("--errors", action="store_true", help="list each alert, and what was missed")
    arguments = parser.parse_args()
    if not POLLS.is_dir():
        raise SystemExit("skipped: needs the real data in ../shared")
    total, daily = Counter(), []
    with HTTPServer(("127.0.0.1", 0), Hook) as server:
        server.received = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for window in arguments.windows:
            with TemporaryDirectory() as home:
                figures, per_day = score(window, list(replay(window, Path(home), server)), arguments.errors)
            print(window, dict(figures), "a day:", per_day, flush=True)
            total.update(figures)
            daily += per_day
    print(f"Alerts a day: {median(daily):g} at the median, {max(daily)} at most.")
    print(
        f"The three biggest stories: {total['found']} of {total['biggest']} ({total['found'] / total['biggest']:.0%})."
    )
    print(f"Of {total['alerts']} alerts, {total['twice']} told a story again, and {total['no_story']} told none.")


if __name__ == "__main__":
    main()
