"""Time every report and page on ten times the benchmark's events, on SQLite and Postgres.

    python -m benchmarks.reports [--home FOLDER]

Both detectors run on the real data in ../shared, unless FOLDER holds their results from an earlier run. Each event is
then copied ten times over the same days, with the click logs moved to the days of the news, so a day has ten times
the events too. Each figure is the median of five calls in a running process.
"""

import argparse
import io
import shutil
import statistics
import time
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa
from starlette.testclient import TestClient

import eventdetect
from deploy.postgres import Postgres
from eventdetect import pages
from eventdetect.clicks import import_clicks, monthly
from eventdetect.collection import importing
from eventdetect.operations import backfill
from eventdetect.reading import export, listing, reports, verdicts
from eventdetect.reading.reports import Scope
from eventdetect.settings.files import ReadOptions
from eventdetect.store import bulk, views
from eventdetect.store.tables import click_events, inputs, metadata, news, records
from eventdetect.workspace import Workspace

DATA = Path(__file__).parents[2] / "shared" / "data"
COPIES = 10
LIMIT_MS = 300
DAY = date(2023, 4, 12)
MOVED_DAYS = {"aol": 6209, "bestbuy": 4207}  # Both logs then cover March to May 2023.
IDS = {"id", "event_id", "assigned_id", "nearest_id", "runner_up_id"}
COPIED = [news.events, news.profiles, news.event_queries, news.event_documents, news.event_keywords, records.aliases]
COPIED += [table for name, table in metadata.tables.items() if name.startswith("click_event")]


def detect(workspace: Workspace) -> None:
    stream = workspace.stream()
    importing.import_documents(stream, sorted(DATA.glob("news/documents-*")))
    importing.import_queries(stream, [DATA / f"news/queries-{chart}.csv.gz" for chart in ("US", "GB")])
    backfill.backfill(workspace.stream(sources=[]), date(2023, 1, 1))
    logs = {"aol": ("aol.tsv.gz", {}), "bestbuy": ("bestbuy.csv.gz", {"page": "sku", "time": "query_time"})}
    for name, (file, columns) in logs.items():
        import_clicks.import_clicks(workspace.stream(name), [DATA / "clicks" / file], ReadOptions(columns=columns))
        monthly.run(workspace.stream(name))


def multiply(source: Workspace, target: Workspace) -> None:
    with source.database.read() as old, target.database.write() as new:
        for table in (news.streams, inputs.slots):
            new.execute(table.insert(), reports.fetch(old, table.select()))
        held = inputs.documents.c.id.in_(sa.select(news.event_documents.c.document_id))
        bulk.load(
            new, inputs.documents, pa.Table.from_pylist(reports.fetch(old, inputs.documents.select().where(held)))
        )
        moved = {row.id: MOVED_DAYS[row.stream] for row in old.execute(click_events.click_events.select())}
        for table in COPIED:
            found = reports.fetch(old, table.select())
            rows = pa.Table.from_pylist([_moved(row, moved) for row in found] if "click" in table.name else found)
            for copy in range(COPIES):
                bulk.load(new, table, _renamed(rows, IDS | ({"query_key"} if table is news.profiles else set()), copy))
        if new.dialect.name == "postgresql":
            new.exec_driver_sql("ANALYZE")  # As autovacuum would within a minute.


def _moved(row: reports.Row, moved: dict[str, int]) -> reports.Row:
    shift = moved[row.get("event_id") or row["id"]]
    days = {name: date.fromordinal(day.toordinal() + shift) for name, day in row.items() if isinstance(day, date)}
    return row | days | ({"stream": "default"} if "stream" in row else {})


def _renamed(rows: pa.Table, names: set[str], copy: int) -> pa.Table:
    return pa.table(
        {
            name: pc.binary_join_element_wise(rows[name], str(copy), "-") if copy and name in names else rows[name]
            for name in rows.column_names
        }
    )


def cases(workspace: Workspace) -> Iterator[tuple[str, Callable[[], object]]]:
    def reading(read: Callable[..., object], *arguments: object) -> Callable[[], object]:
        def call() -> object:
            with workspace.database.read() as connection:
                return read(connection, *arguments)

        return call

    with workspace.database.read() as connection:
        big = {
            kind: listing.find(connection, Scope("default"), kind=kind, limit=1).events[0]["event_id"]
            for kind in ("news", "clicks")
        }
    for name, view in views.catalogue().items():
        yield f"report {name}, one day", reading(reports.read, name, Scope("default", DAY, DAY))
        if any(column.endswith("event_id") for column in view.columns):
            event = big["clicks" if name.startswith("click") else "news"]
            yield f"report {name}, one event", reading(reports.read, name, Scope("default", events=[event]))
    yield "why", reading(verdicts.explain, Scope("default", query="arsenal"), 100)
    site = TestClient(pages.create_app(lambda: workspace))
    addresses = ["", "?from=2023-04-10&to=2023-04-16", "?from=2023-01-01", "?q=earthquake", "?kind=clicks"]
    addresses += [f"event?id={event}" for event in big.values()]
    for address in (
        *addresses,
        "brief",
        f"brief?date={DAY}",
        "demand",
        "why?q=arsenal",
        "filter",
        "health",
        "feed.atom",
    ):
        yield f"page /{address}", partial(lambda path: site.get(f"/{path}").raise_for_status(), address)
    url = workspace.database.engine.url.render_as_string(hide_password=False)
    as_frame = partial(eventdetect.report, home=workspace.home, database_url=url)
    yield "API daily_brief, one day", partial(as_frame, "daily_brief", first_day=DAY, last_day=DAY)


def milliseconds(call: Callable[[], object], times: int = 5) -> float:
    def once() -> float:
        start = time.perf_counter()
        call()
        return 1000 * (time.perf_counter() - start)

    return statistics.median(once() for _ in range(times))


def _on_sqlite(home: Path) -> Workspace:
    return Workspace(home, f"sqlite:///{home}/eventdetect.sqlite")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--home", type=Path, help="where to keep the detectors' results for the next run")
    home = parser.parse_args().home
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        source = _on_sqlite(home or folder / "source")
        detect(source)
        server = Postgres(folder / "postgres", password="benchmark", durable=False)
        try:
            with server:
                compare(source, [_on_sqlite(folder / "sqlite"), Workspace(folder / "other", server.url)])
        finally:
            shutil.rmtree(server.folder)


def compare(source: Workspace, targets: list[Workspace]) -> None:
    for target in targets:
        multiply(source, target)
    with targets[0].database.read() as connection:
        print(f"{listing.find(connection, Scope(), limit=1).total:,} events")
    print(f"{'ms':52}{'SQLite':>8}{'Postgres':>10}")
    slowest = 0.0
    for (name, on_sqlite), (_, on_postgres) in zip(*map(cases, targets), strict=True):
        times = milliseconds(on_sqlite), milliseconds(on_postgres)
        slowest = max(slowest, *times)
        print(f"{name:52}{times[0]:8.0f}{times[1]:10.0f}", flush=True)
    print(f"The slowest takes {slowest / LIMIT_MS:.2f} of the {LIMIT_MS} ms allowed.")
    once, *tenfold = (
        milliseconds(partial(export.export, workspace.stream(), "news", "jsonl", io.StringIO()), times=1)
        for workspace in (source, *targets)
    )
    print(f"export news: {once:.0f} ms; of {COPIES} times the events, {tenfold[0] / once:.1f}x on SQLite", end="")
    print(f" and {tenfold[1] / once:.1f}x on Postgres")


if __name__ == "__main__":
    main()
