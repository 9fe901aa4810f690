"""Running the stages of an import side by side. Arrow, DuckDB and the database drivers all release the GIL."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")


def prefetch(items: Iterator[T]) -> Iterator[T]:
    """Make each item in another thread while the one before is being used."""
    thread = ThreadPoolExecutor(1)
    try:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item
    finally:
        # After an error, the garbage collector may run this in the worker, which cannot wait for itself.
        thread.shutdown(wait=False)
