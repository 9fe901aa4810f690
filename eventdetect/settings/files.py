"""How to read a user's files."""

import io
from datetime import date
from typing import Literal

from eventdetect.settings.checks import is_timezone
from eventdetect.settings.section import Section

DateOrder = Literal["day-first", "month-first"]


class ReadOptions(Section, frozen=True):
    """What a file does not say about itself."""

    columns: dict[str, str] = {}  # Our name for a column, and the file's. An empty name leaves the column out.
    timezone: str = "UTC"  # Of times that have no offset.
    dates: DateOrder | None = None  # Of dates such as 01/02/2024.
    encoding: str = "utf-8"
    time_format: str | None = None  # As for strptime.
    day: date | None = None  # Of a file that has no dates.

    def __post_init__(self) -> None:
        if not is_timezone(self.timezone):
            raise ValueError(f"timezone {self.timezone!r} is not a name such as Europe/London")
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding)
        except LookupError:
            raise ValueError(f"encoding {self.encoding!r} is not a name such as cp1252 or utf-16") from None
