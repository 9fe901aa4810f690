"""How long jobs say how far they are."""

from collections.abc import Callable

Progress = Callable[[str, float, float], None]
"""Called with what is being done, how much of it is done, and how much there is."""


def silent(task: str, done: float, total: float) -> None:
    """Report to nobody."""
