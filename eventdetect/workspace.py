"""Where a user's things are: the home folder, its settings and its database."""

import logging
import os
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from eventdetect import settings, sources
from eventdetect.settings import Settings
from eventdetect.settings.stream import StreamSettings
from eventdetect.store.database import Database


@dataclass(frozen=True)
class Stream:
    """What every job is given."""

    name: str
    settings: StreamSettings
    database: Database
    home: Path
    in_airflow: bool = False  # There, advice names a DAG: a command would open another database.


class Workspace:
    """`EVENTDETECT_HOME` and `EVENTDETECT_DB`, unless arguments replace them."""

    def __init__(self, home: Path | None = None, database_url: str | None = None, *, in_airflow: bool = False) -> None:
        self.home = Path(home or os.environ.get("EVENTDETECT_HOME") or "~/.eventdetect").expanduser().absolute()
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.settings_file = self.home / settings.FILE_NAME
        self.in_airflow = in_airflow
        self._database_url = database_url or os.environ.get("EVENTDETECT_DB")

    @property
    def settings(self) -> Settings:
        """As the file is now, so that a server needs no restart."""
        return _parsed(settings.read(self.settings_file), self.settings_file)

    @cached_property
    def database(self) -> Database:
        return Database(self._database_url or self.home / "eventdetect.sqlite")

    def stream(self, name: str = "default", **overrides: Any) -> Stream:
        """`overrides` has the shape of the stream's table in the settings file: `news={"preset": "paper-news"}`."""
        current = self.settings
        chosen = current.stream(name, **overrides)
        for mistake in current.mistakes.values():  # It may be a table that was meant for this stream.
            _warn_once(f"Another stream's settings are wrong: {mistake}")
        return Stream(name, chosen, self.database, self.home, self.in_airflow)


@lru_cache(maxsize=1)
def _parsed(text: str, path: Path) -> Settings:
    return settings.parse(text, path, check=sources.configured)


@cache
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)
