"""A JSON document that holds one list of records, as an API's saved reply does."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from eventdetect.files import limits, opening
from eventdetect.files.batch import ROWS, FileError, RawRows
from eventdetect.files.layouts import Layout
from eventdetect.settings.files import ReadOptions

Record = dict[str, Any]


def is_one(path: Path, options: ReadOptions) -> bool:
    """In JSON Lines one object follows another with no comma between, which no document allows."""
    starts = (next(opening.blocks(path, options.encoding, size))[0] for size in (opening.PIECE, opening.BLOCK))
    return not any(re.search(rb"\}[ \t]*\n\s*\{", start) for start in starts)


def records(path: Path, layout: Layout, options: ReadOptions) -> Iterator[RawRows]:
    """Each record as a `line`, numbered by its place in the list."""
    text = bytearray()
    for block, _ in opening.blocks(path, options.encoding, opening.BLOCK):
        text += block
        if len(text) > limits.JSON_DOCUMENT_BYTES:
            limit = f"{limits.JSON_DOCUMENT_BYTES // 10**6} MB"
            raise FileError(path, f"a JSON document may have {limit}: save it as JSON Lines, which has no limit")
    try:
        found = _records_in(path, json.loads(text), layout, options)
        if any("actionDetails" in record for record in found if isinstance(record, dict)):
            found = [search for visit in found for search in _matomo_searches(visit)]
        lines = pa.array(map(msgspec.json.encode, found), pa.string())
    except json.JSONDecodeError as error:
        raise FileError(path, f"the JSON is cut off or damaged in column {error.colno}", error.lineno) from None
    except (RecursionError, ValueError, TypeError, AttributeError):
        raise FileError(path, "the JSON is nested too deeply, or holds a value that cannot be read") from None
    for start in range(0, len(lines), ROWS):
        some = lines[start : start + ROWS]
        rows = np.arange(start, start + len(some)) + 1
        yield RawRows(pa.table({"row": rows, "line": some}), rows[-1] / len(lines))


def _records_in(path: Path, document: Any, layout: Layout, options: ReadOptions) -> list[Any]:
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        return [document]
    keys = list(document)
    if layout.find(keys, options.columns) and not layout.fault(keys, options.columns):
        return [document]
    lists = dict(_lists(document))
    filled = [name for name, items in lists.items() if items]
    if len(filled) > 1:
        names = "" if layout.private else f" ({', '.join(map(repr, filled[:5]))})"
        raise FileError(path, f"the JSON holds {len(filled)} lists of records{names}: take one out, as with jq .NAME")
    return lists[filled[0]] if filled else [] if lists and not layout.find(keys, options.columns) else [document]


def _lists(record: Record, prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _lists(value, f"{prefix}{key}.")
        elif isinstance(value, list) and (not value or isinstance(value[0], dict)):
            yield prefix + key, value


def _matomo_searches(visit: Record) -> Iterator[Record]:
    """Matomo lists each visit's actions in order. A page that was viewed straight after a search is its click."""
    actions = [action for action in visit.get("actionDetails") or [] if action.get("type") not in ("event", "goal")]
    # Matomo writes false for an id that the token may not see.
    ids = {key: visit[key] for key in ("userId", "visitorId", "idVisit") if visit.get(key)}
    the_end: Record = {}
    for action, following in pairwise([*actions, the_end]):
        if action.get("siteSearchKeyword"):
            page = None if following.get("siteSearchKeyword") else following.get("url")
            yield ids | {"query": action["siteSearchKeyword"], "timestamp": action.get("timestamp"), "url": page}
