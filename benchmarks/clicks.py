"""ECO's speed. `benchmarks.speed` times it on generated logs, and this times it on hard ones:

python -m benchmarks.clicks
"""

import json
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from benchmarks import clicks_log
from benchmarks.clicks_quality import RealLog
from benchmarks.processes import Cost, eventdetect, python
from eventdetect.clicks import monthly
from eventdetect.workspace import Workspace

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


def _seconds(log: RealLog, rows: pa.Table) -> tuple[float, int]:
    """Processor time, and the number of events."""
    start = time.process_time()
    events = log.events(rows)
    return time.process_time() - start, len(events)


def all_at_once(log: RealLog) -> None:
    """With each user copied, what two people asked looks like a burst of six."""
    users = log.rows["user"].to_numpy()
    copies = pa.concat_tables(log.rows.set_column(0, "user", pa.array(users + np.uint64(n))) for n in range(3))
    (one, _), (three, events) = _seconds(log, log.rows), _seconds(log, copies)
    print(f"AOL's users three times over: {three / one:.1f} times one copy ({one:.1f} s), {events} events")


def further_events(log: RealLog, count: int = 500, users: int = 30) -> None:
    random, event = np.random.default_rng(0), np.repeat(np.arange(count), users)
    times = random.choice(log.rows["time"].to_numpy(), count)[event] + random.integers(86_400, size=len(event)) * 10**6
    planted = {
        "user": random.integers(2**63, size=len(event), dtype=np.uint64),
        "query": [f"story{n} {random.choice(['', 'news', 'video'])}".strip() for n in event],
        "time": np.minimum(times, log.rows["time"].to_numpy().max()),
        "page": [f"/story{n}" for n in event],
        "rank": pa.nulls(len(event), pa.int32()),
    }
    more = pa.concat_tables([log.rows, pa.table(planted, schema=log.rows.schema)])
    (plain, few), (busy, many) = _seconds(log, log.rows), _seconds(log, more)
    print(f"Each of {many - few} further events: {1000 * (busy - plain) / (many - few):.1f} ms")


def long_tailed(log: RealLog, copies: int = 80) -> None:
    """Each copy of the users is moved in time, and half of its queries get a random extra word."""
    random, path, home = np.random.default_rng(0), log.folder / "long.tsv", log.folder / "home-long"
    rows, times = log.rows, log.rows["time"].to_numpy().astype("datetime64[s]")
    words = pc.ascii_split_whitespace(rows["query"]).combine_chunks().flatten().unique()
    span, user = times.max() - times.min(), np.unique(rows["user"], return_inverse=True)[1]

    def copy(number: int) -> pa.Table:
        longer = pc.binary_join_element_wise(
            rows["query"], words.take(random.integers(len(words), size=len(rows))), " "
        )
        columns = {
            "AnonID": user * copies + number,
            "Query": pc.if_else(random.random(len(rows)) < 0.5, longer, rows["query"]),
            "QueryTime": times.min() + (times - times.min() + span * number // copies) % span,
            "ClickURL": rows["page"],
        }
        return pa.table(columns)

    options = pyarrow.csv.WriteOptions(delimiter="\t", quoting_style="none", quoting_header="none")
    with pyarrow.csv.CSVWriter(path, copy(0).schema, write_options=options) as writer:
        for number in range(copies):
            writer.write(copy(number))
    spent = [os.times()]
    for command in (
        ("-c", COUNT_USERS, path),
        ("-m", "eventdetect", "import", "clicks", path),
        ("-m", "eventdetect", "eco"),
    ):
        cost = python(home, *command)
        spent.append(os.times())
    duckdb, importing, eco = np.diff([moment.children_user + moment.children_system for moment in spent])
    print(
        f"{copies * len(rows):,} long-tailed clicks: import {importing / duckdb:.1f} and ECO {eco / duckdb:.1f} times "
        f"DuckDB's scan ({duckdb:.0f} s of processor time); ECO's peak {cost.gib:.1f} GiB"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        aol = RealLog("aol", Path(scratch))
        aol.events()  # So that no timing pays for imports.
        all_at_once(aol)
        further_events(aol)
        long_tailed(aol)
