"""Writing a stream's events for other programs, one a line."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Literal, TextIO

from eventdetect import formats
from eventdetect.reading import exports
from eventdetect.reading.reports import Scope
from eventdetect.workspace import Stream


@dataclass(frozen=True)
class Exported:
    events: int


def export(
    stream: Stream,
    kind: exports.Kind,
    format: Literal["jsonl", "csv"],
    out: TextIO,
    first_day: date | None = None,
    last_day: date | None = None,
) -> Exported:
    """Write the events that touch these days, each whole, from one snapshot. The same events give the same bytes."""
    written, scope = 0, Scope(first_day=first_day, last_day=last_day)

    def records() -> Iterator[formats.Record]:
        nonlocal written
        for record in exports.READERS[kind](connection, stream.name, scope):
            written += 1
            yield _flat(record) if format == "csv" else record

    with stream.database.read() as connection:
        formats.write(out, format, exports.FIELDS[kind], records())
    return Exported(written)


def _flat(record: formats.Record) -> formats.Record:
    """Short lists become text. Sightings and documents would overflow a cell, so they are counted."""
    flat = record | {"queries": " | ".join(part["query"] for part in record["queries"])}
    if "pages" in record:
        return flat | {"pages": " | ".join(part["page"] for part in record["pages"])}
    counts = {name: len(record[name]) for name in ("sightings", "documents", "days")}
    return flat | counts | {"keywords": " | ".join(record["keywords"])}
