"""The entries of RSS and Atom feeds."""

import html
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import urljoin

import msgspec

from eventdetect.sources import feed_xml
from eventdetect.sources.base import Document, Reply, SourceError
from eventdetect.sources.dates import moment
from eventdetect.sources.replies import without_markup

LEAST_READING_SECONDS = 10  # However short a source's timeout, a busy machine needs time to start a process.
# Stands for the feed's own site while feedparser resolves links, since the real address may hold a token.
_HERE = "https://feed.invalid/"
# Elements that are not needed, and that feedparser is slowest on or would take for the entry's own title and summary.
_UNWANTED = re.compile(
    r"(?i)(</?(?:media:\w+|(?:\w+:)?(?:author|creator|publisher|managingEditor|webMaster|category|subject|keywords)))"
    r"(?=[\s/>])"
)
_SURELY_HTML = re.compile(r"(?i)</\w+>|<(br|img)\b")


class Entry(msgspec.Struct):
    """As `run_feedparser.py` writes it."""

    id: str
    link: str
    title: str
    title_is_text: bool
    summary: str
    summary_is_text: bool
    published: str
    publisher: str
    publisher_url: str

    def document(self, site: str) -> Document:
        """`site` is what relative links are under."""
        link = self.link
        if link.startswith(_HERE):
            # An id is a link only if it is a whole address.
            link = "" if link == self.id else urljoin(site, "/" + link.removeprefix(_HERE))
        # RSS does not say whether a title is HTML, and "Why <dialog> broke" is not.
        is_html = not self.title_is_text and _SURELY_HTML.search(self.title)
        title = without_markup(self.title) if is_html else html.unescape(self.title)
        summary = self.summary if self.summary_is_text else without_markup(self.summary)
        return Document(link, title, moment(self.published), summary)


class Parsed(msgspec.Struct):
    entries: list[Entry]
    flaw: str | None = None


def read(reply: Reply, seconds: float) -> Parsed:
    """feedparser takes hours over some odd input and cannot be interrupted, so it runs in a process of its own."""
    xml = feed_xml.repaired(reply)
    seconds = max(seconds, LEAST_READING_SECONDS)
    command = [sys.executable, "-P", Path(__file__).with_name("run_feedparser.py"), _HERE, str(seconds)]
    try:
        sent = _UNWANTED.sub(r"\1-unwanted", xml).encode()
        output = subprocess.run(command, input=sent, capture_output=True, timeout=seconds, check=True).stdout  # type: ignore[arg-type]
    except subprocess.TimeoutExpired:
        raise SourceError(f"the feed could not be read in {seconds:g} s") from None
    except subprocess.CalledProcessError as error:
        cause = error.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise SourceError(f"the feed could not be read ({cause})", reply.text) from None
    entries, listed = msgspec.json.decode(output, type=list[Entry]), feed_xml.count_entries(xml)
    is_short = len(entries) < listed
    return Parsed(entries, f"only {len(entries):,} of {listed:,} entries could be read" if is_short else None)
