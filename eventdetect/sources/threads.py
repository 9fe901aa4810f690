"""Work in threads that never hold up Ctrl-C or the end of the process, as a thread pool's would."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from functools import partial
from typing import TypeVar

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


def run_all(jobs: Iterable[Callable[[], R]]) -> list[R]:
    """A few at a time. The results are in the order of the jobs."""
    places = threading.Semaphore(AT_ONCE)

    def run(job: Callable[[], R]) -> R:
        with places:
            return job()

    return [outcome.result() for outcome in [start(partial(run, job)) for job in jobs]]
