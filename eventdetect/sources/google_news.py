"""Searches of Google News. Its terms allow only personal, non-commercial use, so it is never a default."""

import re
from datetime import datetime, time, timedelta
from zoneinfo import ZoneInfo

from eventdetect.settings.section import Count
from eventdetect.sources.base import Context, Document, Found, Rejected, SearchSource, Seconds

DAY = timedelta(days=1)
FULL_REPLY = 90  # It stops at about a hundred.


class GoogleNews(SearchSource, frozen=True, kw_only=True):
    url: str = "https://news.google.com/rss/search"
    interval_seconds: Seconds = 3
    max_searches: Count = 100
    country: str = "US"

    def search(self, context: Context, query: str, start: datetime, end: datetime) -> Found:
        from eventdetect.sources import entries

        words = re.sub(r'["():]|(?<!\S)[-+]+', " ", query.lower()).split()  # Nothing may be read as an operator.
        if not words:
            raise Rejected("the query has no words")
        # It takes whole days in a zone that it does not state.
        period = f"after:{start - DAY / 2:%Y-%m-%d} before:{end + DAY:%Y-%m-%d}"
        language, country = context.settings.language.replace("other", "en"), self.country.upper()
        edition = {"hl": f"{language}-{country}", "gl": country, "ceid": f"{country}:{language}"}
        reply = context.client.request(params={"q": " ".join([*words, period])} | edition)
        parsed = entries.read(reply, "https://news.google.com/", self.timeout_seconds)
        documents = [_put_right(entry.document(), entry.publisher, entry.publisher_url) for entry in parsed.entries]
        return Found(documents=documents, capped=len(documents) >= FULL_REPLY, flaw=parsed.flaw)


def _put_right(document: Document, publisher: str, home_page: str) -> Document:
    published = document.published_at
    # Midnight in California stands for "some time that day", so the article is surely out only when the day is.
    if published and published.astimezone(ZoneInfo("America/Los_Angeles")).time() == time():
        published += DAY - timedelta(seconds=1)
    site = re.match(r"https?://(?:www\.)?([\w.-]+)", home_page)
    title = document.title.removesuffix(f" - {publisher}")
    return Document(document.url, title, published, outlet=site and site[1].lower())
