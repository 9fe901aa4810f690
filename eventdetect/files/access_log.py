"""A web server's access log, in the common or combined format. The user is the visitor's IP address.

A search is a request whose address has the search parameter, and a click one whose referrer has it.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote_plus

import pyarrow as pa
import pyarrow.compute as pc

from eventdetect.files import opening, values
from eventdetect.files.batch import FileError, RawRows
from eventdetect.files.layouts import QUERY, RANK, Column, Layout, optional
from eventdetect.settings.files import ReadOptions

_START = r"^(?:\S+:\d+ )?(?P<user>\S+) \S+ \S+ \[(?P<time>\d\d/\w{3}/[^\]]+)\] "  # Perhaps after the site and its port.
_TEXT = r'(?:[^"\\]|\\.)*'
_LINE = rf'{_START}"(?P<request>{_TEXT})" (?P<status>\d+) \S+(?: "(?P<referrer>{_TEXT})" "(?P<agent>{_TEXT})")?'
_ASSET = r"(?i)^[^?]*\.(?:css|m?js|json|map|png|jpe?g|gif|svg|webp|avif|ico|woff2?|ttf|webmanifest)(?:\?|$)"
_ROBOT = r"(?i)bot[/;)-]|bot$|crawl|spider|slurp"

# A referrer may be another site's search, so a click counts only if this log has the search too.
_JOIN = """
WITH searches AS (SELECT *, time::DATE AS day FROM records WHERE page IS NULL),
    clicks AS (SELECT *, time::DATE AS day FROM records WHERE page IS NOT NULL)
FROM clicks SEMI JOIN searches USING ("user", query)
UNION ALL
FROM searches ANTI JOIN clicks USING ("user", query, day)
"""
LAYOUT = Layout(
    [
        Column("user", "id", blanks=True),
        replace(QUERY, kind="text", blanks=True),
        Column("time", "time"),
        optional("page"),
        RANK,
    ],
    private=True,
    join=_JOIN,
)


def is_one(path: Path, options: ReadOptions) -> bool:
    return bool(re.search(f'(?m){_START}"', opening.first_text(path, options.encoding)[:4000]))


def batches(path: Path, layout: Layout, options: ReadOptions) -> Iterator[RawRows]:
    if not layout.private:
        raise FileError(path, "this is a web server's log of single people's requests: use `import clicks`")
    if any(theirs for ours, theirs in options.columns.items() if ours != "query"):
        raise FileError(path, "an access log takes only --column query=PARAMETER, and --column page= for no clicks")
    parameter, searches = options.columns.get("query"), 0
    for batch in opening.lines(path, options.encoding):
        if parameter := parameter or _usual_parameter(batch.rows["line"]):
            rows = _searches_and_clicks(batch, parameter, options.encoding)
            names = {"user": "IP address", "query": parameter, "page": "the request that the results led to"}
            if "page" in options.columns:
                rows = rows.filter(rows["page"].is_null())
                del names["page"]
            searches += rows["page"].null_count
            yield RawRows(rows, batch.done, batch.unreadable, names)
    if not searches:
        raise FileError(path, "no request is a search: name the parameter, as in --column query=s for /?s=words")


def _usual_parameter(lines: pa.ChunkedArray) -> str | None:
    requests = pc.extract_regex(lines, rf'"GET [^ ]*[?&](?P<name>{"|".join(QUERY.names({}))})=').drop_null()
    counts = pc.value_counts(pc.struct_field(requests, "name")).to_pylist()
    return max(counts, key=lambda found: found["counts"])["values"] if counts else None


def _searches_and_clicks(batch: RawRows, parameter: str, encoding: str) -> pa.Table:
    name = f"[?&]{re.escape(parameter)}="
    lines = batch.rows.filter(pc.match_substring_regex(batch.rows["line"], name))
    rows, matches = lines["row"].combine_chunks(), pc.extract_regex(lines["line"].combine_chunks(), _LINE)
    batch.unreadable |= dict.fromkeys(rows.filter(matches.is_null()).to_pylist(), "the line is not a logged request")
    user, time, request, status, referrer, agent = matches.flatten()

    def words_in(addresses: pa.Array) -> pa.Array:
        return pc.extract_regex(addresses, f"{name}(?P<words>[^&#]*)").flatten()[0]

    address = pc.extract_regex(request, r"^GET (?P<address>.+?)(?: HTTP/\S+)?$").flatten()[0]
    searched = words_in(address)
    is_search, words = searched.is_valid(), pc.coalesce(searched, words_in(referrer))
    # A search may be answered with a redirect to the one result.
    answered = pc.or_(pc.match_substring_regex(status, "^2|^304"), pc.and_(is_search, pc.starts_with(status, "3")))
    unwanted = pc.or_(pc.match_substring_regex(address, _ASSET), pc.match_substring_regex(agent, _ROBOT))
    table = pa.table({"row": rows, "user": user, "time": time, "page": pc.if_else(is_search, None, address)})
    kept = pc.and_not(pc.and_(answered, pc.not_equal(words, "")), unwanted)
    return table.filter(kept).append_column(
        "query", values.each_distinct(words.filter(kept), lambda text: _typed(text, encoding))
    )


def _typed(words: str, encoding: str) -> str:
    """Servers log a quotation mark as \\" or \\x22."""
    words = re.sub(r"\\x([0-9a-fA-F]{2})|\\(.)", lambda escape: f"%{escape[1]}" if escape[1] else escape[2], words)
    try:
        return unquote_plus(words, "utf-8" if encoding.lower().startswith("utf") else encoding, "strict")
    except UnicodeError:
        return opening.UNDECODABLE
