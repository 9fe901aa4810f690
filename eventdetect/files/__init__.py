"""Reading users' files: CSV, TSV, JSON, Parquet and access logs, gzipped or not. `reader` is the way in."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    """Late, so that `status` can use `disk` without loading Arrow."""
    if name not in ("Column", "Layout", "ReadOptions", "read"):
        raise AttributeError(name)
    return getattr(import_module("eventdetect.files.reader"), name)
