"""Tells you what happened in the world from what people searched for."""

from typing import TYPE_CHECKING

from eventdetect.errors import EventDetectError

if TYPE_CHECKING:
    from eventdetect.api import changes, detect_clicks, detect_news, report

__all__ = ["EventDetectError", "changes", "detect_clicks", "detect_news", "report"]


def __getattr__(name: str) -> object:
    """The API needs pandas, which would slow every command down, so it is loaded on first use."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module("eventdetect.api"), name)


def __dir__() -> list[str]:
    return __all__
