"""The settings that shape news events. `status` reads them too, so this imports nothing heavy."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from zlib import crc32

import msgspec

from eventdetect.news import online
from eventdetect.workspace import Stream


def shaping_settings(stream: Stream) -> dict[str, Any]:
    """All that events depend on besides inputs. History made under other values is rebuilt."""
    settings = stream.settings
    return msgspec.structs.asdict(settings.news) | {
        "detector": online.VERSION,
        "language": settings.language,
        "ignore_queries": sorted(settings.ignore_queries),
        "judges_file": _checksum(stream.home / settings.news.judges) if settings.news.judges else None,
    }


def changed_settings(stream: Stream, stored: Mapping[str, Any]) -> list[str]:
    """The names of those that had other values when history was made."""
    return [name for name, value in shaping_settings(stream).items() if stored.get(name) != value]


def _checksum(path: Path) -> int | None:
    """A missing file is left for the detector to report."""
    return crc32(path.read_bytes()) if path.is_file() else None
