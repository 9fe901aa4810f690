"""How long a stream keeps its raw data."""

from typing import Annotated

from msgspec import Meta

from eventdetect.settings.section import Section

Days = Annotated[int, Meta(ge=1, le=36_500)]


class Retention(Section, frozen=True):
    """What has no limit is kept for ever."""

    clicks_days: Days | None = None  # From the end of the clicks' month.
    documents_days: Days | None = None  # From the slot that first saw the document.
    inbox_days: Days | None = None  # From the file's import.
