"""CSV exports of Google's Trending Now page.

A row sums a trend up after the fact. To know no more in a slot than a poll would have known, the trend is a sighting
in each slot while it is active, its volume comes with the last of them, and its related queries are not used.
"""

import re
from collections.abc import Iterator
from datetime import timedelta
from itertools import islice
from pathlib import Path

import msgspec
import pyarrow as pa

from eventdetect.files import limits, opening
from eventdetect.files.batch import ROWS, FileError
from eventdetect.files.layouts import Column, Layout
from eventdetect.files.reader import read
from eventdetect.settings.files import ReadOptions
from eventdetect.slots import SLOT, between, slot_of

LAYOUT = Layout(
    [
        Column("trends", most=limits.QUERY_CHARACTERS),
        Column("search_volume", "number", blanks=True, most=limits.VOLUME),
        Column("started", "time"),
        Column("ended", "time", blanks=True),
    ]
)


def is_export(path: Path, options: ReadOptions) -> bool:
    start = opening.start_of(path).decode(options.encoding, "replace")
    if re.search(r"(?i)started\W+ended\W+trend breakdown", start):
        return True
    # Whatever the language, a row has a time with its offset from UTC, and ends in a link.
    if not options.columns and re.search(r"UTC.*[./]/?explore\?q=[^,\n]*$", start, re.MULTILINE):
        raise FileError(path, "this Trending Now export is not in English: add &hl=en-US to the page's address")
    return False


def sightings(path: Path, options: ReadOptions, notes: list[str] | None = None) -> Iterator[pa.Table]:
    tables = read(path, LAYOUT, msgspec.structs.replace(options, columns={}), notes=notes)
    trends = list(islice((trend for table in tables for trend in table.to_pylist()), limits.TRENDS + 1))
    if len(trends) > limits.TRENDS:
        raise FileError(path, f"a Trending Now export may list up to {limits.TRENDS:,} trends")
    if not trends:
        return
    # The file does not say when it was made, but that was no earlier than any time in it.
    exported_at = max(trend["ended"] or trend["started"] for trend in trends)
    rows = []
    for trend in trends:
        started, ended = trend["started"], trend["ended"] or exported_at
        if not timedelta(0) <= ended - started <= timedelta(limits.TREND_DAYS):
            raise FileError(path, f"a trend must end within {limits.TREND_DAYS} days after its start", trend["row"])
        for slot in between(slot_of(started), slot_of(ended)):
            volume = trend["search_volume"] if slot > ended else None
            seen = max(slot - SLOT, started)
            rows.append({"observed_at": seen, "query": trend["trends"], "rank": None, "volume": volume})
        if len(rows) >= ROWS or trend is trends[-1]:
            yield pa.Table.from_pylist(rows)
            rows = []
