"""Which entries of a feed are the same article. Elsewhere its address says so, but a feed also gives each an id."""

import re
from collections import Counter
from collections.abc import Sequence

from xxhash import xxh3_64_hexdigest

from eventdetect.sources import cleaning
from eventdetect.sources.base import Document

REMEMBERED = 500  # Entries that have left the feed, in case an edit brings one back.
_ANCHOR = re.compile(r"#[\w.:-]+$")  # A place on a page, and not tracking such as #ref=rss.


def keyed(entries: Sequence[tuple[str, Document]], known: dict[str, str]) -> list[Document]:
    """The documents of (guid, document) pairs, each with its key. `known` has the keys so far, and is updated.

    An edited entry keeps the key of its first link. Posts with titles of their own on one page, as in a live blog,
    get a key each.
    """
    uses = Counter(guid for guid, _ in entries)
    named = [(_digest(guid if guid and uses[guid] == 1 else item.url + item.title), item) for guid, item in entries]
    moved = {_page(item.url) for name, item in named if name in known and _page(known[name]) != _page(item.url)}
    # These are no edits if most links changed, or one passed to another entry: the feed numbers its entries anew.
    if len(moved) > max(1, len(named) / 2) or not moved.isdisjoint(known.values()):
        known.clear()
    taken = set(known.values())
    titles = {_page(known[name]): item.title for name, item in named if name in known}
    documents = []
    for name, item in named:
        key = known.pop(name, None)  # It is put back last, so the entries that left longest ago come first.
        if not key and (page := _page(item.url)):
            beside_another = titles.setdefault(page, item.title) != item.title
            after_another = page in taken and _ANCHOR.search(item.url)
            # A document's id keeps a fragment that starts with "!".
            key = f"{page}#!{name}" if beside_another or after_another else page
        if key:
            known[name] = key
        documents.append(item._replace(key=key))
    for name in list(known)[: -len(named) - REMEMBERED]:
        del known[name]
    return documents


def _digest(text: str) -> str:
    """A guid may hold the token of a private feed."""
    return xxh3_64_hexdigest(text.encode(errors="replace"))


def _page(url: str) -> str:
    """An address or a key, without a login or the place on the page."""
    return re.sub(r"#(?:[^!/].*|![0-9a-f]{16}$|$)", "", cleaning.web_address(url))
