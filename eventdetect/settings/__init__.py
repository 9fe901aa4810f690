"""The settings file: one TOML table for each stream."""

import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from eventdetect.errors import EventDetectError
from eventdetect.settings import clicks, news
from eventdetect.settings.checks import SettingError, convert, suggestion
from eventdetect.settings.files import ReadOptions
from eventdetect.settings.section import Section
from eventdetect.settings.stream import StreamSettings

FILE_NAME = "eventdetect.toml"
PRESETS = {"news": news.PRESETS, "clicks": clicks.PRESETS}
_SECTIONS: dict[str, type[Section]] = {"news": news.NewsSettings, "clicks": clicks.ClickSettings, "inbox": ReadOptions}
# The commonest slip in TOML is a right key under the wrong heading.
_PLACES = {
    key: f"[streams.NAME{suffix}]"
    for suffix, section in ({f".{name}": kind for name, kind in _SECTIONS.items()} | {"": StreamSettings}).items()
    for key in section.__struct_fields__
} | {"preset": "[streams.NAME.news] or [streams.NAME.clicks]"}
_STREAM_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")  # Safe as a folder, in an address and in a task's id.


class Settings(Section, frozen=True):
    streams: dict[str, Any] = {}

    def names(self) -> list[str]:
        """The streams to run on a schedule."""
        return list(self.streams) or ["default"]

    def stream(self, name: str, **overrides: Any) -> StreamSettings:
        """A stream's settings. `overrides` has the shape of the stream's table and wins over it."""
        if not _STREAM_NAME.fullmatch(name):
            raise SettingError("", f"a stream's name is up to 40 letters, digits, - and _, not {name[:60]!r}")
        # Once the file lists streams, a misspelt name must not start collecting from the default sources.
        unlisted: dict[str, Any] = {"sources": ()} if self.streams else {}
        return stream_settings(self.streams.get(name, unlisted), overrides)


def load(home: Path, check: Callable[[StreamSettings], object] = lambda _: None) -> Settings:
    """Read and validate every stream. `check` raises `SettingError` for what only a higher layer can judge."""
    path = home / FILE_NAME
    try:
        settings = convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Settings, _PLACES)
        for name in settings.streams:
            try:
                check(settings.stream(name))
            except SettingError as error:
                raise error.under(f"streams.{name}" if _STREAM_NAME.fullmatch(name) else "streams") from None
    except FileNotFoundError:
        return Settings()
    except OSError as error:
        raise EventDetectError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise EventDetectError(f"{path}: not UTF-8 text: save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise EventDetectError(f"{path}: not valid TOML: {error}") from None
    except SettingError as error:
        raise EventDetectError(f"{path}: {error}") from None
    return settings


def stream_settings(*tables: dict[str, Any]) -> StreamSettings:
    """Lay tables over one another, and over the presets that they name."""
    merged = _merge(*tables)
    for name, section in _SECTIONS.items():
        try:
            given = _merge(*(table.get(name, {}) for table in tables))
            preset, presets = str(given.get("preset", "default")), PRESETS.get(name, {"default": {}})
            if preset not in presets:
                raise SettingError("preset", f"there is no preset {preset!r}: {suggestion(preset, presets)}")
            merged[name] = convert(presets[preset] | given, section, _PLACES)
        except SettingError as error:
            raise error.under(name) from None
    return convert(merged, StreamSettings, _PLACES)


def _merge(*tables: object) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for table in tables:
        if not isinstance(table, dict):
            raise SettingError("", "expected a table, under a heading in single brackets")
        merged |= table
    return merged
