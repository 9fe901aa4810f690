"""The settings of one stream."""

import re
from typing import Any

from eventdetect.queries import query_key
from eventdetect.settings.checks import SettingError, check_address, is_timezone
from eventdetect.settings.clicks import ClickSettings
from eventdetect.settings.files import ReadOptions
from eventdetect.settings.languages import LANGUAGES
from eventdetect.settings.news import NewsSettings
from eventdetect.settings.section import Section, Share


class StreamSettings(Section, frozen=True):
    language: str = "en"
    timezone: str = "UTC"
    ignore_queries: tuple[str, ...] = ()
    own_domains: tuple[str, ...] = ()
    sources: tuple[dict[str, Any], ...] | None = None  # None means the default sources.
    webhook: str | None = None
    webhook_strength: Share = 0.5
    inbox: ReadOptions = ReadOptions()
    news: NewsSettings = NewsSettings()
    clicks: ClickSettings = ClickSettings()

    def __post_init__(self) -> None:
        if self.language not in LANGUAGES:
            raise SettingError("language", f"{self.language!r} is not one of {', '.join(LANGUAGES)}")
        if not is_timezone(self.timezone):
            raise SettingError("timezone", f"{self.timezone!r} is not a name such as Europe/London")
        if self.webhook is not None:
            check_address("webhook", self.webhook)
        for domain in self.own_domains:
            if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", domain):
                raise SettingError("own_domains", f"{domain!r} is not a bare domain such as example.com")

    def ignored_pattern(self) -> str | None:
        """`ignore_queries` as one regular expression for a whole query key, good in Python and in DuckDB."""
        wildcards = (query_key(pattern).split("*") for pattern in self.ignore_queries)
        return "|".join(".*".join(map(re.escape, parts)) for parts in wildcards) or None
