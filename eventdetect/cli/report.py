"""`eventdetect report`."""

from typing import Annotated, Literal

import typer

from eventdetect.cli import terminal
from eventdetect.cli.common import BeatName, FirstDay, LastDay, Sections, StreamName, Without, open_stream

app = typer.Typer()
TABLE_ROWS = 100


@app.command()
def report(
    name: Annotated[str | None, typer.Argument(help="Leave it out to list the reports.")] = None,
    first_day: FirstDay = None,
    last_day: LastDay = None,
    event: Annotated[str | None, typer.Option(metavar="ID", help="Only this event's rows.")] = None,
    query: Annotated[str | None, typer.Option(metavar="TEXT", help="Only this query's rows.")] = None,
    sections: Sections = None,
    without: Without = None,
    beat: BeatName = "",
    format: Annotated[Literal["table", "csv", "json", "jsonl"], typer.Option(help="How to print it.")] = "table",
    limit: Annotated[
        int | None,
        typer.Option(min=0, max=10**9, metavar="N", help=f"The most rows; 0 is all. A table stops at {TABLE_ROWS}."),
    ] = None,
    describe: Annotated[bool, typer.Option("--describe", help="Say what its columns mean.")] = False,
    stream: StreamName = "default",
) -> None:
    """Print one of the SQL reports."""
    from eventdetect import formats
    from eventdetect.cli import showing
    from eventdetect.reading import reports
    from eventdetect.settings import beats
    from eventdetect.store import views

    if name is None:
        summaries = ((view.name, view.description.split(". ")[0].rstrip(".")) for view in views.catalogue().values())
        terminal.table(["report", "shows"], sorted(summaries))
        return
    if describe:
        terminal.paragraph(reports.find(name).description.split())
        terminal.table(["column", "meaning"], reports.find(name).columns.items())
        return
    if limit is None and format == "table":
        limit = TABLE_ROWS
    opened = open_stream(stream)
    on = beats.chosen(opened.settings.beats, beat, sections or (), without or ())
    with opened.database.read() as connection:
        scope = reports.scope_of(connection, reports.Scope(stream, first_day, last_day, query=query, beats=on), event)
        statement = reports.select(connection, name, scope, limit or None)
        columns = statement.selected_columns.keys()
        if format != "table":
            with terminal.data_output() as out:
                formats.write(out, format, columns, reports.stream(connection, statement))
            return
        rows = reports.fetch(connection, statement)
        total = reports.count(connection, statement) if len(rows) == limit else len(rows)
    if not rows:
        showing.nothing(opened, "No rows.")
        return
    shown = [column for column in columns if column != "stream" and not (event and column == "event_id")]
    terminal.table(shown, ([row[column] for column in shown] for row in rows))
    if total > len(rows):
        terminal.hint(f"The first {len(rows):,} of {total:,} rows. --limit 0 shows all.")
