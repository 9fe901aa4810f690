"""`eventdetect import`."""

from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from eventdetect.cli.common import StreamName, day_option, open_stream, progress_bar
from eventdetect.errors import EventDetectError
from eventdetect.wording import count

if TYPE_CHECKING:
    from eventdetect.collection.importing import Imported
    from eventdetect.settings.files import DateOrder, ReadOptions

app = typer.Typer()
kinds = typer.Typer(help="Import CSV, TSV, JSON or Parquet files, gzipped or not.", no_args_is_help=True)
app.add_typer(kinds, name="import")

Files = Annotated[list[Path], typer.Argument(metavar="FILE...", readable=False, show_default=False)]
Columns = Annotated[
    list[str] | None,
    typer.Option(
        "--column", metavar="OURS=YOURS", help="A column's name in the file, or its place from 1. May be given again."
    ),
]
Timezone = Annotated[
    str | None, typer.Option(metavar="NAME", help="The time zone of times that have no offset. Default: UTC.")
]
Dates = Annotated[Literal["day-first", "month-first"] | None, typer.Option(help="How to read 01/02/2024.")]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="Such as cp1252 or utf-16. Default: utf-8.")]
TimeFormat = Annotated[str | None, typer.Option(metavar="FORMAT", help="How times are written, such as %y%m%d%H%M%S.")]
Day = Annotated[date | None, day_option("--day", "The day of a file that has no dates.")]


@kinds.command()
def queries(
    files: Files,
    column: Columns = None,
    timezone: Timezone = None,
    dates: Dates = None,
    time_format: TimeFormat = None,
    day: Day = None,
    encoding: Encoding = None,
    stream: StreamName = "default",
) -> None:
    """Popular queries, or Google's Trending Now exports.

    Columns: observed_at, query, and optionally rank and volume.
    """
    from eventdetect.collection.importing import import_queries

    options = read_options(column, timezone, dates, encoding, time_format, day)
    with progress_bar() as progress:
        done = import_queries(open_stream(stream), files, options, progress)
    report(done, f"{count(done.rows, 'row')}, {done.stored:,} new")


@kinds.command()
def polls(files: Files, timezone: Timezone = None, encoding: Encoding = None, stream: StreamName = "default") -> None:
    """Recorded polls of Google Trends, one a line, as JSON.

    Fields: observed_at, and trends, each with query, traffic and news (title, and optionally url).
    """
    from eventdetect.collection.import_polls import import_polls

    with progress_bar() as progress:
        done = import_polls(open_stream(stream), files, read_options(None, timezone, None, encoding), progress)
    report(done, f"{count(done.rows, 'poll')}, {count(done.stored, 'new sighting')}")


@kinds.command()
def documents(
    files: Files,
    column: Columns = None,
    timezone: Timezone = None,
    dates: Dates = None,
    time_format: TimeFormat = None,
    day: Day = None,
    encoding: Encoding = None,
    stream: StreamName = "default",
) -> None:
    """News articles or posts.

    Columns: url, title, published_at, and optionally snippet and outlet.
    """
    from eventdetect.collection.importing import import_documents

    options = read_options(column, timezone, dates, encoding, time_format, day)
    with progress_bar() as progress:
        done = import_documents(open_stream(stream), files, options, progress)
    report(done, f"{count(done.rows, 'row')}, {count(done.stored, 'new document')}")


@kinds.command()
def clicks(
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE]...", readable=False, show_default=False)] = None,
    column: Columns = None,
    timezone: Timezone = None,
    dates: Dates = None,
    time_format: TimeFormat = None,
    day: Day = None,
    encoding: Encoding = None,
    stream: StreamName = "default",
) -> None:
    """Search logs, daily totals, access logs or OpenSearch UBI exports. With no FILE, the new files in the inbox.

    Columns: user, query, time, page, and optionally rank. For a log without clicks, give `--column page=`.
    For sessions in place of users, give `--column session=NAME`, and for totals `--column count=NAME`.
    """
    from eventdetect.clicks.import_clicks import import_clicks, inbox, ready_files
    from eventdetect.files.inbox import passed_over
    from eventdetect.workspace import Workspace

    options, opened = read_options(column, timezone, dates, encoding, time_format, day), open_stream(stream)
    if not files:
        files = [path for log in ready_files(opened) for path in log]
        for path, why in passed_over(opened.home, {stream, *Workspace().settings.names()}):
            typer.echo(f"Passed over {path}. {why}", err=True)
    if not files:
        typer.echo(f"No new file is ready in {inbox(opened)}.")
    with progress_bar() as progress:
        done = import_clicks(opened, files, options, progress)
    for line in done.lines():
        typer.echo(line)
    if done.set_aside:
        typer.echo(f"Set aside {count(done.set_aside, 'unreadable row')}: see {', '.join(done.reports)}", err=True)


@kinds.command()
def pages(files: Files, column: Columns = None, encoding: Encoding = None, stream: StreamName = "default") -> None:
    """A catalogue, which gives names to the pages or products of a click log.

    Columns: page, title, and optionally url.
    """
    from eventdetect.operations.import_pages import import_pages

    with progress_bar() as progress:
        done = import_pages(open_stream(stream), files, read_options(column, None, None, encoding), progress)
    report(done, count(done.stored, "page"))


def read_options(
    columns: list[str] | None,
    timezone: str | None,
    dates: "DateOrder | None",
    encoding: str | None,
    time_format: str | None = None,
    day: date | None = None,
) -> "ReadOptions | None":
    from eventdetect.settings.files import ReadOptions

    if not (columns or timezone or dates or encoding or time_format or day):
        return None
    if not all("=" in column for column in columns or []):
        raise EventDetectError("--column takes our name and the file's, as in --column query=search_term")
    try:
        pairs = dict(column.split("=", 1) for column in columns or [])
        return ReadOptions(
            columns=pairs,
            timezone=timezone or "UTC",
            dates=dates,
            encoding=encoding or "utf-8",
            time_format=time_format,
            day=day,
        )
    except ValueError as error:
        raise EventDetectError(f"--{error}") from None


def report(done: "Imported", counts: str) -> None:
    for note in done.notes:
        typer.echo(note)
    if done.files:
        typer.echo(f"Imported {count(done.files, 'file')}: {counts}.")
    if done.replaced:
        typer.echo(f"Replaced the earlier import of {count(done.replaced, 'file')}, which had other options.")
    if done.known_files:
        typer.echo(f"{count(done.known_files, 'file')} had been imported before.")
