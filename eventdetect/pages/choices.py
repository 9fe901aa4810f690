"""What a visitor can choose in a page's address."""

from collections.abc import Mapping
from datetime import date
from typing import Annotated

import msgspec
from msgspec import Meta, field

from eventdetect.errors import EventDetectError
from eventdetect.formats import plain
from eventdetect.reading.exports import Kind
from eventdetect.reading.listing import Sort

Text = Annotated[str, Meta(max_length=1000)]


class Choices(msgspec.Struct, frozen=True):
    stream: Text = ""
    id: Text = ""
    search: Text = field(name="q", default="")
    kind: Kind | None = None
    sort: Sort = "strongest"
    first_day: date | None = field(name="from", default=None)
    last_day: date | None = field(name="to", default=None)
    day: date | None = field(name="date", default=None)
    page: Annotated[int, Meta(ge=1, le=10**6)] = 1


def parse(parameters: Mapping[str, str]) -> Choices:
    """A form sends its empty fields too, and they mean no choice."""
    given = {name: text for name, value in parameters.items() if (text := plain(value).strip())}
    try:
        return msgspec.convert(given, Choices, strict=False)
    except msgspec.ValidationError as error:
        raise EventDetectError(f"this address cannot be read: {error}") from None
