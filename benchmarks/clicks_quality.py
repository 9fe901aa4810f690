"""ECO's quality on the real click logs. docs/eco.md gives the figures.

python -m benchmarks.clicks_quality [PART...]
"""

import argparse
import json
import runpy
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from benchmarks.news_data import SHARED
from eventdetect.clicks import monthly
from eventdetect.clicks.eco import clustering, hybrid_cover_graph, months, pruning, verdicts
from eventdetect.clicks.import_clicks import import_clicks
from eventdetect.settings import stream_settings
from eventdetect.settings.files import ReadOptions
from eventdetect.workspace import Workspace

LOGS = {"aol": ("aol.tsv.gz", {}), "bestbuy": ("bestbuy.csv.gz", {"page": "sku", "time": "query_time"})}
MOVES = (0, 4, 8, 12, 16, 20, 24, 28)

# Model-labelled: games that came out after those of Best Buy's own list, or soon after the log ends.
OCTOBER = [
    ("2011-10-16", "skylander|spyro", False),
    ("2011-10-18", "batman|arkham", True),
    ("2011-10-18", "rock ?smith", True),
    ("2011-10-18", "sims", True),
    ("2011-10-25", "battle ?field", True),
    ("2011-10-25", "dance central", True),
    ("2011-10-25", "kinect sports", True),
    ("2011-10-25", "dragon ?ball", True),
    ("2011-11-01", "sonic", False),
    ("2011-11-08", "modern warfare|mw3|call of duty", False),
]
OCTOBER_REQUIRED = {"NBA 2K12", "Rage", "Dark Souls", "Just Dance 3", "Forza Motorsport 4"}


@dataclass
class RealLog:
    name: str
    folder: Path
    shared: Path = SHARED

    @cached_property
    def rows(self) -> pa.Table:
        """As importing cleans them."""
        file, columns = LOGS[self.name]
        home = self._import(self.shared / "data/clicks" / file, columns).home
        return pa.concat_tables(map(pq.read_table, sorted(home.rglob("*.parquet"))))

    @cached_property
    def truth(self) -> dict:
        return json.loads((self.shared / f"data/clicks/{self.name}.truth.json").read_text(encoding="utf-8"))

    @cached_property
    def october(self) -> dict:
        listed = [known | {"required": known["name"] in OCTOBER_REQUIRED} for known in self.truth["events"]]
        later = [
            {"name": name, "pattern": name, "start": day, "end": day, "required": must} for day, name, must in OCTOBER
        ]
        links = self.truth["ignore"] + "|_"
        return {"period": ["2011-10-01", "2011-10-31"], "ignore": links, "events": listed + later}

    @cached_property
    def scorer(self) -> dict:
        return runpy.run_path(str(self.shared / "score/score_clicks.py"))

    def events(self, rows: pa.Table | None = None, moved: int = 0, **settings) -> list[dict]:
        """With `moved`, the months end that many days earlier in the log."""
        rows = self.rows if rows is None else rows
        times = rows["time"].to_numpy() + np.timedelta64(moved, "D")
        rows, month_of = (
            rows.set_column(rows.column_names.index("time"), "time", pa.array(times)),
            times.astype("M8[M]"),
        )
        files = {month.item(): [self.folder / f"{month}.parquet"] for month in np.unique(month_of)}
        for month, [path] in files.items():
            pq.write_table(rows.filter(month_of == np.datetime64(month)), path)
        return _records(months.detect(files, stream_settings({"clicks": settings})), moved)

    def events_of_totals(self) -> list[dict]:
        days = self.rows.append_column("day", pc.cast(self.rows["time"], pa.date32()))
        totals = days.group_by(["day", "query"]).aggregate([([], "count_all")]).rename_columns(["day", "query", "n"])
        pyarrow.csv.write_csv(totals, path := self.folder / "totals.csv")
        return _records(monthly.preview(self._import(path, {"count": "n"})))

    def score(self, events: list[dict], truth: dict | None = None, show_errors: bool = False) -> dict:
        return self.scorer["score"](events, truth or self.truth, show_errors)

    def found_by_peak_day(self) -> dict[str, bool]:
        """For each required event, whether a log that ends with its peak day shows it."""
        distance, whole, found = self.scorer["distance"], self.events(), {}
        for known in (known for known in self.truth["events"] if known["required"]):
            peaks = [event["peak"] for event in whole if distance(event, known) is not None]
            end = np.datetime64(peaks[0] if peaks else known["end"]) + 1
            so_far = self.events(self.rows.filter(self.rows["time"].to_numpy() < end))
            found[known["name"]] = any(distance(event, known) is not None for event in so_far)
        return found

    def events_by_chance(self, seed: int) -> int:
        """How many events it has once its times are shuffled among its rows."""
        rows = self.rows.sort_by([(name, "ascending") for name in ("time", "query", "page")])
        times = rows["time"].take(np.random.default_rng(seed).permutation(len(rows)))
        return len(self.events(rows.set_column(rows.column_names.index("time"), "time", times)))

    def _import(self, path: Path, columns: dict):
        home = Path(tempfile.mkdtemp(dir=self.folder))
        stream = Workspace(home, f"sqlite:///{home}/eventdetect.sqlite").stream()
        import_clicks(stream, [path], ReadOptions(columns=columns))
        return stream


