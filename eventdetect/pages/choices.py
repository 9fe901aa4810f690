"""What a visitor can choose in a page's address."""

from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, field

from eventdetect.formats import plain
from eventdetect.reading.exports import Kind
from eventdetect.reading.listing import Sort
from eventdetect.reading.reports import Scope
from eventdetect.settings import beats
from eventdetect.workspace import Stream

Text = Annotated[str, Meta(max_length=1000)]
When = Literal["now", "24h", "7d", "all"]

_EXPECTED = dict.fromkeys(("from", "to", "date"), "a day such as 2024-03-12") | {
    "kind": "news or clicks",
    "sort": "strongest or newest",
    "when": "now, 24h, 7d or all",
    "growing": "true or false",
    "page": "a page number, from 1",
    "format": "csv or html",
}


class Choices(msgspec.Struct, frozen=True, omit_defaults=True):
    stream: Text = ""
    id: Text = ""
    search: Text = field(name="q", default="")
    kind: Kind | None = None
    sort: Sort = "strongest"
    when: When | None = None
    first_day: date | None = field(name="from", default=None)
    last_day: date | None = field(name="to", default=None)
    day: date | None = field(name="date", default=None)
    section: Text = ""
    without: Text = ""
    beat: Text = ""
    growing: bool = False
    page: Annotated[int, Meta(ge=1, le=10**6)] = 1
    report: Text = ""
    format: Literal["csv", "html"] | None = None  # Download the page's list, or the brief.

    def scope(self, stream: Stream) -> Scope:
        sections, without = (names.replace(",", " ").split() for names in (self.section, self.without))
        on = beats.chosen(stream.settings.beats, self.beat, sections, without)
        return Scope(stream.name, self.first_day, self.last_day, beats=on)

    def parameters(self) -> dict[str, Any]:
        """As they are written in an address."""
        return dict(msgspec.to_builtins(self))


def parse(parameters: Mapping[str, str]) -> tuple[Choices, str | None]:
    """The choices that can be read, and what is wrong with another. A form's empty fields mean no choice."""
    given = {name: text for name, value in parameters.items() if (text := plain(value).strip())}
    problem = None
    for name, text in list(given.items()):
        try:
            msgspec.convert({name: text}, Choices, strict=False)
        except msgspec.ValidationError:
            del given[name]
            problem = f"“{text[:40]}” is not {_EXPECTED[name]}" if name in _EXPECTED else "that text is too long"
    return msgspec.convert(given, Choices, strict=False), problem
