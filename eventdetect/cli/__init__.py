"""The command line. Commands import the library inside their bodies, so that `--help` starts at once."""

import gc
import pkgutil
import sys
from importlib import import_module

import typer

from eventdetect.cli.interrupts import quiet_interrupts
from eventdetect.errors import EventDetectError

app = typer.Typer(
    help="Tells you what happened in the world from what people searched for.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # They would print local variables, which hold passwords and queries.
)
for module in pkgutil.iter_modules(__path__):
    if module.name.startswith("showing"):  # These hold no command, and load the database's libraries.
        continue
    if commands := getattr(import_module(f"{__name__}.{module.name}"), "app", None):
        app.add_typer(commands)


def main() -> None:
    gc.set_threshold(100_000)  # Jobs make millions of rows and hardly a cycle, so the default only wastes time.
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
