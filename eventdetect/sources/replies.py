"""Reading what servers send: JSON, and text with markup."""

import html
import re
from typing import TypeVar

import msgspec

from eventdetect.sources.base import Reply, SourceError

T = TypeVar("T")

_MARKUP = re.compile(r"(?is)<(script|style)\b.*?(?:</\1|\Z)>?|<!--.*?(?:-->|\Z)|</?([a-z][^\s<>/]*+)[^<>]*+>")
_INLINE = {"a", "abbr", "b", "code", "em", "i", "small", "span", "strong", "sub", "sup", "u"}


def unreadable(reply: Reply, expected: str) -> SourceError:
    if not reply.body.strip():
        return SourceError(f"sent an empty reply in place of {expected}")
    sent = "a web page" if re.search(rb"(?i)<!doctype html|<html", reply.body[:1000]) else "something else"
    return SourceError(f"sent {sent} in place of {expected}", reply.text)


def decode_json(reply: Reply, shape: type[T], repaired: str | None = None) -> T:
    try:
        return msgspec.json.decode(repaired or reply.text, type=shape)
    except msgspec.ValidationError as error:
        raise SourceError(f"sent JSON of another shape: {error}", reply.text) from None
    except (msgspec.DecodeError, RecursionError):
        raise unreadable(reply, "JSON") from None


def without_markup(text: str) -> str:
    return html.unescape(_MARKUP.sub(lambda tag: "" if (tag[2] or "").lower() in _INLINE else " ", text))
