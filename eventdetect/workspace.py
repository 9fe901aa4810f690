"""Where a user's things are: the home folder, its settings and its database."""

import logging
import os
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any
from uuid import uuid4

from eventdetect import settings, sources
from eventdetect.errors import Mistake
from eventdetect.files import disk, inbox
from eventdetect.settings import Settings
from eventdetect.settings.checks import suggestion
from eventdetect.settings.stream import StreamSettings
from eventdetect.store.database import Database
from eventdetect.store.tables import stream_names

LAST_GOOD_SETTINGS = ".last-good-settings.toml"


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

    def existing_stream(self, name: str) -> Stream:
        """One that is in the settings, in the database or in the inbox. A misspelt name is refused."""
        stream, listed = self.stream(name), self.settings.names()
        if name not in listed and not inbox.stream_folder(self.home, name).is_dir():
            with self.database.read() as connection:
                known = sorted({*listed, *stream_names(connection)})
            if name not in known:
                raise Mistake(f"there is no stream {name}: {suggestion(name, known)}")
        return stream

    def remember_settings(self) -> None:
        """Keep a copy of the settings, if nothing in them is wrong, for `with_last_good_settings`."""
        text, copy = settings.read(self.settings_file), self.home / LAST_GOOD_SETTINGS
        if not _parsed(text, self.settings_file).mistakes and not (copy.exists() and settings.read(copy) == text):
            draft = copy.with_suffix(f".{uuid4().hex}")
            with disk.private_file(draft, "w", encoding="utf-8") as file:
                file.write(text)
            disk.rename(draft, copy)

    def with_last_good_settings(self) -> "Workspace | None":
        """For polling through a mistake in the settings: trends that pass meanwhile would be lost for good."""
        earlier = Workspace(self.home, self._database_url, in_airflow=self.in_airflow)
        earlier.settings_file = self.home / LAST_GOOD_SETTINGS
        return earlier if earlier.settings_file.exists() else None


@lru_cache(maxsize=1)
def _parsed(text: str, path: Path) -> Settings:
    return settings.parse(text, path, check=sources.configured)


@cache
def _warn_once(message: str) -> None:
    logging.getLogger(__name__).warning(message)
