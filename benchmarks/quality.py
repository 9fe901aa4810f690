"""Score the shipped detector from files to exports, through the command line.

    python -m benchmarks.quality polls    # all ten countries' polls, and the feed as it comes
    python -m benchmarks.quality 2023     # also the paper's presets, and river's TextClust

The shipped judges were fitted on these labels. `benchmarks.fit` gives the figures that leave them out.
"""

import json
import statistics
import sys
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import captions, news_data, polls_data, processes

MEASURES = ("story_f1", "true_events", "headline_f1", "strict_precision", "events")
POLL_MEASURES = ("story_f1", "linked_recall", "front_page", "lead", "sections")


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


def archive(home: Path) -> None:
    processes.eventdetect(home, "import", "documents", *news_data.DOCUMENTS)
    processes.eventdetect(home, "import", "queries", *news_data.QUERIES)
    for preset in ("default", "paper-news", "paper-blogs"):
        (home / "eventdetect.toml").write_text(f'[streams.default]\nsources = []\nnews.preset = "{preset}"\n')
        cost = processes.eventdetect(home, "backfill", "--from", "2023-01-01")
        processes.eventdetect(home, "export", "news")
        report(f"{preset} ({cost})", home / "output")
    processes.python(home, "-m", "benchmarks.rival")
    report("TextClust", home / "output")


def polls(home: Path) -> None:
    countries = list(polls_data.LANGUAGES)
    streams = (f'[streams.{country}]\nlanguage = "{polls_data.LANGUAGES[country]}"\n' for country in countries)
    (home / "eventdetect.toml").write_text("".join(streams))
    for country in countries:
        processes.eventdetect(home, "import", "polls", polls_data.polls(country), "--stream", country)
        processes.eventdetect(home, "backfill", "--stream", country)
        processes.eventdetect(home, "export", "news", "--stream", country)
        (home / "output").rename(home / f"{country}.jsonl")
    english = [path for path in polls_data.LABELS if polls_data.LANGUAGES[path.name[:2]] == "en"]
    others = [path for path in polls_data.LABELS if path not in english]
    for name, paths in {"all": polls_data.LABELS, "English": english, "other languages": others}.items():
        report_polls(f"Default, {name}", home, paths)
    exports = {country: news_data.scorer().read_lines(home / f"{country}.jsonl") for country in countries}
    print("The biggest events' captions", captions.score(exports))

    for country in countries:
        runs = [
            run for path in polls_data.LABELS if path.name[:2] == country for run in news_data.scorer().read_lines(path)
        ]
        alone = (
            {"strength": run["searches"], "sightings": [{"query": run["query"], "slot": run["first_slot"]}]}
            for run in runs
        )
        (home / f"{country}.jsonl").write_text("".join(json.dumps(event) + "\n" for event in alone))
    report_polls("Each trend alone", home, polls_data.LABELS)


def report_polls(method: str, folder: Path, paths: list[Path]) -> None:
    figures = news_data.scorer("score_polls").score(folder, paths)
    print(method, {name: figures[name] for name in POLL_MEASURES}, flush=True)


if __name__ == "__main__":
    news_data.scorer()
    for benchmark in sys.argv[1:] or ["polls", "2023"]:
        with TemporaryDirectory() as scratch:
            {"polls": polls, "2023": archive}[benchmark](Path(scratch))
