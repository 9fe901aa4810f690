"""From a reply to the XML of a whole feed, within the limits and with publishers' usual slips put right."""

import html
import re
from contextlib import suppress

import webencodings

from eventdetect.sources.base import Reply, SourceError
from eventdetect.sources.cleaning import MAX_DOCUMENTS
from eventdetect.sources.replies import unreadable

MAX_MARKUP = 1_000_000
VERBATIM = r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
_ESCAPE_OR_SLIP = re.compile(rf"(?s)({VERBATIM})|&(?:#?\w{{1,30}};)?|<(?![^\W\d]|[/!?])")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_START = re.compile(r"<(?:\w+:)?(rss|feed|RDF)[\s>]")
_UTF_16 = {b"<\0": "utf-16le", b"\0<": "utf-16be"}


def repaired(reply: Reply) -> str:
    """The root element and what is in it."""
    text = _decoded(reply)
    if "<!ENTITY" in text:
        raise SourceError("the feed declares XML entities, which are refused")
    if text.count("<") + text.count("&") > MAX_MARKUP:
        raise SourceError(f"the feed has more than {MAX_MARKUP:,} tags and escapes")
    start = _START.search(text)
    if not start or "<html" in text[: start.start()].lower():
        raise unreadable(reply, "a feed")
    ends = [end.end() for end in re.finditer(rf"</(\w+:)?{start[1]}\s*>", text)]
    if not ends:
        raise SourceError("the feed stops before its end", reply.text)
    if count_entries(text) > MAX_DOCUMENTS:
        raise SourceError(f"the feed has more than {MAX_DOCUMENTS:,} entries")
    return _ESCAPE_OR_SLIP.sub(_by_number, _FORBIDDEN.sub(" ", text[start.start() : ends[-1]]))


def count_entries(xml: str) -> int:
    """Without a parser, so as to tell whether a parser lost any. What never ends hides nothing from this count."""
    visible = re.sub(f"(?s){VERBATIM}", lambda part: "" if part[0].endswith(("]]>", "-->")) else part[0], xml)
    return len(re.findall(r"<(?:item|entry)[\s/>]", visible))


def _by_number(found: re.Match[str]) -> str:
    """XML knows neither HTML's names of characters, nor a bare "&" or "<"."""
    return found[1] or "".join(f"&#{ord(character)};" for character in _FORBIDDEN.sub(" ", html.unescape(found[0])))


def _decoded(reply: Reply) -> str:
    """The header and the XML declaration often disagree, so the first encoding that fits the bytes is taken.

    Hardly any other text passes for UTF-8, so that goes first. Almost anything passes for Latin-1, which servers also
    claim by default, so that goes last.
    """
    body = reply.body
    labels = [
        *re.findall(r"(?i)charset\s*=\s*[\"']?([\w.:-]+)", reply.headers.get("Content-Type", "")),
        *re.findall(r"<\?xml[^>]*encoding\s*=\s*[\"']([\w.:-]+)", body[:1000].decode("latin-1")),
    ]
    names = [encoding.name for encoding in map(webencodings.lookup, labels) if encoding]
    names = ["gb18030" if name == "gbk" else name for name in names]  # As browsers read it.
    names.sort(key=lambda name: name == "windows-1252")
    first = [] if "iso-2022-jp" in names else [_UTF_16.get(body[:2], "utf-8")]  # That one is written in ASCII.
    if "utf-8" in names:  # With a damaged byte it is still UTF-8, whatever a server's default.
        names = [name for name in names if name != "windows-1252"]
    for name in first + names:
        with suppress(UnicodeDecodeError):
            return str(webencodings.decode(body, name, errors="strict")[0])
    return str(webencodings.decode(body, (names or first)[0], errors="replace")[0])
