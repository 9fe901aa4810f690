"""Searches of the world's news sites through GDELT's DOC API."""

import re
from datetime import UTC, datetime

from msgspec import Struct

from eventdetect.settings.languages import LANGUAGES
from eventdetect.settings.section import Count
from eventdetect.sources.base import Context, Days, Document, Found, Rejected, SearchSource, Seconds
from eventdetect.sources.replies import decode_json

MAX_RECORDS = 250
_UNSTEMMED = {"ja": "japanese", "ko": "korean", "zh": "chinese"}
_ESCAPE = re.compile(r'(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\')
_REFUSAL = re.compile(r"(?i)\b(phrase|keywords?|query|search|terms?|character|parenthes[ei]s)\b")


class _Article(Struct):
    url: str = ""
    title: str = ""
    seendate: str = ""


class _Articles(Struct):
    articles: list[_Article] = []


class Gdelt(SearchSource, frozen=True, kw_only=True):
    url: str = "https://api.gdeltproject.org/api/v2/doc/doc"
    interval_seconds: Seconds = 6  # It allows one request in five seconds, measured at its end.
    history_days: Days = 90
    max_searches: Count = 100

    def search(self, context: Context, query: str, start: datetime, end: datetime) -> Found:
        code = context.settings.language
        language = LANGUAGES[code][0] or _UNSTEMMED.get(code)
        size = min(context.settings.news.profile_size, MAX_RECORDS)
        params = {
            "query": _expression(query) + (f" sourcelang:{language}" if language else ""),
            "mode": "artlist",
            "format": "json",
            "maxrecords": size,
            "sort": "DateDesc",
            "startdatetime": f"{start:%Y%m%d%H%M%S}",
            "enddatetime": f"{end:%Y%m%d%H%M%S}",
        }
        reply = context.client.request(params=params, is_throttled=lambda sent: "Please limit req" in sent.text[:40])
        text = reply.text.strip()
        if not text.startswith(("{", "<")) and len(text) < 500 and _REFUSAL.search(text):
            raise Rejected(text)
        repaired = _ESCAPE.sub(lambda escape: escape[1] or r"\\", text)
        articles = decode_json(reply, _Articles, re.sub(r"[\x00-\x1f]", " ", repaired)).articles
        repairs = len(repaired) - len(text)
        return Found(
            documents=[Document(item.url, _tidy(item.title), _seen(item.seendate)) for item in articles],
            capped=len(articles) >= size,
            note=f"repaired {repairs} invalid escapes" if repairs else None,
            body=text if repairs else None,
        )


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
    """GDELT puts spaces around punctuation."""
    return re.sub(r" ([,.:;!?%)])(?= |$)|([($]) ", r"\1\2", title)


def _seen(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, "%Y%m%dT%H%M%SZ").replace(tzinfo=UTC)
    except ValueError:
        return None
