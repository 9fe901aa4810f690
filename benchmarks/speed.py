"""Time the product beside its rivals, in one run, as fresh processes.

    python -m benchmarks.speed [PART ...]

The parts are news, polls, live, commands, postgres, tenfold, clicks, months, airflow and reports, which take about
half an hour in all; and, only when named, hundred-million. Leave the machine otherwise idle.
"""

import csv
import json
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import polls_data, processes
from benchmarks.news_data import DOCUMENTS, LABELS, QUERIES, SHARED
from benchmarks.processes import Cost, eventdetect

# One slot through the same jobs as `eventdetect run`, whose clock cannot be set from the command line.
LIVE_SLOT = """
import sys
from datetime import datetime
from eventdetect.operations.run import run
from eventdetect.workspace import Workspace
assert run(Workspace().stream(sources=[]), now=datetime.fromisoformat(sys.argv[1])).detection.slots == 1
"""


def compare(work: str, ours: Cost, beside: str, theirs: Cost) -> None:
    print(f"{work}: {ours}; {beside}: {theirs}; ratio {ours.seconds / theirs.seconds:.2f}", flush=True)


def median(costs) -> Cost:
    costs = list(costs)
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.gib for cost in costs))


def files_to_events(home, documents=DOCUMENTS, queries=QUERIES, *period, url="") -> Cost:
    importing = eventdetect(home, "import", "documents", *documents, url=url)
    importing += eventdetect(home, "import", "queries", *queries, url=url)
    detecting = eventdetect(home, "backfill", "--from", "2023-01-01", *period, url=url)
    print(f"  {home.name}: import {importing}; backfill {detecting}", flush=True)
    return importing + detecting


