"""A script that `entries.read` runs: a feed in UTF-8 comes in, and its entries go out as JSON.

It imports nothing of eventdetect, so that it starts quickly.
"""

import faulthandler
import io
import json
import sys
from typing import Any
from urllib.parse import urlsplit

import feedparser

# Stands for the feed's own site while links are resolved, so that a guid such as 1234 is not taken for a link there.
HERE = "https://feed.invalid"


def main(base: str, seconds: str) -> None:
    faulthandler.dump_traceback_later(float(seconds) + 1, exit=True)  # Stops even if the caller has been killed.
    address = urlsplit(base)
    feed = feedparser.parse(
        io.BytesIO(sys.stdin.buffer.read()),
        response_headers={"content-type": "application/xml; charset=utf-8", "content-location": HERE + address.path},
        resolve_relative_uris=False,
        sanitize_html=False,  # The caller keeps no markup at all.
    )
    is_atom = feed.get("version", "").startswith("atom")
    print(json.dumps([_fields(entry, is_atom, f"{address.scheme}://{address.netloc}") for entry in feed.entries]))


def _fields(entry: Any, is_atom: bool, site: str) -> dict[str, object]:
    """Only Atom can be trusted to say that something is plain text."""
    title, source = entry.get("title_detail", {}), entry.get("source", {})
    texts = (entry.get("summary_detail", {}), *entry.get("content", ()))
    summary: Any = next((text for text in texts if text.get("value")), {})
    pages = (link.get("href") for link in entry.get("links", ()) if link.get("rel") == "alternate")
    link = next(filter(None, pages), "") or ("" if entry.get("link", "").startswith(HERE) else entry.get("link", ""))
    return {
        "id": entry.get("id", ""),
        "link": link.replace(HERE, site, 1),
        "title": title.get("value", ""),
        "title_is_text": is_atom and title.get("type") == "text/plain",
        "summary": summary.get("value", ""),
        "summary_is_text": is_atom and summary.get("type") == "text/plain",
        "published": entry.get("published") or entry.get("updated", ""),
        "publisher": source.get("title", ""),
        "publisher_url": source.get("href", ""),
    }


if __name__ == "__main__":
    main(*sys.argv[1:])
