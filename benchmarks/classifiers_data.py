"""What the classifiers learn from and are judged on: the real data in ../shared, and the labels beside this file."""

import csv
import gzip
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(__file__).parents[2] / "shared/data"
WINDOWS = sorted(DATA.glob("polls/labels/*.jsonl"))
LABELS = Path(__file__).with_name("classifiers_labels.csv")
ARCHIVE = "2023"  # Stands in place of a country for the archive's documents, which have no query.
SLOT = timedelta(hours=3)


@dataclass(frozen=True)
class Example:
    country: str
    query: str
    title: str

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(f"{self.query}\n{self.title}".encode()).hexdigest()[:12]


class Label(NamedTuple):
    section: str
    is_happening: bool
    is_report: bool
    picked: str  # "random", or "unsure" if an earlier model's doubt picked it. Only the first kind is a fair test.


class Run(NamedTuple):
    """A trend of the labelled windows."""

    country: str
    query: str
    titles: list[str]
    story: str | None
    section: str | None


def _lines(path: Path) -> Iterator[Any]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def examples() -> list[Example]:
    """Each query and headline once, in order of digest. Whatever showed on a labelled window's day is left out."""
    test_days = {run["day"] for path in WINDOWS for run in _lines(path)}
    found, tested = {}, set()
    for path in sorted(DATA.glob("polls/polls-*.jsonl.gz")):
        for poll in _lines(path):
            for trend in poll["trends"]:
                for title in (news["title"] for news in trend["news"]):
                    found.setdefault((trend["query"], title), poll["geo"])
                    if poll["observed_at"][:10] in test_days:
                        tested.add(title)
    for path in sorted(DATA.glob("news/documents-*.jsonl.gz")):
        for document in _lines(path):
            found.setdefault(("", document["title"]), ARCHIVE)
    kept = [Example(country, *texts) for texts, country in found.items() if texts[1] and texts[1] not in tested]
    return sorted(kept, key=lambda example: example.digest)


def labels() -> dict[str, Label]:
    """By digest."""
    with LABELS.open() as lines:
        return {
            row["digest"]: Label(row["section"], row["happening"] == "1", row["report"] == "1", row["picked"])
            for row in csv.DictReader(lines)
        }


def runs() -> list[Run]:
    shown = defaultdict(list)
    for country in {path.name[:2] for path in WINDOWS}:
        for poll in _lines(DATA / f"polls/polls-{country}.jsonl.gz"):
            for trend in poll["trends"]:
                shown[country, trend["query"]].append((datetime.fromisoformat(poll["observed_at"]), trend["news"]))
    found = []
    for path in WINDOWS:
        country = path.name[:2]
        for run in _lines(path):
            start, end = datetime.fromisoformat(run["first_slot"]) - SLOT, datetime.fromisoformat(run["last_slot"])
            titles = {n["title"] for time, news in shown[country, run["query"]] if start < time <= end for n in news}
            found.append(Run(country, run["query"], sorted(titles), run["story"], run["section"]))
    return found
