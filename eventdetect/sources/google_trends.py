"""Google's ten newest trending searches in a country, each with a few headlines."""

import html
import re

from eventdetect.settings.checks import SettingError
from eventdetect.sources.base import Context, Document, Found, LiveSource, Query
from eventdetect.sources.replies import without_markup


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

        trends, headlines = [], []
        for item in entries.read(context.client.request(params={"geo": self.geo.upper()})):
            query = html.unescape(item.findtext("title", ""))
            trends.append((query, _volume(item.findtext("{*}approx_traffic", ""))))
            headlines += [
                Document(
                    url=news.findtext("{*}news_item_url", ""),
                    title=html.unescape(news.findtext("{*}news_item_title", "")),
                    snippet=without_markup(news.findtext("{*}news_item_snippet", "")),
                    query=query,
                )
                for news in item.iterfind("{*}news_item")
            ]
        trends.sort(key=lambda trend: -(trend[1] or 0))  # The feed is newest first.
        return Found([Query(query, rank, volume) for rank, (query, volume) in enumerate(trends, 1)], headlines)


def _volume(text: str) -> int | None:
    match = re.fullmatch(r"(\d{1,12})([KM]?)\+?", text.strip().replace(",", ""))
    return int(match[1]) * {"": 1, "K": 1000, "M": 1_000_000}[match[2]] if match else None
