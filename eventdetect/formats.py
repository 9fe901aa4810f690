"""Writing rows as CSV or JSON so that outside text stays text, in a spreadsheet and on a terminal."""

import csv
import re
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any, Literal, TextIO

import msgspec

Record = dict[str, Any]

# Control characters, line separators, marks that turn the direction of the text after them, and what XML forbids.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# Where the list separator is a semicolon, a spreadsheet starts a cell after one too.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@＝＋－＠])')
CELL_LIMIT = 32_000  # Excel spills a longer cell into new rows.


def plain(text: str) -> str:
    """One line that cannot steer a terminal."""
    return _CONTROLS.sub(" ", text)


def to_json(record: Record) -> str:
    """One line of JSON."""
    text = msgspec.json.encode({name: _simple(value) for name, value in record.items()}).decode()
    return _CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


def write(
    out: TextIO, format: Literal["csv", "json", "jsonl"], columns: Sequence[str], records: Iterable[Record]
) -> None:
    """One record a line, written as it comes."""
    if format == "csv":
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(columns)
        writer.writerows([_cell(record[name]) for name in columns] for record in records)
    elif format == "jsonl":
        out.writelines(to_json(record) + "\n" for record in records)
    else:
        out.write("[")
        out.writelines(("," if number else "") + "\n" + to_json(record) for number, record in enumerate(records))
        out.write("\n]\n")


def _cell(value: object) -> object:
    return _FORMULA.sub(r"\1'", plain(value))[:CELL_LIMIT] if isinstance(value, str) else _simple(value)


def _simple(value: object) -> object:
    if isinstance(value, date):
        return value.isoformat()
    return round(value, 4) if isinstance(value, float) else value
