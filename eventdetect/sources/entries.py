"""The entries of RSS and Atom feeds."""

import html
import re
import subprocess
import sys
from pathlib import Path

import msgspec

from eventdetect.sources import feed_xml
from eventdetect.sources.base import Document, Reply, SourceError
from eventdetect.sources.dates import moment
from eventdetect.sources.replies import without_markup

LEAST_READING_SECONDS = 10  # However short a source's timeout, a busy machine needs time to start a process.
_UNWANTED = "author|creator|publisher|managingEditor|webMaster|category|subject|keywords"
# What feedparser is slowest on or misreads: it takes a picture's title for the entry's, and "a<b" for a tag.
_TROUBLE = re.compile(
    rf"(?is)(?P<verbatim>{feed_xml.VERBATIM})"
    rf"|(?P<unwanted></?(?:media:\w+|(?:\w+:)?(?:{_UNWANTED})))(?=[\s/>])"
    r"|<title>(?P<title>(?:(?!</|<!|<title>).)*+)</title>"
    r"|<image>(?:(?!</?image>|</item>).)*+</image>"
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

    def document(self) -> Document:
        # RSS does not say whether a title is HTML, and "Why <dialog> broke" is not.
        is_html = not self.title_is_text and _SURELY_HTML.search(self.title)
        title = without_markup(self.title) if is_html else html.unescape(self.title)
        summary = self.summary if self.summary_is_text else without_markup(self.summary)
        return Document(self.link, title, moment(self.published), summary)


class Parsed(msgspec.Struct):
    entries: list[Entry]
    flaw: str | None = None


def read(reply: Reply, base: str, seconds: float) -> Parsed:
    """feedparser takes hours over some odd input and cannot be interrupted, so it runs in a process of its own.

    Relative links are under `base`, which must hold no secret.
    """
    xml = feed_xml.repaired(reply)
    seconds = max(seconds, LEAST_READING_SECONDS)
    command = [sys.executable, "-P", str(Path(__file__).with_name("run_feedparser.py")), base, str(seconds)]
    try:
        sent = _TROUBLE.sub(_harmless, xml).encode()
        output = subprocess.run(command, input=sent, capture_output=True, timeout=seconds, check=True).stdout
    except subprocess.TimeoutExpired:
        raise SourceError(f"the feed could not be read in {seconds:g} s") from None
    except subprocess.CalledProcessError as error:
        cause = error.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise SourceError(f"the feed could not be read ({cause})", reply.text) from None
    entries, listed = msgspec.json.decode(output, type=list[Entry]), feed_xml.count_entries(xml)
    is_short = len(entries) < listed
    return Parsed(entries, f"only {len(entries):,} of {listed:,} entries could be read" if is_short else None)


def _harmless(trouble: re.Match[str]) -> str:
    if trouble["unwanted"]:
        return f"{trouble[0]}-unwanted"
    if trouble["title"]:
        return f"<title>{trouble['title'].replace('<', '&lt;')}</title>"
    return trouble["verbatim"] or ""
