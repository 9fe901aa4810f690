"""Searches of the world's news sites through GDELT's DOC API."""

import re
from datetime import UTC, datetime
from typing import ClassVar

from msgspec import Struct

from eventdetect.settings.languages import LANGUAGES
from eventdetect.settings.section import Count
from eventdetect.sources.base import (
    Context,
    Document,
    Found,
    Rejected,
    Reply,
    Retries,
    SearchSource,
    Seconds,
    SourceError,
)
from eventdetect.sources.replies import decode_json

MAX_RECORDS = 250
_UNSTEMMED = {"ja": "japanese", "ko": "korean", "zh": "chinese"}
_ESCAPE = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')
# GDELT reports trouble as a bare sentence under status 200. Some are about the query, and others about its own load.
_BAD_QUERY = re.compile(r"(?i)too (short|long|common)|illegal character|parenthes[ei]s|\bOR'd\b|at least one keyword")
_OVERLOADED = re.compile(r"(?i)limit requests|rate.limit|too many|try again|temporarily")
SENTENCE_CHARACTERS = 1000


class _Article(Struct):
    url: str = ""
    title: str = ""
    seendate: str = ""


class _Articles(Struct):
    articles: list[_Article] = []


class Gdelt(SearchSource, frozen=True, kw_only=True):
    sheds_load: ClassVar[bool] = True
    history_starts: ClassVar[datetime] = datetime(2017, 1, 1, tzinfo=UTC)

    url: str = "https://api.gdeltproject.org/api/v2/doc/doc"
    optional: bool = True
    interval_seconds: Seconds = 6  # It allows one request in five seconds, measured at its end.
    retries: Retries = 1
    max_searches: Count = 100

    def search(self, context: Context, query: str, start: datetime, end: datetime) -> Found:
        code = context.settings.language
        language = LANGUAGES[code][0] or _UNSTEMMED.get(code)
        params = {
            "query": _expression(query) + (f" sourcelang:{language}" if language else ""),
            "mode": "artlist",
            "format": "json",
            "maxrecords": MAX_RECORDS,
            "sort": "DateDesc",
            "startdatetime": f"{max(start, self.history_starts):%Y%m%d%H%M%S}",
            "enddatetime": f"{end:%Y%m%d%H%M%S}",
        }
        reply = context.client.request(params=params, is_throttled=_is_overloaded)
        text = reply.text.strip()
        if _BAD_QUERY.search(_sentence(reply)):
            raise Rejected(text)
        repaired = _ESCAPE.sub(lambda escape: escape[1] or r"\\", text)
        articles = decode_json(reply, _Articles, re.sub(r"[\x00-\x1f]", " ", repaired)).articles
        titled = [item for item in articles if item.title.strip()]  # It lists some pages that it could not read.
        documents = [Document(item.url, _tidy(item.title), _seen(item.seendate), mangled=True) for item in titled]
        within = sum(bool(item.published_at and start <= item.published_at <= end) for item in documents)
        if documents and not within:
            raise SourceError("answered for another period than was asked", text)
        repairs = len(repaired) - len(text)
        return Found(
            documents=documents,
            capped=len(articles) >= MAX_RECORDS,
            # Under load it answers with nothing, or with articles of other days in place of the right ones.
            doubtful=within <= len(documents) / 2,
            note=f"repaired {repairs} invalid escapes" if repairs else None,
            body=text if repairs else None,
        )


def _sentence(reply: Reply) -> str:
    """The reply, if it is neither JSON nor a page."""
    return "" if reply.text.lstrip().startswith(("{", "<")) else reply.text[:SENTENCE_CHARACTERS]


def _is_overloaded(reply: Reply) -> bool:
    return bool(_OVERLOADED.search(_sentence(reply))) and not _BAD_QUERY.search(_sentence(reply))


def _expression(query: str) -> str:
    """Only words, so that nothing is read as an operator. Short words are refused unless they are in a phrase."""
    parts = []
    for side in re.split(r" (?:vs?|versus)\.? ", re.sub("['’]s\\b|['’]", "", query.lower())):
        words = re.sub(r"[!-/:-@\[-`{-~“”–—]", " ", side).split()
        parts += [f'"{" ".join(words)}"'] if len(words) > 1 and min(map(len, words)) < 3 else words
    if not parts:
        raise Rejected("the query has no words")
    return " ".join(parts)


def _tidy(title: str) -> str:
    """GDELT puts spaces around punctuation and drops quotes. Enough is undone that the words match other titles'."""
    title = re.sub(r"(?<=\d) , (?=\d{3}\b)|(?<=\d) \. (?=\d)", lambda mark: mark[0].strip(), title)
    title = re.sub(r"\b[A-Z] \.(?: [A-Z] \.)+", lambda initials: initials[0].replace(" ", ""), title)
    return re.sub(r" ([,.:;!?%)])(?= |$)|([($]) ", r"\1\2", title)


def _seen(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, "%Y%m%dT%H%M%SZ").replace(tzinfo=UTC)
    except ValueError:
        return None
