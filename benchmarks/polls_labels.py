"""This project's own labels for the polls, in benchmarks/labels/. They are model-labelled, and quote nothing.

polls/ holds two-day windows, for the judges. A line is the digest of a run, then the numbers of its story and
its saga, with 0 for none. days.tsv holds other days, for the models of wording. A line is a country, a day, the digest
of that day's runs, and the number of each run's story, in the order of their digests.
"""

import gzip
import json
from collections import defaultdict
from datetime import date, datetime, timedelta
from functools import cache
from hashlib import blake2b
from operator import itemgetter
from pathlib import Path

from benchmarks import polls_data
from eventdetect.news.online.chart import RUN_GAP
from eventdetect.queries import query_key
from eventdetect.slots import SLOT, day_of, slot_of
from eventdetect.sources import google_trends

FOLDER, DAYS = Path(__file__).with_name("labels") / "polls", Path(__file__).with_name("labels") / "days.tsv"


def digest(text: str) -> str:
    return blake2b(text.encode(), digest_size=5).hexdigest()


@cache
def by_day(country: str) -> dict[date, list[dict]]:
    """Every run of a query on the chart, by the day on which it began."""
    found, latest = defaultdict(list), {}
    with gzip.open(polls_data.polls(country)) as lines:
        for poll in map(json.loads, lines):
            slot = slot_of(datetime.fromisoformat(poll["observed_at"]))
            for trend in poll["trends"]:
                key = query_key(trend["query"])
                if key not in latest or slot - latest[key]["last_slot"] > RUN_GAP * SLOT:
                    begun = {"first_slot": slot, "day": day_of(slot, "UTC"), "traffic": set(), "titles": {}}
                    latest[key] = {"digest": digest(f"{key} {slot:%F %H}"), "query": key} | begun
                    found[begun["day"]].append(latest[key])
                latest[key]["last_slot"] = slot
                latest[key]["traffic"].add(trend["traffic"])
                latest[key]["titles"] |= dict.fromkeys(news["title"] for news in trend["news"])
    return dict(found)


def days_of(window: str) -> list[date]:
    """A window is named as in US-2026-07-14."""
    return [date.fromisoformat(window[3:]) + timedelta(days=n) for n in range(2)]


def runs(window: str) -> list[dict]:
    return [run for day in days_of(window) for run in by_day(window[:2])[day]]


def windows() -> list[str]:
    """The benchmark's and our own."""
    return [path.stem for path in [*polls_data.LABELS, *sorted(FOLDER.glob("*.tsv"))]]


def labelled_days() -> list[list[tuple[dict, int]]]:
    """Each day's runs, with the numbers of their stories."""
    days = []
    for country, day, expected, *stories in map(str.split, DAYS.read_text().splitlines()):
        found = sorted(by_day(country)[date.fromisoformat(day)], key=itemgetter("digest"))
        assert digest("".join(run["digest"] for run in found)) == expected, f"the polls of {country} {day} have changed"
        days.append(list(zip(found, map(int, stories), strict=True)))
    return days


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
                listed = google_trends.found(
                    [google_trends.Trend(run["query"], size) for size in run["traffic"]]
                ).queries
                known = {"query": run["query"], "searches": max(one.volume or 0 for one in listed), "section": None}
                print(json.dumps(known | times | {"story": story, "saga": saga}), file=out)
    return paths
