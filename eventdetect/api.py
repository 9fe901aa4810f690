"""The Python API: DataFrames in, DataFrames out, through the same jobs as the command line."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import sqlalchemy as sa

from eventdetect.errors import EventDetectError
from eventdetect.reading import changes as feed
from eventdetect.reading import exports, reports
from eventdetect.settings import beats
from eventdetect.settings.checks import convert
from eventdetect.settings.files import ReadOptions
from eventdetect.workspace import Stream, Workspace

Day = date | str | None


def detect_news(
    queries: pd.DataFrame,
    documents: pd.DataFrame,
    *,
    first_day: Day = None,
    last_day: Day = None,
    settings: Mapping[str, Any] | None = None,
    timezone: str = "UTC",
    keep: Path | str | None = None,
) -> pd.DataFrame:
    """Find the events behind popular queries. The result has a row for each, with the fields of `export news`.

    `queries` has the columns observed_at, query and perhaps rank; `documents` has url, title, published_at and perhaps
    snippet. `settings` has the shape of a stream's table in the settings file. `timezone` is that of times that have
    none. `keep` is a new folder in which to keep the results, for `report`. Nothing is requested from the network.
    """
    from eventdetect.collection import importing
    from eventdetect.operations import backfill

    options = convert({"timezone": timezone}, ReadOptions, {})
    with _temporary(settings, keep) as (stream, folder):
        importing.import_queries(stream, [_saved(queries, folder / "queries")], options)
        importing.import_documents(stream, [_saved(documents, folder / "documents")], options)
        if len(queries):
            backfill.backfill(stream, _day(first_day), _day(last_day))
        return _events(stream, "news")


def detect_clicks(
    clicks: pd.DataFrame,
    *,
    columns: Mapping[str, str] | None = None,
    settings: Mapping[str, Any] | None = None,
    timezone: str = "UTC",
    keep: Path | str | None = None,
) -> pd.DataFrame:
    """Find the events in a click log. The result has a row for each, with the fields of `export clicks`.

    `clicks` has the columns user, query, time, page and perhaps rank. `columns` names others, as `--column` does:
    `{"count": "impressions"}` for totals, or `{"session": "session_id"}`. The rest is as for `detect_news`.
    """
    from eventdetect.clicks import import_clicks, monthly

    options = convert({"timezone": timezone, "columns": dict(columns or {})}, ReadOptions, {})
    with _temporary(settings, keep) as (stream, folder):
        import_clicks.import_clicks(stream, [_saved(clicks, folder / "clicks")], options)
        monthly.run(stream)
        return _events(stream, "clicks")


def report(
    name: str,
    *,
    first_day: Day = None,
    last_day: Day = None,
    event: str | None = None,
    query: str | None = None,
    beat: str | None = None,
    section: str | None = None,
    stream: str = "default",
    home: Path | str | None = None,
    database_url: str | None = None,
) -> pd.DataFrame:
    """One of the SQL reports. With neither `home` nor `database_url`, it reads what the command line would."""
    with _opened(home, database_url) as workspace, workspace.database.read() as connection:
        on = beats.chosen(workspace.stream(stream).settings.beats, beat, [section] if section else [])
        scope = reports.Scope(stream, _day(first_day), _day(last_day), query=query, beats=on)
        statement = reports.select(connection, name, reports.scope_of(connection, scope, event))
        return _frame(connection.execute(statement).all(), statement.selected_columns.keys())


def changes(
    since: int = 0,
    *,
    kind: exports.Kind | None = None,
    stream: str = "default",
    home: Path | str | None = None,
    database_url: str | None = None,
) -> pd.DataFrame:
    """The latest change of each event after a cursor, as `eventdetect changes` prints them."""
    with _opened(home, database_url) as workspace:
        rows = list(feed.since(workspace.stream(stream), since, kind))
    return _frame(rows, ["cursor", "change", "kind", "id", "successor", "event"])


@contextmanager
def _opened(home: Path | str | None, database_url: str | None) -> Iterator[Workspace]:
    if home and not Path(home).expanduser().is_dir():
        raise EventDetectError(f"there is no folder {home}")
    workspace = _at(Path(home), database_url) if home else Workspace(database_url=database_url)
    try:
        yield workspace
    finally:
        workspace.database.engine.dispose()


def _at(home: Path, database_url: str | None = None) -> Workspace:
    """A home with its own SQLite file, whatever EVENTDETECT_DB says."""
    file = home.expanduser().absolute() / "eventdetect.sqlite"
    return Workspace(home, database_url or sa.URL.create("sqlite", database=str(file)).render_as_string())


@contextmanager
def _temporary(settings: Mapping[str, Any] | None, keep: Path | str | None) -> Iterator[tuple[Stream, Path]]:
    """An empty stream with no sources, and a private folder for its input."""
    if keep and any(Path(keep).expanduser().glob("*")):
        raise EventDetectError(f"{keep} is not empty: keep the results in a new folder")
    with TemporaryDirectory(prefix="eventdetect-") as folder:
        stream = _at(Path(keep or folder)).stream(**{**(settings or {}), "sources": []})
        try:
            yield stream, Path(folder)
        except EventDetectError as error:
            # The caller gave a DataFrame, so the file's name and the advice about `--column` would only puzzle.
            message = re.sub(rf"{re.escape(folder)}/(\w+)\.parquet", r"\1", str(error))
            raise EventDetectError(re.sub(r": [^:]*--column.*", "", message)) from None
        finally:
            stream.database.engine.dispose()


def _saved(frame: pd.DataFrame, name: Path) -> Path:
    if any(level and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index()
    # A column of objects may mix 1923 with "oscars", which Parquet cannot hold.
    mixed = {column: "string" for column, kind in frame.dtypes.items() if pd.api.types.is_object_dtype(kind)}
    path = name.with_suffix(".parquet")
    frame.astype(mixed).rename(columns=str).to_parquet(path, index=False, compression=None)
    return path


def _events(stream: Stream, kind: exports.Kind) -> pd.DataFrame:
    with stream.database.read() as connection:
        return _frame(list(exports.READERS[kind](connection, stream.name)), exports.FIELDS[kind])


def _frame(rows: Iterable[Any], columns: list[str]) -> pd.DataFrame:
    frame = pd.DataFrame.from_records(rows, columns=columns)
    days = [column for column in columns if column.rpartition("_")[2] == "day"]
    return frame.astype(dict.fromkeys(days, "datetime64[s]"))


def _day(day: Day) -> date | None:
    try:
        day = date.fromisoformat(day) if isinstance(day, str) else day
    except ValueError:
        raise EventDetectError(f"{day!r} is not a day such as 2024-03-12") from None
    return day.date() if isinstance(day, datetime) else day
