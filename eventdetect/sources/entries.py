"""The entries of RSS and Atom feeds.

Not feedparser, which keeps only the last headline of a trend, and can spend hours on one odd `<author>`.
"""

import html
import re
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime

from lxml import etree

from eventdetect.sources.base import Document, Reply, SourceError
from eventdetect.sources.cleaning import MAX_DOCUMENTS
from eventdetect.sources.replies import unreadable, without_markup

Entry = etree._Element

MAX_MARKUP = 1_000_000
_AMPERSAND = re.compile(rb"(?s)(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?:#?\w{1,30};)?")
_END = re.compile(rb"</(\w+:)?(rss|feed|RDF)\s*>")


def read(reply: Reply) -> list[Entry]:
    """Publishers' XML is often a little broken, so what can be read of it is."""
    body = reply.body.lstrip()
    narrow = body.replace(b"\0", b"")  # So that the searches for ASCII below also work on UTF-16.
    if b"<!ENTITY" in narrow:
        raise SourceError("the feed declares XML entities, which are refused")
    if body.count(b"<") + body.count(b"&") > MAX_MARKUP:
        raise SourceError(f"the feed has more than {MAX_MARKUP:,} tags and escapes")
    parser = etree.XMLParser(recover=True, resolve_entities=False, no_network=True, remove_comments=True)
    root = None
    with suppress(etree.XMLSyntaxError):
        root = etree.fromstring(body, parser)
        if parser.error_log:
            root = etree.fromstring(_AMPERSAND.sub(_by_number, body), parser)
    if root is None or root.tag.rpartition("}")[2] not in ("rss", "feed", "RDF"):
        raise unreadable(reply, "a feed")
    if not _END.search(narrow):
        raise SourceError("the feed stops before its end", reply.text)
    entries = list(root.iter("{*}item", "{*}entry"))
    if len(entries) > MAX_DOCUMENTS:
        raise SourceError(f"the feed has more than {MAX_DOCUMENTS:,} entries")
    return entries


def _by_number(found: re.Match[bytes]) -> bytes:
    """After its first error the parser drops every named character and bare "&", but still reads numbered ones."""
    return found[1] or b"".join(b"&#%d;" % ord(character) for character in html.unescape(found[0].decode()))


def document(entry: Entry) -> Document:
    title, summary = _text(entry, "title"), _text(entry, "description", "summary", "encoded", "content")
    published = _moment(_text(entry, "pubDate", "published", "date", "updated"))
    return Document(_link(entry), without_markup(title), published, without_markup(summary))


def _text(entry: Entry, *names: str) -> str:
    """Of the first of these children that has any. Those such as media:title describe a picture, not the entry."""
    children = (child for name in names for child in entry.iterfind("{*}" + name) if "/mrss" not in child.tag)
    texts = (etree.tostring(child, method="text", encoding="unicode", with_tail=False).strip() for child in children)
    return next(filter(None, texts), "")


def _link(entry: Entry) -> str:
    pages = [link.get("href") for link in entry.iterfind("{*}link") if link.get("rel", "alternate") == "alternate"]
    permalinks = [guid.text for guid in entry.iterfind("guid") if guid.get("isPermaLink") != "false"]
    fallback = next((link for link in permalinks if link and link.startswith("http")), "")
    return _text(entry, "link") or next(filter(None, pages), fallback)


def _moment(text: str) -> datetime | None:
    """None also for a time in no known zone, which could be half a day out."""
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            if (moment := parse(text.replace(" -0000", " +0000"))).tzinfo:
                return moment
    return None
