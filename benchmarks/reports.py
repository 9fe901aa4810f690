"""Time searches, lists, Demand, the change feed and every page on a year of ten countries' polls.

    python -m benchmarks.reports [--home FOLDER] [--database URL]

A third of a year of the US polls in ../shared, the busiest country's, is detected. Its rows are then copied three times
along the calendar and into ten streams, and stored in order of time, as live polls would have left them. By default
this is done on SQLite and on a Postgres of its own. FOLDER keeps the data for the next run, and URL names the one
database to use. Each figure is the least of five calls in a running process.
"""

import argparse
import shutil
import time
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa
from starlette.testclient import TestClient

from benchmarks.news_data import SHARED
from deploy.postgres import Postgres
from eventdetect import pages
from eventdetect.collection.import_polls import import_polls
from eventdetect.operations import backfill
from eventdetect.reading import changes, reports, streams
from eventdetect.store import bulk, versions
from eventdetect.store.tables import metadata
from eventdetect.workspace import Workspace

COUNTRIES = ["US", "GB", "CA", "JP", "KR", "DE", "FR", "ES", "BR", "TR"]
THIRD = timedelta(days=122)
DAY = date(2026, 6, 17)
FIRST, LAST = date(2026, 4, 1), date(2026, 4, 1) + THIRD - timedelta(days=1)
LIMIT_MS = 300
COPIED = "slots queries documents profiles events event_queries event_documents event_terms event_versions"
BEATS = (
    "[streams.US]\nsources = []\n[streams.US.beats.economy]\nany = ['inflation', 'stocks', 'interest rate', 'tariff']"
)


def detect(source: Workspace) -> None:
    stream = source.stream("US", sources=[])
    import_polls(stream, [SHARED / "data/polls/polls-US.jsonl.gz"])
    backfill.backfill(stream, FIRST, LAST)


def multiply(source: Workspace, target: Workspace) -> None:
    with source.database.read() as old, target.database.write() as new:
        history = metadata.tables["streams"]
        cursor = reports.fetch(old, history.select())[0]
        cursor["first_slot"] -= 2 * THIRD
        new.execute(history.insert(), [cursor | {"stream": country} for country in COUNTRIES])
        for table in (metadata.tables[name] for name in COPIED.split()):
            in_third = (
                table.c.slot.between(cursor["first_slot"] + 2 * THIRD, cursor["last_slot"])
                if "slot" in table.c
                else sa.true()
            )
            rows = pa.Table.from_pylist(reports.fetch(old, table.select().where(in_third)))
            for back in (2, 1, 0):
                copies = pa.concat_tables(_copy(rows, table, number, back) for number in range(len(COUNTRIES)))
                when = next(name for name in ("slot", "first_slot", "sequence", "event_id") if name in table.c)
                bulk.load(new, table, copies.sort_by(when))
        versions.reserve(new, new.scalar(sa.select(sa.func.max(metadata.tables["event_versions"].c.sequence))))
        if new.dialect.name == "postgresql":
            new.exec_driver_sql("ANALYZE")  # As autovacuum would within a minute.


def _copy(rows: pa.Table, table: sa.Table, country: int, back: int) -> pa.Table:
    """The rows as one country's, so many thirds of a year earlier, with ids of their own."""
    copy = back * len(COUNTRIES) + country

    def changed(name: str) -> pa.ChunkedArray | pa.Array:
        column = rows[name]
        if name == "stream":
            return pa.repeat(COUNTRIES[country], len(rows))
        if pa.types.is_temporal(column.type):
            return pc.subtract(column, pa.scalar(back * THIRD)).cast(column.type)
        if name.endswith("sequence"):
            return pc.subtract(pc.multiply(column, 3 * len(COUNTRIES)), back * 10**9 + country - 2 * 10**9)
        if name.rpartition("_")[2] == "id" and pa.types.is_integer(column.type):
            return pc.bit_wise_xor(column, copy)
        if name.rpartition("_")[2] == "id" and pa.types.is_string(column.type):
            return pc.binary_join_element_wise(column, f"{copy:02}", "")
        return column

    return pa.table({name: changed(name) for name in table.c.keys()})  # noqa: SIM118


def cases(workspace: Workspace) -> Iterator[tuple[str, Callable[[], object]]]:
    def report(name: str) -> object:
        with workspace.database.read() as connection:
            return reports.read(connection, name, reports.Scope("US", DAY, DAY))

    site = TestClient(pages.create_app(lambda: workspace))
    day, month = f"from={DAY}&to={DAY}", f"from={DAY - timedelta(days=29)}&to={DAY}"
    biggest = report("event_days")[0]["event_id"]
    addresses = ["?q=earthquake", "?q=trump+OR+biden", '?q="world+cup"', f"?{day}", f"?{day}&beat=economy", "?"]
    addresses += ["?without=sport", "?when=7d", "?when=all", "demand?", f"demand?{month}", "demand?from=2025-01-01"]
    addresses += [
        f"brief?date={DAY}",
        f"event?id={biggest}",
        "why?q=arsenal",
        "filter?",
        "health?",
        "feed.atom?beat=economy",
    ]
    for address in addresses:
        yield f"page /{address}", partial(lambda path: site.get(f"/{path}&stream=US").raise_for_status(), address)
    for name in ("event_days", "daily_brief", "uncovered_queries"):
        yield f"report {name}, one day", partial(report, name)
    with workspace.database.write() as connection:
        cursor, last_day = versions.latest(connection), reports.Scope("US", LAST, LAST)
        touched = [row["event_id"] for row in reports.read(connection, "event_days", last_day)]
        versions.record(connection, "US", "news", touched)  # As a poll does.
    yield f"changes, a day's {len(touched)} events", lambda: list(changes.since(workspace.stream("US"), cursor))


def milliseconds(call: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        call()
        return 1000 * (time.perf_counter() - start)

    return min(once() for _ in range(5))


def measure(folder: Path, url: str) -> None:
    source = Workspace(folder / "source", f"sqlite:///{folder}/source/eventdetect.sqlite")
    (folder / "eventdetect.toml").write_text(BEATS)
    target = Workspace(folder, url)
    with target.database.read() as connection:
        is_filled = streams.with_events(connection)
    if not is_filled:
        detect(source)
        multiply(source, target)
    with target.database.read() as connection:
        events = reports.count(connection, metadata.tables["events"].select())
        print(f"{connection.dialect.name}, {events:,} events: ms, and the share of the {LIMIT_MS} ms allowed")
    for name, call in cases(target):
        taken = milliseconds(call)
        print(f"{name:56}{taken:6.0f}{taken / LIMIT_MS:6.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--home", type=Path, metavar="FOLDER")
    parser.add_argument("--database", metavar="URL")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = arguments.home or Path(scratch)
        measure(folder, arguments.database or f"sqlite:///{folder}/eventdetect.sqlite")
        if not arguments.database:
            server = Postgres(Path(scratch) / "postgres", password="benchmark", durable=False)
            try:
                with server:
                    measure(folder, server.url)
            finally:
                shutil.rmtree(server.folder)


if __name__ == "__main__":
    main()
