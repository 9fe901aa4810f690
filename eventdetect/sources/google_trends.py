"""Google's ten newest trending searches in a country, each with a few headlines."""

import html
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import ClassVar

from msgspec import Struct

from eventdetect.settings.checks import SettingError
from eventdetect.settings.section import Count
from eventdetect.sources.base import Context, Document, Found, LiveSource, Query
from eventdetect.sources.replies import without_markup


class Headline(Struct):
    title: str
    url: str | None = None
    snippet: str | None = None


class Trend(Struct):
    """One item of the feed, live or recorded."""

    query: str
    traffic: str | int | None = None  # Such as "20,000+".
    news: list[Headline] = []


class GoogleTrends(LiveSource, frozen=True, kw_only=True):
    has_headlines: ClassVar[bool] = True

    url: str = "https://trends.google.com/trending/rss"
    geo: str = "US"
    max_unchanged_hours: Count = 24

    def __post_init__(self) -> None:
        super().__post_init__()
        if not re.fullmatch(r"[A-Za-z]{2}(-[A-Za-z0-9]{1,3})?", self.geo):
            raise SettingError("geo", "expected a country such as GB, or a region such as US-CA")
        if self.geo.upper() == "UK":
            raise SettingError("geo", "the United Kingdom is GB")

    def default_name(self) -> str:
        return f"google-trends-{self.geo.upper()}"

    def poll(self, context: Context) -> Found:
        """Not through feedparser, which keeps only the last headline of each trend."""
        from lxml import etree

        from eventdetect.sources import feed_xml

        xml = feed_xml.repaired(context.client.request(params={"geo": self.geo.upper()}))
        parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True, remove_comments=True)
        trends = [
            Trend(
                item.findtext("title", ""),
                item.findtext("{*}approx_traffic"),
                [
                    Headline(*(news.findtext(f"{{*}}news_item_{part}", "") for part in ("title", "url", "snippet")))
                    for news in item.iterfind("{*}news_item")
                ],
            )
            for item in etree.fromstring(xml, parser).iter("item")
        ]
        return replace(found(trends), flaw="the XML is broken, so trends may be missing" if parser.error_log else None)


def found(trends: Sequence[Trend]) -> Found:
    """The feed lists the newest trends first, so ranks come from their volumes."""
    volumes = [(html.unescape(trend.query), _volume(str(trend.traffic))) for trend in trends]
    headlines = [
        Document(news.url or "", html.unescape(news.title), snippet=without_markup(news.snippet or ""), query=query)
        for trend, (query, _) in zip(trends, volumes, strict=True)
        for news in trend.news
    ]
    volumes.sort(key=lambda trend: -(trend[1] or 0))
    return Found([Query(query, rank, volume) for rank, (query, volume) in enumerate(volumes, 1)], headlines)


def _volume(text: str) -> int | None:
    match = re.fullmatch(r"(\d{1,12})([KM]?)\+?", text.strip().replace(",", ""))
    return int(match[1]) * {"": 1, "K": 1000, "M": 1_000_000}[match[2]] if match else None
