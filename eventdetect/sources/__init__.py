"""Where queries and documents come from. Importing this package loads no HTTP client or parser."""

import pkgutil
from collections import Counter
from typing import Any
from zlib import crc32

from msgspec.structs import replace

from eventdetect.settings.checks import SettingError, convert, suggestion
from eventdetect.settings.section import Section
from eventdetect.settings.stream import StreamSettings
from eventdetect.sources.base import (
    Context,
    Document,
    Found,
    HistorySource,
    LiveSource,
    NotYet,
    Query,
    Rejected,
    SearchSource,
    Source,
    SourceError,
)
from eventdetect.sources.feed import DEFAULT_FEEDS, Feed
from eventdetect.sources.gdelt import Gdelt
from eventdetect.sources.google_news import GoogleNews
from eventdetect.sources.google_trends import GoogleTrends
from eventdetect.sources.opensearch import OpenSearch
from eventdetect.sources.rising_clicks import RisingClicks
from eventdetect.sources.wikipedia import Wikipedia

__all__ = [
    "Context",
    "Document",
    "Found",
    "HistorySource",
    "LiveSource",
    "NotYet",
    "Query",
    "Rejected",
    "SearchSource",
    "Source",
    "SourceError",
    "configured",
]

TYPES: dict[str, type[Source]] = {
    "google-trends": GoogleTrends,
    "wikipedia": Wikipedia,
    "rising-clicks": RisingClicks,
    "feed": Feed,
    "gdelt": Gdelt,
    "opensearch": OpenSearch,
    "elasticsearch": OpenSearch,
    "google-news": GoogleNews,
}
DEFAULTS: tuple[dict[str, Any], ...] = (
    {"type": "google-trends", "geo": "US"},
    {"type": "gdelt"},
    *({"type": "feed", "name": name, "url": url} for name, url in DEFAULT_FEEDS.items()),
)
# For the error about a key of the stream that was written in a source.
_PLACES = dict.fromkeys(StreamSettings.__struct_fields__, "[streams.NAME], above the sources")


def configured(settings: StreamSettings) -> list[Source]:
    """A stream's sources, each with a name of its own."""
    sources = []
    for position, table in enumerate([{"type": "defaults"}] if settings.sources is None else settings.sources):
        try:
            sources += _sources_of(table)
        except SettingError as error:
            raise error.under(f"sources[{position}]") from None
    uses = Counter(source.name or source.default_name() for source in sources)

    def name_of(source: Source) -> str:
        name = source.default_name()
        # Not the address itself, which may hold a token.
        return source.name or (name if uses[name] == 1 else f"{name}-{crc32(source.url.encode()):08x}")

    named = [replace(source, name=name_of(source)) for source in sources]
    for name, count in Counter(source.name for source in named).items():
        if count > 1:
            raise SettingError("sources", f"two are called {name}: give each a name of its own")
    return named


class Defaults(Section, frozen=True):
    """An entry of the list that stands for the default sources."""

    without: tuple[str, ...] = ()


def _sources_of(table: dict[str, Any]) -> list[Source]:
    fields = {key: value for key, value in table.items() if key != "type"}
    if table.get("type") != "defaults":
        return [convert(fields, _class_of(table.get("type")), _PLACES)]
    by_name = {source.name: source for source in configured(StreamSettings(sources=DEFAULTS))}
    without = convert(fields, Defaults, _PLACES).without
    for name in without:
        if name not in by_name:
            raise SettingError("without", f"no default source is called {name!r}: {suggestion(name, by_name)}")
    return [source for name, source in by_name.items() if name not in without]


def _class_of(kind: object) -> type[Source]:
    known = [*TYPES, "defaults"]
    if not isinstance(kind, str):
        raise SettingError("type", f"every source needs one: {', '.join(known)} or your own package.module:Class")
    if ":" not in kind:
        if kind not in TYPES:
            raise SettingError("type", f"there is no source {kind!r}: {suggestion(kind, known)}")
        return TYPES[kind]
    try:
        found = pkgutil.resolve_name(kind)
    except (ImportError, AttributeError, ValueError) as error:
        raise SettingError("type", f"cannot import {kind!r}: {error}") from None
    if not (isinstance(found, type) and issubclass(found, LiveSource | HistorySource | SearchSource)):
        raise SettingError("type", f"{kind} is not a LiveSource, HistorySource or SearchSource")
    return found
