"""Making any source's answer safe to store."""

import re
from dataclasses import replace
from datetime import UTC, datetime

from eventdetect.formats import plain
from eventdetect.slots import EPOCH
from eventdetect.sources.base import Document, Found, Query, SourceError

MAX_QUERIES = 1000
MAX_DOCUMENTS = 10_000
MAX_QUERY_CHARACTERS = 300
MAX_TEXT_CHARACTERS = 500  # Of a title or a snippet. Some feeds send whole articles.
MAX_URL_CHARACTERS = 2000
GARBLED = "\ufffd"  # What stands for bytes that could not be decoded.
_WEB_ADDRESS = re.compile(r"(?i)(https?://)(?:[^/?#]*@)?([^/?#\s]+.*)")
_FAR_FUTURE = datetime(2200, 1, 1, tzinfo=UTC)


def one_line(text: str) -> str:
    return " ".join((text if text.isprintable() else plain(text.encode(errors="replace").decode())).split())


def web_address(url: str) -> str:
    """Without any login. Empty if it is not the address of a web page."""
    address = _WEB_ADDRESS.fullmatch(one_line(url)) if len(url) <= MAX_URL_CHARACTERS else None
    return address[1] + address[2] if address else ""


def clean(found: Found) -> Found:
    """What is of no use is left out, and counted in `flaw`."""
    if len(found.queries) > MAX_QUERIES or len(found.documents) > MAX_DOCUMENTS:
        raise SourceError(f"sent more than {MAX_QUERIES:,} queries or {MAX_DOCUMENTS:,} documents at once")
    queries = [Query(text, query.rank, query.volume) for query in found.queries if (text := _query(query.text))]
    if any(not 0 <= (query.rank or 0) < 2**31 or not 0 <= (query.volume or 0) < 2**63 for query in queries):
        raise SourceError("sent a rank or a volume that is out of range")
    readable = [document for document in found.documents if GARBLED not in document.title + document.url]
    documents = [document for document in map(_document, readable) if document]
    if readable and not documents and not queries:
        raise SourceError("sent no document with both a title and a web address")
    sent = len(found.documents)
    losses = (
        (len(found.queries) - len(queries), len(found.queries), "queries are empty, garbled or too long"),
        (
            sum(GARBLED in item.title + item.url + item.snippet for item in found.documents),
            sent,
            "documents are garbled",
        ),
        (len(readable) - len(documents), sent, "documents have no title or no web address"),
    )
    flaws = [found.flaw, *(f"{lost:,} of {total:,} {how}" for lost, total, how in losses if lost)]
    return replace(found, queries=queries, documents=documents, flaw=", and ".join(filter(None, flaws)) or None)


def _query(text: str | None) -> str | None:
    text = one_line(text or "")
    return text if 0 < len(text) <= MAX_QUERY_CHARACTERS and GARBLED not in text else None


def _document(document: Document) -> Document | None:
    url, query = web_address(document.url), _query(document.query)
    title, snippet = (one_line(text)[:MAX_TEXT_CHARACTERS] for text in (document.title, document.snippet))
    snippet = "" if GARBLED in snippet else snippet
    is_bare_headline = query and not document.url.strip()  # A trend's headline may have no address.
    if not (url or is_bare_headline) or not (title or snippet):
        return None
    published = document.published_at
    return document._replace(
        url=url,
        title=title or snippet,
        published_at=published.astimezone(UTC).replace(microsecond=0)
        if published and EPOCH < published < _FAR_FUTURE
        else None,
        snippet=snippet if title and snippet != title else "",
        outlet=one_line(document.outlet or "")[:MAX_TEXT_CHARACTERS] or None,
        query=query,
    )
