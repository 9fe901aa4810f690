"""The columns that each kind of file should have, and what people call them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from eventdetect.files import limits

Kind = Literal["text", "query", "id", "time", "number"]
_OTHER_WAYS = {
    "time": ", or date the whole file with --day YYYY-MM-DD",
    "user": ". For sessions give --column session=NAME, and for totals --column count=NAME",
}


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind = "text"
    # Other names for it, best first. Its own name is the best of all, unless it is listed among them.
    also: str = ""
    required: bool = True  # The file must have the column.
    blanks: bool = False  # A row may leave it empty.
    most: int = limits.TEXT_CHARACTERS  # The most characters, or the largest number.
    part: str = ""  # Where JSON has an object in its place, the key that holds the value.

    def names(self, chosen: Mapping[str, str]) -> list[str]:
        """What a file may call it. `chosen` holds the names that the user gave with --column."""
        if self.name in chosen:
            return [chosen[self.name]]
        return self.also.split() if self.name in self.also.split() else [self.name, *self.also.split()]


@dataclass(frozen=True)
class Layout:
    columns: Sequence[Column]
    first_year: int = 1990  # An earlier time is a placeholder or a misreading.
    private: bool = False  # No message may quote a value.
    ragged: bool = False  # A row may stop before its optional columns.
    join: str = ""  # Where searches and clicks are separate `records`, the SQL that brings them together.
    # Why a header, with the names given by --column, belongs to another kind of file.
    objection: Callable[[Sequence[str], Mapping[str, str]], str | None] = lambda header, chosen: None

    def find(self, header: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
        """Where in a header each column is. One that the user has named is not taken for another."""
        places = _places(header)
        if is_numbered(chosen):
            places |= {str(place + 1): place for place in range(len(header))}
        taken = {places.get(spelling(name)) for name in chosen.values()}
        found = {}
        for column in self.columns:
            matches = [places[name] for name in map(spelling, column.names(chosen)) if name in places]
            if free := [place for place in matches if column.name in chosen or place not in taken]:
                found[column.name] = free[0]
                taken.add(free[0])
        return found

    def fault(self, header: Sequence[str], chosen: Mapping[str, str]) -> str | None:
        """Why a header will not do."""
        if len(header) > limits.COLUMNS:
            return f"there are more than {limits.COLUMNS:,} columns"
        if objection := self.objection(header, chosen):
            return objection
        found = self.find(header, chosen)
        for name, place in found.items():
            if header.count(header[place]) > 1:
                return f"two columns have the name of the {name} column: rename one"
        for column in self.columns:
            left_out = column.blanks and chosen.get(column.name) == ""
            if column.name not in found and (column.required or column.name in chosen) and not left_out:
                wanted = f"named {chosen[column.name]!r}" if column.name in chosen else f"for the {column.name}"
                # In a click log without a header, this line is a searcher's row, and must not be quoted.
                shown = not self.private or (len(found) > 1 and not re.search(r"\d\d", "".join(header)))
                listed = f" among {', '.join(repr(name[:30]) for name in header[:20])}" if header and shown else ""
                return f"no column {wanted}{listed}: {_how_to_name(self, column, has_header=bool(found))}"
        return None


def _how_to_name(layout: Layout, column: Column, has_header: bool) -> str:
    advice = f"name it with --column {column.name}=NAME"
    if not has_header:
        return f"{advice} or, if there is no header, give each column's place, as in --column {column.name}=1"
    if column.name == "page" and layout.private:
        return f"{advice}, or say that there is none with --column page="
    return advice + _OTHER_WAYS.get("time" if column.kind == "time" else column.name, "")


def _places(header: Sequence[str]) -> dict[str, int]:
    return {spelling(name): place for place, name in reversed(list(enumerate(header))) if spelling(name)}


def named(header: Sequence[str], names: str) -> str | None:
    """The first of some names that a header has, as the header spells it."""
    places = _places(header)
    return next((header[places[name]].strip() for name in map(spelling, names.split()) if name in places), None)


def is_numbered(chosen: Mapping[str, str]) -> bool:
    """Whether --column gives a column by its place."""
    return any(name.isdecimal() for name in chosen.values())


def spelling(name: str) -> str:
    """Case, spaces and punctuation in a name do not matter."""
    return "".join(filter(str.isalnum, name.casefold()))


def optional(name: str, also: str = "", most: int = limits.TEXT_CHARACTERS, kind: Kind = "text") -> Column:
    return Column(name, kind, also, required=False, blanks=True, most=most)


TIME_NAMES = (
    "timestamp datetime time event_time created_at ts date day "
    "event_timestamp date_hour date_hour_yyyymmddhh event_date data_date"
)
QUERY = Column(
    "query",
    "query",
    "search_query user_query query_text search_term search_terms search_phrase keyword keywords term search q",
    most=limits.QUERY_CHARACTERS,
)
RANK = optional("rank", "item_rank click_rank position click_position", limits.RANK, "number")

QUERIES = Layout(
    [
        Column("observed_at", "time", f"observed seen_at polled_at collected_at {TIME_NAMES}"),
        QUERY,
        RANK,
        optional("volume", "search_volume approx_traffic traffic searches count", limits.VOLUME, "number"),
    ]
)
DOCUMENTS = Layout(
    [
        Column("url", also="link article_url web_url permalink"),
        Column("title", also="headline", blanks=True),
        optional("snippet", "summary description abstract excerpt text content body", limits.LINE_CHARACTERS),
        Column("published_at", "time", f"published pub_date date_published publish_date publication_date {TIME_NAMES}"),
        Column("outlet", also="source publisher domain site", required=False, blanks=True, part="name"),
    ],
    first_year=1700,
)
