"""Labels for more windows of the polls, in benchmarks/labels/. They are model-labelled, and quote nothing.

A line is the digest of a run, then the numbers of its story and its saga, with 0 for none.
"""

import gzip
import json
from datetime import date, datetime, timedelta
from hashlib import blake2b
from pathlib import Path

from benchmarks import polls_data
from eventdetect.news.online.chart import RUN_GAP
from eventdetect.queries import query_key
from eventdetect.slots import SLOT, day_of, slot_of
from eventdetect.sources import google_trends

FOLDER = Path(__file__).with_name("labels") / "polls"


def runs(window: str) -> list[dict]:
    """The runs that begin in a window of two days, which is named as in US-2026-07-14."""
    first, found, latest = date.fromisoformat(window[3:]), [], {}
    with gzip.open(polls_data.polls(window[:2])) as lines:
        for poll in map(json.loads, lines):
            seen = datetime.fromisoformat(poll["observed_at"])
            if not first - timedelta(days=1) <= seen.date() <= first + timedelta(days=2):
                continue
            for trend in poll["trends"]:
                key, slot = query_key(trend["query"]), slot_of(seen)
                if key not in latest or slot - latest[key]["last_slot"] > RUN_GAP * SLOT:
                    digest = blake2b(f"{key} {slot:%F %H}".encode(), digest_size=5).hexdigest()
                    latest[key] = {"digest": digest, "query": key, "seen": seen, "first_slot": slot, "searches": 0}
                    found.append(latest[key] | {"day": day_of(slot, "UTC"), "titles": {}})
                    latest[key] = found[-1]
                (listed,) = google_trends.found([google_trends.Trend(key, trend["traffic"])]).queries
                latest[key] |= {"last_slot": slot, "searches": max(latest[key]["searches"], listed.volume or 0)}
                latest[key]["titles"] |= dict.fromkeys(news["title"] for news in trend["news"])
    return [run for run in found if first <= run["day"] <= first + timedelta(days=1)]


def unpack(folder: Path) -> list[Path]:
    """Write each window's labels as the scorer reads them."""
    paths = []
    for packed in sorted(FOLDER.glob("*.tsv")):
        labels = {digest: names for digest, *names in map(str.split, packed.read_text().splitlines())}
        paths.append(folder / f"{packed.stem}.jsonl")
        with paths[-1].open("w", encoding="utf-8") as out:
            for run in runs(packed.stem):
                story, saga = (None if name == "0" else name for name in labels[run["digest"]])
                times = {name: run[name].isoformat() for name in ("first_slot", "last_slot", "day")}
                known = {"query": run["query"], "searches": run["searches"], "section": None}
                print(json.dumps(known | times | {"story": story, "saga": saga}), file=out)
    return paths
