"""The settings of one stream."""

import re
from typing import Any

from eventdetect.queries import query_key
from eventdetect.settings.beats import Beat, chosen
from eventdetect.settings.checks import SettingError, check_address, is_timezone
from eventdetect.settings.clicks import ClickSettings
from eventdetect.settings.files import ReadOptions
from eventdetect.settings.languages import LANGUAGES
from eventdetect.settings.news import NewsSettings
from eventdetect.settings.retention import Retention
from eventdetect.settings.section import Count, Section, Share


class Webhook(Section, frozen=True):
    """Where alerts go, and which."""

    url: str  # A secret, so never part of a message.
    beat: str | None = None
    per_day: Count = 10  # The most news alerts in a day. The threshold follows from it and the stream's own sizes.
    min_searches: Count | None = None  # A fixed threshold instead.


class StreamSettings(Section, frozen=True):
    language: str = "en"
    timezone: str = "UTC"
    ignore_queries: tuple[str, ...] = ()
    own_domains: tuple[str, ...] = ()
    sources: tuple[dict[str, Any], ...] | None = None  # None means the default sources.
    beats: dict[str, Beat] = {}
    webhooks: tuple[Webhook, ...] = ()
    webhook: str | None = None  # Short for one of `webhooks` that has only a url.
    webhook_strength: Share | None = None  # If set, `webhook` gets every event of this strength.
    pages_url: str | None = None  # Where readers reach the pages, for the links in alerts.
    retention: Retention = Retention()
    inbox: ReadOptions = ReadOptions()
    news: NewsSettings = NewsSettings()
    clicks: ClickSettings = ClickSettings()

    def __post_init__(self) -> None:
        if self.language not in LANGUAGES:
            raise SettingError("language", f"{self.language!r} is not one of {', '.join(LANGUAGES)}")
        if not is_timezone(self.timezone):
            raise SettingError("timezone", f"{self.timezone!r} is not a name such as Europe/London")
        for key, address in {"webhook": self.webhook, "pages_url": self.pages_url}.items():
            if address is not None:
                check_address(key, address)
        for position, webhook in enumerate(self.webhooks):
            try:
                check_address("url", webhook.url)
                chosen(self.beats, webhook.beat)
            except SettingError as error:
                raise error.under(f"webhooks[{position}]") from None
        for domain in self.own_domains:
            if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", domain):
                raise SettingError("own_domains", f"{domain!r} is not a bare domain such as example.com")

    def ignored_pattern(self) -> str | None:
        """`ignore_queries` as one regular expression for a whole query key, good in Python and in DuckDB."""
        wildcards = (query_key(pattern).split("*") for pattern in self.ignore_queries)
        return "|".join(".*".join(map(re.escape, parts)) for parts in wildcards) or None
