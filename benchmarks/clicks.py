"""ECO's quality on the real click logs, and the timings that `benchmarks.speed` makes on generated ones.

python -m benchmarks.clicks quality
python -m benchmarks.clicks sweep min_evidence 11 12 13 14
"""

import argparse
import json
import runpy
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchmarks import clicks_log
from benchmarks.news_data import SHARED
from benchmarks.processes import Cost, eventdetect, python
from eventdetect.clicks import monthly
from eventdetect.clicks.import_clicks import import_clicks
from eventdetect.settings.files import ReadOptions
from eventdetect.workspace import Workspace

LOGS = {"aol": ("aol.tsv.gz", {}), "bestbuy": ("bestbuy.csv.gz", {"page": "sku", "time": "query_time"})}
COUNT_USERS = """
import duckdb, sys
duckdb.execute('''SELECT count(*), max(users) FROM (SELECT count(DISTINCT AnonID) AS users
    FROM read_csv(?, delim = '\t', quote = '') GROUP BY Query, ClickURL, QueryTime::DATE)''', [sys.argv[1]]).fetchall()
"""


@dataclass(frozen=True)
class Speed:
    duckdb: Cost
    importing: Cost
    eco: Cost
    found: float  # The share of planted events.
    others: int  # Events that were not planted.


def real_log(shared: Path, name: str, folder: Path) -> Workspace:
    file, columns = LOGS[name]
    workspace = _workspace(folder / name)
    import_clicks(workspace.stream(), [shared / "data/clicks" / file], ReadOptions(columns=columns))
    return workspace


def score(shared: Path, name: str, workspace: Workspace, show_errors: bool = False, **settings) -> dict:
    events = [
        {"label": event.label, "start": str(event.first_day), "peak": str(event.peak_day), "end": str(event.last_day)}
        for event in monthly.preview(workspace.stream(clicks=settings))
    ]
    truth = json.loads((shared / f"data/clicks/{name}.truth.json").read_text(encoding="utf-8"))
    return runpy.run_path(str(shared / "score/score_clicks.py"))["score"](events, truth, show_errors)


def events_by_chance(workspace: Workspace, folder: Path, seed: int) -> int:
    """How many events a log has once its times are shuffled among its rows."""
    rows = pa.concat_tables(map(pq.read_table, sorted(workspace.home.rglob("*.parquet"))))
    rows = rows.sort_by([(name, "ascending") for name in ("time", "query", "page")])
    times = rows["time"].take(np.random.default_rng(seed).permutation(len(rows)))
    rows = (
        rows.drop_columns(["time", "user"])
        .append_column("time", times)
        .append_column("user", pc.cast(rows["user"], "string"))
    )
    pq.write_table(rows, path := folder / "shuffled.parquet")
    stream = _workspace(Path(tempfile.mkdtemp(dir=folder))).stream()
    import_clicks(stream, [path])
    return len(monthly.preview(stream))


def speed(folder: Path, rows: int = 20_000_000, rival: bool = True) -> Speed:
    """Import and ECO, each as a fresh process, beside DuckDB counting distinct users per query, page and day."""
    log, home = folder / f"{rows}.tsv", folder / f"home-{rows}"
    planted = _generate(log, rows, 92)
    duckdb = python(home, "-c", COUNT_USERS, log) if rival else Cost(np.nan, np.nan)
    costs = eventdetect(home, "import", "clicks", log), eventdetect(home, "eco")
    log.unlink()
    eventdetect(home, "export", "clicks")
    events = list(map(json.loads, (home / "output").read_text(encoding="utf-8").splitlines()))
    others = sum(not any(one.is_found_by(event) for one in planted) for event in events)
    return Speed(duckdb, *costs, clicks_log.found_share(planted, events), others)


def fourth_and_twelfth_month(folder: Path, rows: int = 12_000_000) -> tuple[Cost, Cost]:
    """A year's log, run month by month as the DAG runs it."""
    log, home = folder / "year.tsv", folder / "home-year"
    _generate(log, rows, 365)
    eventdetect(home, "import", "clicks", log)
    log.unlink()
    months = monthly.logged_months(_workspace(home).stream())
    costs = [eventdetect(home, "eco", "--month", f"{month:%Y-%m}") for month in months]
    return costs[3], costs[11]


def _workspace(home: Path) -> Workspace:
    return Workspace(home, f"sqlite:///{home}/eventdetect.sqlite")


def _generate(log: Path, rows: int, days: int) -> list[clicks_log.Planted]:
    with ProcessPoolExecutor(1) as pool:  # A child's peak memory starts from its parent's, so this one stays small.
        return pool.submit(clicks_log.write, log, rows, days).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["quality", "sweep"])
    parser.add_argument("sweep", nargs="*", help="a setting and its values")
    arguments = parser.parse_args()
    if not SHARED.is_dir():
        raise SystemExit("skipped: needs the real data in ../shared")
    with tempfile.TemporaryDirectory() as scratch:
        for name in LOGS:
            _report(name, real_log(SHARED, name, Path(scratch)), Path(scratch), *arguments.sweep)


def _report(name: str, workspace: Workspace, folder: Path, setting: str = "", *values: str) -> None:
    for value in values:
        print(name, f"{setting} = {value}", score(SHARED, name, workspace, **{setting: json.loads(value)}))
    if not setting:
        print(name, "default", score(SHARED, name, workspace, show_errors=True))
        print(name, "paper", score(SHARED, name, workspace, preset="paper"))
        print(name, "events after five shuffles:", [events_by_chance(workspace, folder, seed) for seed in range(5)])


if __name__ == "__main__":
    main()
