"""Score the shipped detector, the paper's presets and river's TextClust on the news benchmark.

    python -m benchmarks.quality

The shipped judges were fitted on these labels. `benchmarks.fit` gives the figures that leave them out.
"""

import statistics
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import news_data, processes

MEASURES = ("story_f1", "true_events", "headline_f1", "strict_precision", "events")


def report(method: str, export: Path) -> None:
    scorer = news_data.scorer()
    events, runs = scorer.read_lines(export), scorer.read_labels(news_data.LABELS)
    figures = scorer.score(events, runs)
    delays = [delay(run, events[run["event"][1]], scorer.query_key) for run in runs if run["story"] and run["event"]]
    print(
        method,
        {name: figures[name] for name in MEASURES},
        f"in its event at first sighting: {delays.count(0) / len(delays):.0%};",
        f"mean delay {statistics.mean(delays):.1f} h",
        flush=True,
    )


def delay(run: dict, event: dict, key) -> float:
    """Hours from a query's first sighting to its first in the event."""
    first = datetime.fromisoformat(run["first_slot"])
    held = (
        datetime.fromisoformat(seen["slot"]) for seen in event["sightings"] if key(seen["query"]) == key(run["query"])
    )
    return (min(slot for slot in held if slot >= first) - first).total_seconds() / 3600


def main(home: Path) -> None:
    news_data.scorer()
    processes.eventdetect(home, "import", "documents", *news_data.DOCUMENTS)
    processes.eventdetect(home, "import", "queries", *news_data.QUERIES)
    for preset in ("default", "paper-news", "paper-blogs"):
        cost = processes.eventdetect(home, "backfill", "--from", "2023-01-01", "--preset", preset)
        processes.eventdetect(home, "export", "news")
        report(f"{preset} ({cost})", home / "output")
    processes.python(home, "-m", "benchmarks.rival")
    report("TextClust", home / "output")


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
