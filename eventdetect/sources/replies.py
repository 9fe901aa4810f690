"""Reading what servers send: XML, feeds, JSON and text with markup."""

import html
import io
import re
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from eventdetect.sources.base import Document, SourceError

if TYPE_CHECKING:
    from eventdetect.sources.http import Reply

T = TypeVar("T")

_MARKUP = re.compile(r"(?is)<(script|style)\b.*?(?:</\1|\Z)>?|<!--.*?(?:-->|\Z)|</?([a-z][^\s<>/]*+)[^<>]*+>")
_INLINE = {"a", "abbr", "b", "code", "em", "i", "small", "span", "strong", "sub", "sup", "u"}


def unreadable(reply: "Reply", expected: str) -> SourceError:
    if not reply.body.strip():
        return SourceError(f"sent an empty reply in place of {expected}")
    sent = "a web page" if re.search(rb"(?i)<!doctype html|<html", reply.body[:1000]) else "something else"
    return SourceError(f"sent {sent} in place of {expected}", reply.text)


def decode_json(reply: "Reply", shape: type[T], text: str | None = None) -> T:
    try:
        return msgspec.json.decode(text or reply.text, type=shape)
    except msgspec.ValidationError as error:
        raise SourceError(f"sent JSON of another shape: {error}", reply.text) from None
    except (msgspec.DecodeError, RecursionError):
        raise unreadable(reply, "JSON") from None


def feed_entries(reply: "Reply") -> list[Any]:
    """The entries of an RSS or Atom feed."""
    from xml.sax import SAXException

    import feedparser

    headers = {"content-type": reply.headers.get("Content-Type", "application/xml")}
    try:
        # Looked for after decoding, or UTF-16 would hide it.
        if b"<!ENTITY" in feedparser.encodings.convert_to_utf8(headers, reply.body, {}):
            raise SourceError("the feed declares XML entities, which are refused")
        # As a stream, because feedparser takes bytes for a file's name if it can.
        feed = feedparser.parse(
            io.BytesIO(reply.body), response_headers=headers, sanitize_html=False, resolve_relative_uris=False
        )
    except (ValueError, LookupError, OverflowError, AssertionError):
        raise unreadable(reply, "a feed") from None
    if not feed.get("version") or (isinstance(feed.get("bozo_exception"), SAXException) and not feed.entries):
        raise unreadable(reply, "a feed")
    return list(feed.entries)


def entry_document(entry: Any) -> Document:
    published = entry.get("published_parsed") or dict.get(entry, "updated_parsed")
    try:
        moment = datetime(*published[:6], tzinfo=UTC) if published else None  # type: ignore[misc]
    except ValueError:
        moment = None
    title, summary = (without_markup(entry.get(name, "")) for name in ("title", "summary"))
    return Document(entry.get("link", ""), title, moment, summary)


def without_markup(text: str) -> str:
    return html.unescape(_MARKUP.sub(lambda tag: "" if (tag[2] or "").lower() in _INLINE else " ", text))