def _records(events, moved: int = 0) -> list[dict]:
    def day(moment: date) -> str:
        return str(moment - timedelta(days=moved))

    return [
        {"label": one.label, "start": day(one.first_day), "peak": day(one.peak_day), "end": day(one.last_day)}
        for one in events
    ]


def presets(log: RealLog) -> None:
    print("default", log.score(events := log.events(), show_errors=True))
    print("paper", log.score(log.events(preset="paper")))
    if log.name == "bestbuy":
        print("October", log.score(events, log.october, show_errors=True))


def moved(log: RealLog) -> None:
    scores = [log.score(log.events(moved=days))["f1"] for days in MOVES]
    print(f"months end elsewhere: mean {mean(scores):.3f} of", scores)


def totals(log: RealLog) -> None:
    print("totals", log.score(events := log.events_of_totals(), show_errors=log.name == "bestbuy"))
    if log.name == "bestbuy":
        print("totals, October", log.score(events, log.october, show_errors=True))


def daily(log: RealLog) -> None:
    found = log.found_by_peak_day()
    print(f"found by their peak day: {sum(found.values())} of {len(found)}; not", [n for n in found if not found[n]])


def chance(log: RealLog) -> None:
    print("events after five shuffles:", [log.events_by_chance(seed) for seed in range(5)])


def ablation(log: RealLog) -> None:
    """Each step switched off in turn: F1, and the events of the whole log."""
    edges = hybrid_cover_graph.edges

    def without(*kinds):
        return hybrid_cover_graph, "edges", lambda *given: (found := edges(*given))[~np.isin(found["kind"], kinds)]

    steps = {
        "nothing": None,
        "all edges": without("cover", "similarity", "session", "name"),
        **{f"{kind} edges": without(kind) for kind in ("cover", "similarity", "session", "name")},
        "the evolution check": (clustering, "evolution", lambda daily, traffic, first, second: np.ones(len(first))),
        "crawlers": (pruning, "crawlers", lambda hours, *_: np.zeros(len(hours), bool)),
        "navigational queries": (pruning, "navigational", lambda texts, *_: np.zeros(len(texts), bool)),
        "the weekday rule": (verdicts, "beyond_weekday", lambda burst, *_: burst.evidence),
        "the rule of common words": (verdicts, "_users_agree", lambda *_: True),
        "the rule of a rise": (verdicts, "has_shape", lambda *_: True),
        "the season rule": (verdicts, "is_season", lambda *_, **__: False),
    }
    for name, replaced in steps.items():
        with patch.object(*replaced) if replaced else ExitStack():
            print(f"without {name}:", log.score(events := log.events())["f1"], len(events))
    print("without bursting phrases:", log.score(events := log.events(candidates="queries"))["f1"], len(events))


PARTS = {part.__name__: part for part in (presets, moved, totals, daily, chance, ablation)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default all")
    parts = [PARTS[name] for name in parser.parse_args().parts or PARTS]
    if not SHARED.is_dir():
        raise SystemExit("skipped: needs the real data in ../shared")
    for name in LOGS:
        with tempfile.TemporaryDirectory() as scratch:
            print(f"== {name}")
            log = RealLog(name, Path(scratch))
            for part in parts:
                part(log)


if __name__ == "__main__":
    main()
