"""RSS and Atom feeds, whose entries go into the local index."""

import re
from itertools import takewhile
from typing import ClassVar
from urllib.parse import urlsplit

from eventdetect.settings.section import Count
from eventdetect.sources.base import Context, Document, Found, LiveSource

# Most trends are sport, entertainment or national news, so the list covers those as well as the world.
DEFAULT_FEEDS = {
    "al-jazeera": "https://www.aljazeera.com/xml/rss/all.xml",
    "bbc-news": "https://feeds.bbci.co.uk/news/rss.xml",
    "bbc-sport": "https://feeds.bbci.co.uk/sport/rss.xml",
    "cbs-news": "https://www.cbsnews.com/latest/rss/main",
    "cbs-sports": "https://www.cbssports.com/rss/headlines/",
    "espn": "https://www.espn.com/espn/rss/news",
    "fox-news": "https://moxie.foxnews.com/google-publisher/latest.xml",
    "guardian": "https://www.theguardian.com/world/rss",
    "nbc-news": "https://feeds.nbcnews.com/nbcnews/public/news",
    "new-york-times": "https://rss.nytimes.com/services/xml/rss/nyt/HomePage.xml",
    "npr": "https://feeds.npr.org/1001/rss.xml",
    "the-verge": "https://www.theverge.com/rss/index.xml",
    "variety": "https://variety.com/feed/",
}
TOKEN_LENGTH = 16  # A value this long in a feed's address is taken for a secret.
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class Feed(LiveSource, frozen=True, kw_only=True):
    gives: ClassVar[str] = "documents"

    optional: bool = True
    max_gap_minutes: Count = 180

    def default_name(self) -> str:
        return (urlsplit(self.url).hostname or "").removeprefix("www.")

    def poll(self, context: Context) -> Found:
        from eventdetect.sources import entries, guids

        client = context.client
        reply = client.request(headers=client.validators, accept=(200, 304) if client.validators else (200,))
        if reply.status == 304:
            return Found(unchanged=True)
        parsed = entries.read(reply, self._base(), self.timeout_seconds)
        client.validators = {ask: reply.headers[told] for told, ask in _VALIDATORS.items() if told in reply.headers}
        listed = [(entry.id, self._without_token(entry.document())) for entry in parsed.entries]
        return Found(documents=guids.keyed(listed, context.memory), flaw=parsed.flaw)

    def _base(self) -> str:
        """The folder that relative links are under, cut off before any token."""
        address = urlsplit(self.url)
        folders = takewhile(lambda name: len(name) < TOKEN_LENGTH, address.path.split("/")[:-1])
        return f"{address.scheme}://{address.netloc.rpartition('@')[2]}{'/'.join(folders)}/"

    def _without_token(self, document: Document) -> Document:
        """A private feed's address holds a token, which must not travel on in the links of its entries."""
        link = document.url
        for parameter in urlsplit(self.url).query.split("&"):
            if len(parameter.partition("=")[2]) >= TOKEN_LENGTH:
                link = re.sub(rf"(?<=[?&]){re.escape(parameter)}(&|$)", "", link).rstrip("?&")
        return document._replace(url=link)
