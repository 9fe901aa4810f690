"""`eventdetect rising` and `demand`, and what `why` prints of a click log."""

from typing import TYPE_CHECKING

import typer

from eventdetect.cli import terminal
from eventdetect.cli.common import FirstDay, LastDay, Limit, StreamName, open_stream
from eventdetect.wording import days

if TYPE_CHECKING:
    from eventdetect.reading.click_searches import ClickExplanation

app = typer.Typer()


@app.command()
def rising(limit: Limit = 15, stream: StreamName = "default") -> None:
    """List the rising and the top searches of a click log's last seven days."""
    from eventdetect.clicks import monthly
    from eventdetect.reading import click_searches

    opened = open_stream(stream)
    with opened.database.read() as connection:
        week = click_searches.rising(connection, stream)
    if week:
        terminal.say(f"{days(week.first_day, week.last_day)}, beside the week before", bold=True)
        if not week.rising:
            terminal.say("No search rose by more than chance." if week.top[0]["trend"] else "The log lacks that week.")
        clicks = {"clicked": "clicked"} if week.top[0]["clicked"] else {}
        for title, rows in (("rising", week.rising), ("top", week.top)):
            shown = rows[: limit or None]
            terminal.section(shown, query=title, users=week.counted, users_before="before", trend="change", **clicks)
            terminal.more(len(rows) - len(shown), "query")
    if monthly.stale_months(opened):
        terminal.hint(f"Some clicks have not been read yet. Run `eventdetect eco --stream {stream}`.")
    elif not week:
        terminal.hint(f"Stream {stream} has no searches to list. `eventdetect import clicks FILE` adds a log.")


@app.command()
def demand(
    first_day: FirstDay = None, last_day: LastDay = None, limit: Limit = 20, stream: StreamName = "default"
) -> None:
    """List the searches of a click log that most often end with no click."""
    from eventdetect.reading import click_searches
    from eventdetect.reading.reports import Scope

    with open_stream(stream).database.read() as connection:
        demand = click_searches.demand(connection, Scope(stream, first_day, last_day), limit or None)
    if not demand:
        terminal.hint(f"Stream {stream} has no click log. For news, see `eventdetect report uncovered_queries`.")
        return
    terminal.say("Searches that most often end with no click", bold=True)
    terminal.say(demand.note)
    terminal.section(
        demand.searches, query="search", users=demand.counted, unanswered_users="no click", clicked="clicked"
    )
    terminal.more(demand.more, "query")


def show_why(why: "ClickExplanation") -> None:
    terminal.say(why.sentence, bold=True)
    months = [row | {"month": f"{row['month']:%Y-%m}"} for row in why.months]
    numbers = {"evidence": "evidence", "evidence_needed": "needed"} if any(row["evidence"] for row in months) else {}
    terminal.section(
        months, month="month", users=why.counted, peak_day="busiest day", peak_users="then", **numbers, said="verdict"
    )
    terminal.section(why.events, event_id="event id", label="event", reason="size")
