"""Secrets are named in the settings and kept elsewhere."""

import os
from collections.abc import Callable

Credentials = Callable[[str], str | None]
"""From a name to "login:password", a token or "ApiKey ...". None if there is no such name."""


def variable(name: str) -> str:
    return f"EVENTDETECT_CREDENTIALS_{name.upper()}"


def from_environment(name: str) -> str | None:
    return os.environ.get(variable(name))
