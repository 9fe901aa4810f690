"""The columns that each kind of file should have, and what people call them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from eventdetect.files import limits

Kind = Literal["text", "id", "time", "number"]


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind = "text"
    # Other names for it, best first. Its own name is the best of all, unless it is listed among them.
    also: str = ""
    required: bool = True  # The file must have the column.
    blanks: bool = False  # A row may leave it empty.
    most: int = limits.TEXT_CHARACTERS  # The most characters, or the largest number.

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

    def find(self, header: Sequence[str], chosen: Mapping[str, str]) -> dict[str, int]:
        """Where in a header each column is. One that the user has named is not taken for another."""
        places = {spelling(name): place for place, name in reversed(list(enumerate(header))) if spelling(name)}
        taken = set(map(spelling, chosen.values()))
        found = {}
        for column in self.columns:
            names = [name for name in map(spelling, column.names(chosen)) if column.name in chosen or name not in taken]
            if matches := [places[name] for name in names if name in places]:
                found[column.name] = matches[0]
        return found

    def fault(self, header: Sequence[str], chosen: Mapping[str, str]) -> str | None:
        """Why a header will not do."""
        if len(header) > limits.COLUMNS:
            return f"there are more than {limits.COLUMNS:,} columns"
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
                return f"no column {wanted}{listed}: add a header, or name it with --column {column.name}=NAME"
        return None


def spelling(name: str) -> str:
    """Case, spaces and punctuation in a name do not matter."""
    return "".join(filter(str.isalnum, name.casefold()))


def optional(name: str, also: str = "", most: int = limits.TEXT_CHARACTERS, kind: Kind = "text") -> Column:
    return Column(name, kind, also, required=False, blanks=True, most=most)


_TIME = "timestamp datetime time event_time created_at ts date day"
_QUERY = Column(
    "query",
    also="search_query user_query query_text search_term search_terms search_phrase keyword keywords term search q",
    most=limits.QUERY_CHARACTERS,
)
_RANK = optional("rank", "item_rank click_rank position click_position", limits.RANK, "number")

QUERIES = Layout(
    [
        Column("observed_at", "time", f"observed seen_at polled_at collected_at {_TIME}"),
        _QUERY,
        _RANK,
        optional("volume", "search_volume approx_traffic traffic searches count", limits.VOLUME, "number"),
    ]
)
DOCUMENTS = Layout(
    [
        Column("url", also="link article_url web_url permalink"),
        Column("title", also="headline", blanks=True),
        optional("snippet", "summary description abstract excerpt text content body", limits.LINE_CHARACTERS),
        Column("published_at", "time", f"published pub_date date_published publish_date publication_date {_TIME}"),
        optional("outlet", "source publisher domain site"),
    ],
    first_year=1700,
)
CLICKS = Layout(
    [
        Column(
            "user", "id", "user_id anon_id uid visitor_id client_id user_pseudo_id customer_id session_id", blanks=True
        ),
        Column("query", also=_QUERY.also, blanks=True, most=_QUERY.most),
        Column("time", "time", f"query_time search_time click_time {_TIME}"),
        Column(
            "page",
            "id",
            "click_url clicked_url result_url page url page_url sku product_id item_id doc_id",
            blanks=True,
        ),
        _RANK,
    ],
    private=True,
    ragged=True,
)
