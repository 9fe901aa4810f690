"""`eventdetect edit`."""

from typing import TYPE_CHECKING, Annotated

import typer

from eventdetect.cli.common import StreamName, open_stream
from eventdetect.cli.terminal import hint, say, table

if TYPE_CHECKING:
    from eventdetect.reading.reports import Row

commands = typer.Typer(help="Correct events. Corrections outlast rebuilds, and can be undone.", no_args_is_help=True)
app = typer.Typer()
app.add_typer(commands, name="edit")

EventId = Annotated[str, typer.Argument(metavar="ID", help="An event's id, from `eventdetect events`.")]


@commands.command()
def rename(event_id: EventId, label: Annotated[str, typer.Argument(help="Its new label, in quotation marks.")]) -> None:
    """Give an event a label of your own."""
    from eventdetect.operations import edit
    from eventdetect.workspace import Workspace

    event = edit.rename(Workspace(), event_id, label)
    _confirm(f'Renamed {_named(event)} to "{label}".', event)


@commands.command()
def merge(
    event_id: EventId, into: Annotated[str, typer.Argument(help="The id of the event that takes it in.")]
) -> None:
    """Fold an event into another, which keeps its id, label and headline."""
    from eventdetect.operations import edit
    from eventdetect.workspace import Workspace

    event, target = edit.merge(Workspace(), event_id, into)
    _confirm(f"Merged {_named(event)} into {_named(target)}.", event)


@commands.command()
def hide(event_id: EventId) -> None:
    """Take an event out of every list, view, export and alert."""
    from eventdetect.operations import edit
    from eventdetect.workspace import Workspace

    event = edit.hide(Workspace(), event_id)
    _confirm(f"Hid {_named(event)}.", event)


@commands.command()
def undo(
    event_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="By default, any event of the stream.")] = None,
    stream: StreamName = "default",
) -> None:
    """Take back an event's last correction."""
    from eventdetect.operations import edit
    from eventdetect.workspace import Workspace

    undone = edit.undo(Workspace(), event_id, stream)
    say(f"Undid: {undone['action']} {undone['event_id']} {undone['value'] or ''}".strip())


@commands.command("list")
def list_(stream: StreamName = "default") -> None:
    """List a stream's corrections, oldest first."""
    from eventdetect.store import corrections

    with open_stream(stream).database.read() as connection:
        made = corrections.made(connection, stream)
    if made:
        rows = ([row["made_at"], row["action"], row["event_id"], row["value"]] for row in made)
        table(["made (UTC)", "correction", "id", "to"], rows)
    else:
        hint(f"Stream {stream} has no corrections.")


def _named(event: "Row") -> str:
    return f'"{event["label"]}" ({event["event_id"]})'


def _confirm(message: str, event: "Row") -> None:
    say(message)
    hint(f"To take it back: eventdetect edit undo {event['event_id']}")
