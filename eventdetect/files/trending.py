"""CSV exports of Google's Trending Now page.

A row sums a trend up after the fact. To know no more in a slot than a poll would have known, the trend is a sighting
in each slot while it is active, its volume comes with the last of them, and its related queries are not used.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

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
# In other languages the columns are known by their places, and times and volumes are read by `languages`.
_AS_TEXT = Layout([replace(column, kind="text", most=limits.QUERY_CHARACTERS) for column in LAYOUT.columns])
_PLACES = {column.name: str(place) for place, column in enumerate(LAYOUT.columns, 1)}
_ENGLISH_HEADER = r"(?i)started\W+ended\W+trend breakdown"
_ANY_ROW = (
    r"(?m)(?:UTC|GMT).*(?:\./explore\?q=|[./]explore\?q=[^,\n]*$)"  # A time with its offset, and a link at the end.
)


def is_export(path: Path, options: ReadOptions) -> bool:
    start = opening.first_text(path, options.encoding)
    return bool(re.search(_ENGLISH_HEADER, start) or (not options.columns and re.search(_ANY_ROW, start)))


def _trends(path: Path, options: ReadOptions, notes: list[str]) -> Iterator[dict[str, Any]]:
    if re.search(_ENGLISH_HEADER, opening.first_text(path, options.encoding)):
        for table in read(path, LAYOUT, msgspec.structs.replace(options, columns={}), notes=notes):
            yield from table.to_pylist()
        return
    from eventdetect.files.languages import Language  # Babel is slow to load.

    language = Language()
    moment = cache(language.moment)
    for table in read(path, _AS_TEXT, msgspec.structs.replace(options, columns=_PLACES), notes=notes):
        for trend in table.to_pylist():
            if not re.search(r"\d", trend["started"]):
                continue  # The header.
            try:
                times = {name: trend[name] and moment(trend[name]) for name in ("started", "ended")}
                volume = trend["search_volume"] and language.number(trend["search_volume"])
            except ValueError as error:
                cause = f"{error}: export it in English, by adding &hl=en-US to the page's address"
                raise FileError(path, cause, trend["row"]) from None
            yield trend | times | {"search_volume": volume}


def sightings(path: Path, options: ReadOptions, notes: list[str]) -> Iterator[pa.Table]:
    trends = list(islice(_trends(path, options, notes), limits.TRENDS + 1))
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
