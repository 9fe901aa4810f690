"""The command line. Commands import the library inside their bodies, so that `--help` starts at once."""

import atexit
import gc
import sys
from importlib import import_module

import typer

from eventdetect import garbage
from eventdetect.cli.interrupts import quiet_interrupts
from eventdetect.errors import EventDetectError

app = typer.Typer(
    help="Tells you what happened in the world from what people searched for.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # They would print local variables, which hold passwords and queries.
)
# In the order of --help: getting events, reading them, and then putting things right.
for name in (
    *("demo", "init", "run", "import_", "eco"),
    *("events", "brief", "why", "rising", "serve", "report", "export"),
    *("status", "streams", "sources", "edit", "forget", "move", "evaluate", "calibrate"),
):
    app.add_typer(import_module(f"{__name__}.{name}").app)


def main() -> None:
    gc.set_threshold(garbage.SELDOM)
    atexit.register(gc.freeze)  # Or Python would search all that is left for cycles as it ends.
    try:
        with quiet_interrupts():
            app(prog_name="eventdetect")
    except EventDetectError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error))
    except MemoryError:
        _fail("out of memory")


def _fail(message: str) -> None:
    from eventdetect.formats import plain

    sys.exit(f"eventdetect: {plain(message)}")
