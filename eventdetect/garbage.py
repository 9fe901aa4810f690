"""Jobs make millions of rows and hardly a cycle, so Python's garbage collector can waste a quarter of their time."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

SELDOM = 1_000_000  # New objects between two collections.


@contextmanager
def seldom_collected() -> Iterator[None]:
    """For a job that may run in the caller's own process, as in Airflow or a notebook."""
    usual = gc.get_threshold()
    gc.set_threshold(SELDOM)
    try:
        yield
    finally:
        if usual[0] != SELDOM:  # Otherwise a job that began earlier puts back what it found.
            gc.set_threshold(*usual)
