"""The settings file: one TOML table for each stream."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from eventdetect.settings import clicks, news
from eventdetect.settings.beats import Beat
from eventdetect.settings.checks import SettingError, convert, suggestion
from eventdetect.settings.files import ReadOptions
from eventdetect.settings.retention import Retention
from eventdetect.settings.section import Section
from eventdetect.settings.stream import StreamSettings, Webhook

FILE_NAME = "eventdetect.toml"
PRESETS = {"news": news.PRESETS, "clicks": clicks.PRESETS}
_SECTIONS: dict[str, type[Section]] = {
    "news": news.NewsSettings,
    "clicks": clicks.ClickSettings,
    "inbox": ReadOptions,
    "retention": Retention,
}
# The commonest slip in TOML is a right key under the wrong heading.
_PLACES = {
    key: f"[streams.NAME{suffix}]"
    for suffix, section in ({f".{name}": kind for name, kind in _SECTIONS.items()} | {"": StreamSettings}).items()
    for key in section.__struct_fields__
} | {"preset": "[streams.NAME.news] or [streams.NAME.clicks]"}
_NOT_A_TABLE = "expected a table, under a heading in single brackets"
_STREAM_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")  # Safe as a folder, in an address and in a task's id.


class _File(Section, frozen=True):
    streams: dict[str, Any] = {}


@dataclass(frozen=True)
class Settings:
    streams: dict[str, Any] = field(default_factory=dict)  # Each stream's table, as it was written.
    mistakes: dict[str, str] = field(default_factory=dict)  # By stream. A mistake stops no other stream.

    def names(self) -> list[str]:
        """The streams to run on a schedule."""
        return list(self.streams) or ["default"]

    def stream(self, name: str, **overrides: Any) -> StreamSettings:
        """A stream's settings. `overrides` has the shape of the stream's table and wins over it."""
        _check_name(name, key="")
        if name in self.mistakes:
            raise SettingError("", self.mistakes[name])
        # Any other stream may hold imported data, or be a misspelling, and must not start collecting US trends.
        has_default_sources = name == "default" and name in self.names()
        return stream_settings({} if has_default_sources else {"sources": ()}, self.streams.get(name, {}), overrides)


def read(path: Path) -> str:
    """The text of a settings file. None at all is as good as an empty one."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise SettingError(str(path), str(error.strerror)) from None
    except UnicodeDecodeError:
        raise SettingError(str(path), "not UTF-8 text: save it as UTF-8") from None


def parse(text: str, path: Path, check: Callable[[StreamSettings], object]) -> Settings:
    """Validate every stream. `check` raises `SettingError` for what only a higher layer can judge."""
    try:
        streams = convert(tomllib.loads(text), _File, _PLACES).streams
        for name, table in streams.items():
            _check_name(name, key="streams")
            if not isinstance(table, dict):
                raise SettingError(f"streams.{name}", _NOT_A_TABLE)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SettingError(str(path), f"not valid TOML: {error}") from None
    except SettingError as error:
        raise SettingError(str(path), str(error)) from None
    mistakes = {}
    for name in streams:
        try:
            check(Settings(streams).stream(name))
        except SettingError as error:
            mistakes[name] = f"{path}: {error.under(f'streams.{name}')}"
    return Settings(streams, mistakes)


def _check_name(name: str, key: str) -> None:
    if not _STREAM_NAME.fullmatch(name):
        raise SettingError(key, f"a stream's name is up to 40 letters, digits, - and _, not {name[:60]!r}")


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
    if isinstance(beats := merged.get("beats"), dict):
        merged["beats"] = {name: _nested(f"beats.{name}", table, Beat) for name, table in beats.items()}
    if isinstance(webhooks := merged.get("webhooks"), list):
        merged["webhooks"] = [_nested(f"webhooks[{n}]", table, Webhook) for n, table in enumerate(webhooks)]
    return convert(merged, StreamSettings, _PLACES)


def _nested(key: str, table: object, section: type[Section]) -> Section:
    try:
        return convert(_merge(table), section, _PLACES)
    except SettingError as error:
        raise error.under(key) from None


def _merge(*tables: object) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for table in tables:
        if not isinstance(table, dict):
            raise SettingError("", _NOT_A_TABLE)
        merged |= table
    return merged
