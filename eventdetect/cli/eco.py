"""`eventdetect eco`."""

from datetime import date
from typing import Annotated

import typer

from eventdetect.cli import terminal
from eventdetect.cli.common import StreamName, open_stream, progress_bar
from eventdetect.errors import EventDetectError
from eventdetect.wording import count

app = typer.Typer()

TRIAL_EVENTS = 10


def _month(text: str) -> date:
    try:
        return date.fromisoformat(f"{text}-01")
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a month such as 2024-03") from None


@app.command()
def eco(
    month: Annotated[
        date | None,
        typer.Option(parser=_month, metavar="YYYY-MM", help="One month. By default, every month not up to date."),
    ] = None,
    preset: Annotated[
        str | None, typer.Option(metavar="NAME", help="default or paper. Beside stored events, only a trial.")
    ] = None,
    redo: Annotated[bool, typer.Option("--redo", help="Read months again even if they are up to date.")] = False,
    stream_name: StreamName = "default",
) -> None:
    """Find events in the imported click logs."""
    from eventdetect.clicks import monthly

    stream = open_stream(stream_name, clicks={"preset": preset} if preset else {})
    if preset and monthly.stored_presets(stream) - {preset}:
        with progress_bar() as progress:
            events = monthly.preview(stream, progress)
        print(f"The preset {preset} finds {count(len(events), 'event')}.")
        events.sort(key=lambda event: -event.strength)
        terminal.table(["Event", "Size"], [(event.label, event.reason) for event in events[:TRIAL_EVENTS]])
        print(
            "This was a trial: nothing was stored. "
            f'To keep it, set preset = "{preset}" under [streams.{stream.name}.clicks] in the settings.'
        )
        return
    with progress_bar() as progress:
        done = monthly.run(stream, month, redo=redo, progress=progress)
    logged = monthly.logged_months(stream)
    if done.months:
        print(f"Read {count(done.months, 'month')}: {count(done.events, 'event')}, {done.changed:,} new or changed.")
    elif not logged:
        print("No clicks yet. Import some with `eventdetect import clicks FILE`.")
    elif month and month not in logged:
        raise EventDetectError(f"no clicks in {month:%Y-%m}: the log runs from {logged[0]:%Y-%m} to {logged[-1]:%Y-%m}")
    else:
        print("Already up to date.")
