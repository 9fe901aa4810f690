"""Ctrl-C ends a command quietly, wherever it lands."""

import atexit
import logging
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quiet_interrupts() -> Iterator[None]:
    sys.unraisablehook = _interrupt_again
    logging.getLogger("sqlalchemy.pool").addHandler(logging.NullHandler())  # It logs an interrupt before raising it.
    try:
        yield
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    finally:
        atexit.register(signal.signal, signal.SIGINT, signal.SIG_IGN)  # Runs first, when only tidying up is left.


def _interrupt_again(lost: "sys.UnraisableHookArgs") -> None:
    """Python prints an interrupt that lands in a finalizer, and carries on."""
    if isinstance(lost.exc_value, KeyboardInterrupt):
        later = threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT))
        later.daemon = True
        later.start()
    else:
        sys.__unraisablehook__(lost)
