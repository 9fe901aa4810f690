"""Wikipedia's most-read pages of each day."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated

from msgspec import Meta, Struct

from eventdetect.settings.checks import SettingError
from eventdetect.slots import SLOT
from eventdetect.sources.base import Context, Found, HistorySource, NotYet, Query, SourceError
from eventdetect.sources.replies import decode_json

FIRST_DAY_ENDS = datetime(2015, 7, 2, tzinfo=UTC)
LOADED_WITHIN = timedelta(days=2)
# Namespaces have local names. An article with a colon in its title has a space after it, or a digit before.
_NAMESPACE = re.compile(r"[^\d:]+:(?!_)")
_HOME_PAGES = {
    *("-", "Main_Page", "Anasayfa", "Forside", "Halaman_Utama", "Hoofdpagina", "Kezdőlap", "Pagina_principale"),
    *("Pagina_principală", "Portada", "Заглавная_страница", "الصفحة_الرئيسية", "मुखपृष्ठ", "メインページ"),
}


class _Article(Struct):
    article: str
    views: int


class _Day(Struct):
    articles: list[_Article]


class _Top(Struct):
    items: Annotated[list[_Day], Meta(min_length=1)]


class Wikipedia(HistorySource, frozen=True, kw_only=True):
    url: str = "https://wikimedia.org/api/rest_v1/metrics/pageviews/top"
    project: str = "en.wikipedia"
    delay_hours: Annotated[int, Meta(ge=1, le=24)] = 6
    contact: Annotated[str, Meta(pattern=r"^[ -~]*\Z")] = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not re.fullmatch(r"[a-z-]+(\.[a-z]+)+", self.project):
            raise SettingError("project", "expected a name such as de.wikipedia")
        if not re.search(r"\S@\S+\.\S|https?://\S", self.contact):
            raise SettingError("contact", 'Wikimedia requires your email or web address: add contact = "you@your.site"')

    def default_name(self) -> str:
        return self.project

    def is_due(self, slot: datetime) -> bool:
        """A day's list is known only after the day, so it goes to one slot of the next."""
        shifted = slot - timedelta(hours=self.delay_hours)
        return shifted >= FIRST_DAY_ENDS and timedelta(hours=shifted.hour) < SLOT

    def queries(self, context: Context, slot: datetime) -> Found:
        day = (slot - timedelta(days=1, hours=self.delay_hours)).date()
        agent = {"User-Agent": f"{context.client.product} ({self.contact})"}
        reply = context.client.request(f"{self.project}/all-access/{day:%Y/%m/%d}", headers=agent, accept=(200, 404))
        if reply.status == 404:
            if context.clock() - slot < LOADED_WITHIN:
                raise NotYet(f"has not published {day} yet")
            raise SourceError(f"HTTP 404: nothing for {self.project} on {day}")
        pages = sorted(decode_json(reply, _Top).items[0].articles, key=lambda page: -page.views)
        articles = [page for page in pages if page.article not in _HOME_PAGES and not _NAMESPACE.match(page.article)]
        if not articles:
            raise SourceError("listed no pages")
        return Found([Query(_words(page.article), n, page.views) for n, page in enumerate(articles[: self.top], 1)])


def _words(title: str) -> str:
    """Without a closing "(film)", which no headline would hold."""
    return re.sub(r"_\([^()]*\)$", "", title).replace("_", " ")
