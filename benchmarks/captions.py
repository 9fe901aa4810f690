"""How well a day's labels and headlines tell its biggest events, by the model-made grades in labels/captions.tsv.

A line is a country, a day, and one event's graded queries and graded headlines, each as the start of its digest.
2 tells the happening, 1 is about it, and 0 is beside the point.
"""

from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.polls_labels import digest

GRADES = Path(__file__).with_name("labels") / "captions.tsv"
DIGEST_LENGTH = 6


def score(exports: dict[str, list[dict]]) -> dict[str, dict[str, float]]:
    """A graded event is the exported one that holds most of its queries. A choice that has no grade is left out."""
    holders = defaultdict(list)
    for country, events in exports.items():
        for event in events:
            for day in event["days"]:
                for query in {_key(sighting["query"]) for sighting in event["sightings"]}:
                    holders[country, day["day"], query].append((day["label"], day["headline"]))
    found = {"label": Counter(), "headline": Counter()}
    for country, day, *columns in (line.split("\t") for line in GRADES.read_text().splitlines()):
        graded = [dict(one.split("=") for one in column.split()) for column in columns]
        votes = Counter(shown for query in graded[0] for shown in holders[country, day, query])
        for shown, _ in votes.most_common(1):
            for counts, grades, text in zip(found.values(), graded, shown, strict=True):
                counts[grades.get(_key(text))] += 1
    return {name: _shares(counts) for name, counts in found.items()}


def _key(text: str) -> str:
    return digest(text)[:DIGEST_LENGTH]


def _shares(counts: Counter) -> dict[str, float]:
    graded = counts.total() - counts[None]
    tells, is_about = counts["2"] / graded, (counts["2"] + counts["1"]) / graded
    return {"tells it": round(tells, 3), "is about it": round(is_about, 3), "graded": graded, "ungraded": counts[None]}
