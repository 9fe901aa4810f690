"""`eventdetect why`."""

from typing import Annotated

import typer

from eventdetect.cli import terminal
from eventdetect.cli.common import FirstDay, LastDay, Limit, StreamName, open_stream

app = typer.Typer()


@app.command()
def why(
    words: Annotated[list[str], typer.Argument(metavar="QUERY", help="The query, in any case.")],
    first_day: FirstDay = None,
    last_day: LastDay = None,
    limit: Limit = 40,
    stream: StreamName = "default",
) -> None:
    """Explain why each sighting of a query was kept or dropped, and where it went."""
    from eventdetect.cli import rising, showing
    from eventdetect.reading import click_searches, reports, verdicts
    from eventdetect.reading.reports import Scope

    opened, query = open_stream(stream), " ".join(words)
    scope = Scope(stream, first_day, last_day, query=query)
    with opened.database.read() as connection:
        explanation = verdicts.explain(connection, scope, limit or None)
        in_clicks = click_searches.explain(connection, scope, opened.settings)
        total = reports.count(connection, reports.select(connection, "query_history", scope))
    showing.explanation(explanation)
    if explanation.has_more:
        terminal.hint(f"The latest {limit} of {total:,} sightings. --limit 0 shows all.")
    if in_clicks and (in_clicks.months or not explanation.sightings):
        rising.show_why(in_clicks)
    elif not explanation.sightings:
        showing.nothing(opened, f"{query!r} was not among the popular queries of any slot detected.")
