"""What Airflow adds: a range backfill beside the command line, and parsing the DAG files beside an empty DAG.

    python -m benchmarks.airflow [--checks]

`--checks` also runs the scheduler's two backfill scenarios on the real data, which takes several minutes.
"""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from datetime import date
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.news_data import DOCUMENTS, QUERIES
from deploy.settings import PROJECT
from tests.airflow import scenarios
from tests.airflow.driver import BACKFILL, Airflow, clean_environment, started
from tests.conftest import empty_database

FIRST_DAY = "2023-01-01"
EMPTY_DAG = 'from airflow.sdk import DAG\n\nempty = DAG("empty")\n'
# Airflow's DAG processor has imported this much, and frozen it, before it forks to parse a file.
PARSE = """
import gc, sys, time
from airflow.dag_processing.dagbag import DagBag
gc.freeze()
start = time.process_time()
bag = DagBag(sys.argv[1])
assert bag.dags and not bag.import_errors, bag.import_errors
print(time.process_time() - start)
"""


def parse_seconds(folder: Path, repeats: int = 5) -> tuple[float, float]:
    """All the DAG files, and an empty DAG: the median CPU time of fresh processes. `folder` is for scratch."""
    (folder / "empty.py").write_text(EMPTY_DAG)
    variables = clean_environment() | {
        "AIRFLOW_HOME": str(folder),
        "AIRFLOW__CORE__PLUGINS_FOLDER": str(PROJECT / "plugins"),
    }

    def once(path: Path) -> float:
        printed = subprocess.check_output([sys.executable, "-c", PARSE, path], env=variables, cwd=PROJECT)
        return float(printed.split()[-1])

    ours, empty = (
        statistics.median(once(path) for _ in range(repeats)) for path in (PROJECT / "dags", folder / "empty.py")
    )
    return ours, empty


def range_backfill_seconds(airflow: Airflow, folder: Path) -> tuple[float, float]:
    """The news benchmark from trigger to finished run, and by the command line on the same Postgres server."""
    with empty_database(airflow.cluster.postgres.url) as url:
        cli = command_line(folder, url)
        scenarios.load(airflow, cli, "range", QUERIES, DOCUMENTS)
        with airflow.unpaused(BACKFILL):
            start = time.perf_counter()
            run = airflow.trigger(BACKFILL, stream="range", **{"from": FIRST_DAY})
        middle = time.perf_counter()
        cli("backfill", "--from", FIRST_DAY, "--stream", "range")
        end = time.perf_counter()
        airflow.check(BACKFILL, run)
        scenarios.assert_same(airflow, cli, "range")
    return middle - start, end - middle


def check_backfills(airflow: Airflow, folder: Path) -> None:
    cli = command_line(folder)
    for stream in ("parallel", "earlier"):
        scenarios.load(airflow, cli, stream, QUERIES, DOCUMENTS)
    scenarios.parallel_backfill(airflow, cli, "parallel", date(2023, 2, 6), date(2023, 2, 7))
    print("Two days with runs in parallel, and a cleared run, give the command line's events.")
    scenarios.earlier_backfill(airflow, cli, "earlier", date(2023, 2, 27), date(2023, 3, 1), date(2023, 3, 31))
    print("27 and 28 February, backfilled after March and beside a scheduled run, equal one run in order.")


def command_line(home: Path, url: str = "") -> Callable[..., subprocess.CompletedProcess[str]]:
    variables = clean_environment() | {"EVENTDETECT_HOME": str(home), "EVENTDETECT_DB": url}
    run = partial(subprocess.run, env=variables, cwd=PROJECT, check=True, stdout=subprocess.PIPE, text=True)
    return lambda *arguments: run([sys.executable, "-m", "eventdetect", *map(str, arguments)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checks", action="store_true")
    checks = parser.parse_args().checks
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        ours, empty = parse_seconds(folder)
        print(f"Parsing the DAG files: {ours:.2f} s; an empty DAG: {empty:.2f} s; {ours - empty:+.2f} s (limit 0.2)")
        if not DOCUMENTS:
            sys.exit("The rest needs the real data in ../shared.")
        with started(folder / "deployment") as airflow:
            ours, cli = range_backfill_seconds(airflow, folder / "timed")
            print(f"Range backfill in Airflow: {ours:.1f} s; command line: {cli:.1f} s; {ours - cli:+.1f} s (limit 30)")
            if checks:
                check_backfills(airflow, folder / "checked")


if __name__ == "__main__":
    main()
