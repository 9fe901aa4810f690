"""Three synthetic weeks of popular queries and news."""

import csv
import json
import random
import re
import tomllib
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from eventdetect.slots import SLOT

FIRST, LAST = datetime(2024, 3, 1, tzinfo=UTC), datetime(2024, 3, 22, tzinfo=UTC)
HOUR = timedelta(hours=1)
OUTLETS = ["courier.example", "gazette.example", "herald.example", "observer.example", "wire.example"]
EVERYDAY_ARTICLES = 2000
STEPS = [100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000, 200_000]  # Google's volumes.
CLIMB = 4  # The steps from a trend's first volume to its last.
ARCHIVE = timedelta(days=10)  # Everyday articles start before the queries do, and show what is usual.


def write(folder: Path) -> tuple[Path, Path]:
    """Write the same two files every time, and return their paths: queries, then documents."""
    script = tomllib.loads(Path(__file__).with_name("stories.toml").read_text(encoding="utf-8"))
    queries, documents = folder / "queries.csv", folder / "documents.jsonl"
    with queries.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows([("observed_at", "query", "rank", "volume"), *_chart(script)])
    chance = random.Random(1)
    with documents.open("w", encoding="utf-8") as out:
        for number, (published, title, snippet) in enumerate(sorted(_articles(script, chance))):
            url = f"https://{chance.choice(OUTLETS)}/{number}/{re.sub('[^a-z0-9]+', '-', title.lower())}"
            row = {"url": url, "title": title, "snippet": snippet, "published_at": f"{published:%FT%TZ}"}
            print(json.dumps(row), file=out)
    return queries, documents


def traffic(peak: int, age: float) -> int:
    """A trend's volume, which climbs a step with each unit of its age until it reaches its peak."""
    last_steps = [step for step in STEPS if step <= peak][-CLIMB:]
    return last_steps[min(int(age), len(last_steps) - 1)]


def _chart(script: dict[str, Any]) -> Iterator[tuple[str, str, int, int]]:
    for number in range((LAST - FIRST) // SLOT):
        moment = FIRST + number * SLOT + 2 * HOUR
        trending = sorted(
            (age / hours, query, traffic(story["searches"] // place, age * HOUR / SLOT))
            for story in script["stories"]
            for place, (query, (after, hours)) in enumerate(story["queries"].items(), 1)
            if 0 <= (age := (moment - story["start"]) / HOUR - after) < hours
        )
        everyday = [(0, query, STEPS[0]) for query in script["everyday"]["queries"]]
        for rank, (_, query, volume) in enumerate([*trending, *everyday], 1):
            yield f"{moment:%FT%TZ}", query, rank, volume


def _articles(script: dict[str, Any], chance: random.Random) -> Iterator[tuple[datetime, str, str]]:
    for story in script["stories"]:
        length = max(after + hours for after, hours in story["queries"].values()) * HOUR
        for number, headline in enumerate(story["headlines"]):
            # Coverage is thickest at the start, and some articles are syndicated.
            published = story["start"] + length * 0.8 * (number / len(story["headlines"])) ** 3
            for copy in range(chance.choice([1, 1, 2])):
                yield published + copy * HOUR, headline, story["facts"][number % len(story["facts"])]
    pieces = [script["everyday"][name] for name in ("subjects", "verbs", "adjectives", "objects", "places")]
    for _ in range(EVERYDAY_ARTICLES):
        title = "{} {} {} {} in {}".format(*map(chance.choice, pieces))
        yield LAST - (LAST - FIRST + ARCHIVE) * chance.random(), title, ""
