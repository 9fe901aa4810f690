"""The settings file: one TOML table for each stream."""

import tomllib
from pathlib import Path
from typing import Any

import msgspec

from eventdetect.errors import EventDetectError
from eventdetect.settings import clicks, news
from eventdetect.settings.section import Section
from eventdetect.settings.stream import StreamSettings

FILE_NAME = "eventdetect.toml"
PRESETS = {"news": news.PRESETS, "clicks": clicks.PRESETS}


class Settings(Section, frozen=True):
    streams: dict[str, dict[str, Any]] = {}

    def stream(self, name: str, **overrides: Any) -> StreamSettings:
        """A stream's settings. `overrides` has the shape of the stream's table and wins over it."""
        return stream_settings(self.streams.get(name, {}), overrides)


def load(home: Path) -> Settings:
    path = home / FILE_NAME
    if not path.exists():
        return Settings()
    return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), Settings)


def stream_settings(*tables: dict[str, Any]) -> StreamSettings:
    """Lay tables over one another, and over the presets that they name."""
    merged = {key: value for table in tables for key, value in table.items()}
    for detector, presets in PRESETS.items():
        given = {key: value for table in tables for key, value in table.get(detector, {}).items()}
        preset = given.get("preset", "default")
        if preset not in presets:
            raise EventDetectError(f"preset {preset!r} is not one of {', '.join(presets)}")
        merged[detector] = presets[preset] | given
    return msgspec.convert(merged, StreamSettings)
