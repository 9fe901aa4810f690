"""The interface of a source. Its fields are its settings, and the class it extends says when it is asked."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, Protocol

from msgspec import Meta

from eventdetect.settings.checks import SettingError, check_address
from eventdetect.settings.section import Count, Section
from eventdetect.settings.stream import StreamSettings
from eventdetect.slots import EPOCH

Seconds = Annotated[float, Meta(ge=0, le=3600)]
Retries = Annotated[int, Meta(ge=0, le=10)]
Days = Annotated[int, Meta(ge=1, le=36_500)]


class SourceError(Exception):
    """The source gave no usable answer. `body` is a reply worth keeping for whoever looks into it."""

    status = "failed"

    def __init__(self, message: str, body: str | None = None) -> None:
        super().__init__(message)
        self.body = body


class Rejected(SourceError):
    """The source will never take this query, so it is not sent again."""

    status = "rejected"


class NotYet(SourceError):
    """The source is well, but does not have this slot yet."""

    status = "waiting"


class Busy(SourceError):
    """Worth trying again in a moment."""


class Refused(Busy):
    """The server is overloaded, or has had too many requests."""


class Paused(SourceError):
    """Nothing was sent, because the host is being left alone."""


class Unanswered(SourceError):
    """The request may have arrived, but its reply did not."""


class CutOff(Busy, Unanswered):
    """The connection broke."""


@dataclass(frozen=True)
class Reply:
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode("utf-8-sig", "replace")


class Query(NamedTuple):
    text: str
    rank: int | None = None
    volume: int | None = None


class Document(NamedTuple):
    url: str
    title: str
    published_at: datetime | None = None
    snippet: str = ""
    outlet: str | None = None  # By default, the host of `url`.
    query: str | None = None  # The listed query that it came attached to.
    key: str | None = None  # An address that says which article this is, where `url` does not.
    mangled: bool = False  # The source damaged the title. It is evidence, but no headline.


@dataclass(frozen=True)
class Found:
    """What a source answered."""

    queries: Sequence[Query] = ()
    documents: Sequence[Document] = ()
    capped: bool = False  # There were more matches than these.
    unchanged: bool = False  # The source says that its last answer still holds.
    doubtful: bool = False  # A search that may find more if it is made again.
    flaw: str | None = None  # What could not be read. The rest is stored, but the answer is not ok.
    note: str | None = None  # Something odd about the answer,
    body: str | None = None  # and the reply that shows it.


class Client(Protocol):
    """What a source may ask of `http.Client`."""

    product: str  # The start of the User-Agent header.
    validators: dict[str, str]

    def request(
        self,
        path: str = "",
        *,
        params: Mapping[str, Any] | None = None,
        json: object = None,
        headers: Mapping[str, str] | None = None,
        accept: tuple[int, ...] = (200,),
        is_throttled: Callable[[Reply], bool] = ...,
    ) -> Reply: ...

    def redact(self, text: str) -> str: ...


@dataclass(frozen=True)
class Context:
    """What a source is given to work with."""

    client: Client
    settings: StreamSettings
    clock: Callable[[], datetime]
    click_files: Mapping[date, Sequence[Path]] = field(default_factory=dict)  # Only for private sources.
    memory: dict[str, str] = field(default_factory=dict)  # What a live source keeps from poll to poll.


class Source(Section, frozen=True, kw_only=True):
    gives: ClassVar[str]
    needs_url: ClassVar[bool] = True
    private: ClassVar[bool] = False  # Its queries come from the user's own searchers.
    has_headlines: ClassVar[bool] = False  # Its queries come with documents.
    sheds_load: ClassVar[bool] = False  # Its host refuses at any pace, and needs minutes to recover.

    name: str = ""
    url: str = ""
    optional: bool = False  # A slot is complete without it, so long as another source gave documents.
    credentials: str | None = None
    timeout_seconds: Annotated[float, Meta(gt=0, le=3600)] = 30
    interval_seconds: Seconds = 1
    retries: Retries = 2
    max_megabytes: Annotated[float, Meta(gt=0, le=1000)] = 10

    def __post_init__(self) -> None:
        if self.url or self.needs_url:
            check_address("url", self.url)
        if not re.fullmatch(r"[\w.:-]{0,100}", self.name) or self.name == "import":
            raise SettingError("name", "expected letters, digits, dots and dashes, and not the word import")
        if self.credentials is not None and not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,39}", self.credentials):
            raise SettingError("credentials", "expected a name made of letters, digits and _, not the secret itself")

    def default_name(self) -> str:
        return re.sub(r"(?<=[a-z])(?=[A-Z])", "-", type(self).__name__).lower()


class LiveSource(Source, frozen=True, kw_only=True):
    """Knows only the present. It is polled every ten minutes, and its answer goes to the slot that is open."""

    gives: ClassVar[str] = "queries"  # Or "documents".

    max_gap_minutes: Count = 60
    max_unchanged_hours: Count = 48

    def poll(self, context: Context) -> Found:
        raise NotImplementedError


class HistorySource(Source, frozen=True, kw_only=True):
    """Lists the queries of any slot that has ended."""

    gives: ClassVar[str] = "queries"

    top: Annotated[int, Meta(ge=1, le=1000)] = 50

    def is_due(self, slot: datetime) -> bool:
        return True

    def extent(self, context: Context) -> tuple[datetime, datetime] | None:
        """The first and last slot that a backfill with no dates should cover."""
        return None

    def queries(self, context: Context, slot: datetime) -> Found:
        """Only what could have been known before the slot's end."""
        raise NotImplementedError


class SearchSource(Source, frozen=True, kw_only=True):
    """Finds the newest documents for a query."""

    gives: ClassVar[str] = "searches"
    history_starts: ClassVar[datetime] = EPOCH

    window_hours: Annotated[int, Meta(ge=1, le=24 * 366)] = 72
    history_days: Days = 36_500
    max_searches: Count = 1000
    private_queries: bool = False

    def earliest(self, now: datetime) -> datetime:
        """Only slots that end after this are searched."""
        return max(self.history_starts, now - timedelta(days=self.history_days))

    def search(self, context: Context, query: str, start: datetime, end: datetime) -> Found:
        """The caller drops what falls outside the period, sorts the rest, and keeps a profile's worth."""
        raise NotImplementedError

    def check(self, context: Context) -> None:
        """Raise `SourceError` for a mistake in the settings that a search would not show."""
