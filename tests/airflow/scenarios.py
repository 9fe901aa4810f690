"""What a scheduler must get right, on any data. `cli` runs a command on another home, for comparison."""

from datetime import UTC, datetime, timedelta

from eventdetect import slots
from eventdetect.collection.importing import import_documents, import_queries
from eventdetect.operations.backfill import backfill
from tests.airflow.driver import NEWS

DAY = timedelta(days=1)


def load(airflow, cli, stream, queries, documents):
    import_queries(airflow.stream(stream), queries)
    import_documents(airflow.stream(stream), documents)
    cli("import", "queries", *queries, "--stream", stream)
    cli("import", "documents", *documents, "--stream", stream)


def assert_same(airflow, cli, stream, kind="news"):
    expected = cli("export", kind, "--stream", stream).stdout.splitlines()
    assert expected
    assert airflow.export(stream, kind).splitlines() == expected


def backfill_days(airflow, stream, first_day, last_day, at_once):
    bounds = slots.first_of(first_day).isoformat(), slots.last_of(last_day).isoformat()
    return airflow.backfill(NEWS, *bounds, at_once, streams=[stream])


def parallel_backfill(airflow, cli, stream, first_day, last_day):
    """Runs in parallel give the command line's events, and so do tasks that are cleared and run again."""
    with airflow.unpaused(NEWS):
        runs = backfill_days(airflow, stream, first_day, last_day, at_once=4)
        cli("backfill", "--from", first_day, "--to", last_day, "--stream", stream)
        airflow.finish(NEWS)
        airflow.check(NEWS, *runs)
        assert len(runs) == 8 * ((last_day - first_day).days + 1)
        first, second = (airflow.run(NEWS, run) for run in runs[:2])
        assert second["start_date"] < first["end_date"]
        assert_same(airflow, cli, stream)

        airflow.clear(NEWS, runs[2])
    airflow.check(NEWS, runs[2])
    assert airflow.result(NEWS, runs[2], "stream.filter_and_assign")["slots"] == 0
    assert_same(airflow, cli, stream)


def earlier_backfill(airflow, cli, stream, first_day, processed_from, processed_to):
    """Backfilling the days before those already processed, beside a scheduled run, equals one run in order."""
    backfill(airflow.stream(stream), processed_from, processed_to)
    before = airflow.export(stream, "news")
    recent = airflow.home / "recent.csv"  # Without it, the schedule would pass over a stream that is no longer fed.
    recent.write_text(f"observed_at,query\n{datetime.now(UTC) - DAY:%Y-%m-%d %H:%M},weather\n")
    import_queries(airflow.stream(stream), [recent])
    cli("import", "queries", recent, "--stream", stream)
    with airflow.unpaused(NEWS):
        airflow.finish(NEWS)
        airflow.configure(f"[streams.{stream}]\nsources = []\n")
        runs = backfill_days(airflow, stream, first_day, processed_from - DAY, at_once=2)
        scheduled = airflow.runs(NEWS, run_type="scheduled")[-1]["dag_run_id"]
        airflow.clear(NEWS, scheduled)  # Sooner than waiting up to three hours for the next.
        cli("backfill", "--from", first_day, "--to", datetime.now(UTC).date(), "--stream", stream)
    airflow.check(NEWS, scheduled, *runs)
    assert airflow.run(NEWS, scheduled)["start_date"] < airflow.run(NEWS, runs[-1])["end_date"]
    assert_same(airflow, cli, stream)
    assert airflow.export(stream, "news") != before
    rebuilt = [airflow.result(NEWS, run, "stream.filter_and_assign")["rebuilt"] for run in runs]
    assert not any(rebuilt[:-3]), "only a backfill's last runs may rebuild"
