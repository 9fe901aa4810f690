"""Work in threads that never hold up Ctrl-C or the end of the process, as a thread pool's would."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

AT_ONCE = 8


def start(work: Callable[[], R]) -> Future[R]:
    outcome: Future[R] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return outcome


def each(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Like `map`, a few at a time."""
    places = threading.Semaphore(AT_ONCE)

    def run(item: T) -> R:
        with places:
            return work(item)

    return [outcome.result() for outcome in [start(partial(run, item)) for item in items]]
