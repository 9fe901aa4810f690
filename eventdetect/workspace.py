"""Where a user's things are: the home folder, its settings and its database."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from eventdetect import settings, sources
from eventdetect.settings.stream import StreamSettings
from eventdetect.store.database import Database


@dataclass(frozen=True)
class Stream:
    """What every job is given."""

    name: str
    settings: StreamSettings
    database: Database
    home: Path


class Workspace:
    """`EVENTDETECT_HOME` and `EVENTDETECT_DB`, unless arguments replace them."""

    def __init__(self, home: Path | None = None, database_url: str | None = None) -> None:
        self.home = Path(home or os.environ.get("EVENTDETECT_HOME") or "~/.eventdetect").expanduser().absolute()
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.settings = settings.load(self.home, check=sources.configured)
        self._database_url = database_url or os.environ.get("EVENTDETECT_DB")

    @cached_property
    def database(self) -> Database:
        return Database(self._database_url or self.home / "eventdetect.sqlite")

    def stream(self, name: str = "default", **overrides: Any) -> Stream:
        """`overrides` has the shape of the stream's table in the settings file: `news={"preset": "paper-news"}`."""
        return Stream(name, self.settings.stream(name, **overrides), self.database, self.home)