class Parts:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def benchmark(self) -> tuple[Path, Cost]:
        return self.folder / "sqlite", files_to_events(self.folder / "sqlite")

    @cached_property
    def twenty_million(self):
        from benchmarks import clicks

        return clicks.speed(self.folder)

    @cached_property
    def script(self) -> Cost:
        """The quicker of the two scripts that a user might write. `benchmarks.rival` stems, and takes longer."""
        return processes.python(self.folder / "script", SHARED / "score/peer_news.py", "US", "GB")

    def polls(self) -> None:
        def to_events(country: str) -> Cost:
            (home := self.folder / country).mkdir()
            (home / "eventdetect.toml").write_text(f'streams.{country}.language = "{polls_data.LANGUAGES[country]}"')
            importing = eventdetect(home, "import", "polls", polls_data.polls(country), "--stream", country)
            return importing + eventdetect(home, "backfill", "--stream", country)

        start = time.perf_counter()
        with ThreadPoolExecutor(2) as cores:
            biggest_first = sorted(polls_data.LANGUAGES, key=lambda country: -polls_data.polls(country).stat().st_size)
            costs = dict(zip(biggest_first, cores.map(to_events, biggest_first), strict=True))
        ours = Cost(time.perf_counter() - start, max(cost.gib for cost in costs.values()))
        compare(f"Ten countries' polls, two at a time (the US: {costs['US']})", ours, "the script on 2023", self.script)

    def news(self) -> None:
        home, ours = self.benchmark
        compare("News, files to events", ours, "the script", self.script)
        print(f"  {(home / 'eventdetect.sqlite').stat().st_size / 1e6:.0f} MB stored")

    def live(self) -> None:
        costs = []
        for last in date(2023, 1, 14), date(2023, 8, 14):
            files_to_events(home := self.folder / f"until-{last}", DOCUMENTS, QUERIES, "--to", last)
            slots = (f"{last + timedelta(days=1)}T{hour:02}:05Z" for hour in range(3, 24, 3))
            costs.append(median(processes.python(home, "-c", LIVE_SLOT, slot) for slot in slots))
            shutil.rmtree(home)
        compare("One live slot after eight months", costs[1], "after two weeks", costs[0])

    def commands(self) -> None:
        home, labels = self.benchmark[0], self.folder / "labels.csv"
        runs = (json.loads(line) for path in LABELS for line in path.read_text(encoding="utf-8").splitlines())
        with labels.open("w", encoding="utf-8", newline="") as out:
            rows = ([run[name] for name in ("query", "first_slot", "last_slot", "story")] for run in runs)
            csv.writer(out).writerows([("query", "from", "to", "event"), *rows])
        for command in (
            ["--help"],
            ["status"],
            ["events"],
            ["why", "Turkey earthquake"],
            ["brief"],
            ["export", "news"],
            ["evaluate", labels],
            ["import", "documents", *DOCUMENTS],
        ):
            cost = median(eventdetect(home, *command, check=command != ["status"]) for _ in range(5))
            print(f"eventdetect {' '.join(word for word in command if isinstance(word, str))}: {cost}", flush=True)
        shutil.copytree(home, common := self.folder / "common")
        (common / "word.csv").write_text("observed_at,query\n2023-08-17T01:00Z,the\n2023-08-17T01:00Z,new\n")
        eventdetect(common, "import", "queries", common / "word.csv")
        print(f"A slot whose queries are 'the' and 'new': {eventdetect(common, 'backfill', '--from', '2023-08-17')}")

    def postgres(self) -> None:
        from deploy.postgres import Postgres

        with Postgres(self.folder / "server", "benchmark") as server:
            ours = files_to_events(self.folder / "postgres", url=server.url)
            eventdetect(self.folder / "postgres", "export", "news", url=server.url)
        shutil.rmtree(server.folder)
        eventdetect(self.benchmark[0], "export", "news")
        assert (self.benchmark[0] / "output").read_bytes() == (self.folder / "postgres/output").read_bytes()
        compare("The same events on Postgres", ours, "SQLite", self.benchmark[1])

    def tenfold(self) -> None:
        processes.python(files := self.folder / "files", "-m", "benchmarks.news_tenfold", files)
        ours = files_to_events(
            self.folder / "tenfold", sorted(files.glob("documents*")), sorted(files.glob("queries*"))
        )
        shutil.rmtree(self.folder / "tenfold")
        compare("Ten times the documents and queries", ours, "the benchmark", self.benchmark[1])

    def clicks(self) -> None:
        run = self.twenty_million
        compare("20 million clicks, import and ECO", run.importing + run.eco, "DuckDB", run.duckdb)
        print(f"  {sum(path.stat().st_size for path in self.folder.rglob('*.parquet')) / 1e6:.0f} MB of Parquet")
        print(f"  import {run.importing}; ECO {run.eco}; found {run.found:.0%} of the planted, and {run.others} others")

    def hundred_million(self) -> None:
        from benchmarks import clicks

        small, large = self.twenty_million, clicks.speed(self.folder, 100_000_000, rival=False)
        compare("100 million clicks", large.importing + large.eco, "20 million", small.importing + small.eco)

    def months(self) -> None:
        from benchmarks import clicks

        fourth, twelfth = clicks.fourth_and_twelfth_month(self.folder)
        compare("ECO for the twelfth month", twelfth, "the fourth", fourth)

    def airflow(self) -> None:
        subprocess.run([sys.executable, "-m", "benchmarks.airflow"], check=True)

    def reports(self) -> None:
        subprocess.run([sys.executable, "-m", "benchmarks.reports"], check=True)


if __name__ == "__main__":
    usual = ["news", "polls", "live", "commands", "postgres", "tenfold", "clicks", "months", "airflow", "reports"]
    if not {*sys.argv[1:]} <= {*usual, "hundred-million"}:
        sys.exit(__doc__)
    with TemporaryDirectory() as scratch:
        parts = Parts(Path(scratch))
        for part in sys.argv[1:] or usual:
            if DOCUMENTS or part in ("clicks", "months", "hundred-million"):
                getattr(parts, part.replace("-", "_"))()
            else:
                print(f"{part}: skipped, as it needs the real data in ../shared")
