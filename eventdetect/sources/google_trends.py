"""Google's ten newest trending searches in a country, each with a few headlines."""

import html
import re
from collections.abc import Sequence

from msgspec import Struct

from eventdetect.settings.checks import SettingError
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
    url: str = "https://trends.google.com/trending/rss"
    geo: str = "US"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not re.fullmatch(r"[A-Za-z]{2}(-[A-Za-z0-9]{1,3})?", self.geo):
            raise SettingError("geo", "expected a country such as GB, or a region such as US-CA")
        if self.geo.upper() == "UK":
            raise SettingError("geo", "the United Kingdom is GB")

    def default_name(self) -> str:
        return f"google-trends-{self.geo.upper()}"

    def poll(self, context: Context) -> Found:
        from eventdetect.sources import entries

        items = entries.read(context.client.request(params={"geo": self.geo.upper()}))
        return found(
            [
                Trend(
                    item.findtext("title", ""),
                    item.findtext("{*}approx_traffic"),
                    [
                        Headline(*(news.findtext(f"{{*}}news_item_{part}", "") for part in ("title", "url", "snippet")))
                        for news in item.iterfind("{*}news_item")
                    ],
                )
                for item in items
            ]
        )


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
