"""What ECO gives. Fields are named as the columns of store/tables/click_events.py, which explains them.

Readings are stored, and those of a month whose clicks were deleted cannot be made again: give a new field a default.
"""

from datetime import date
from typing import Literal

from msgspec import Struct, field

Verdict = Literal[
    "event",
    "usual",
    "weak",
    "weekly",
    "busy day",
    "few users",
    "common word",
    "no rise",
    "season",
    "navigational",
    "robots",
    "crawlers",
]


class RankedQuery(Struct, frozen=True):
    rank: int
    query: str
    is_phrase: bool
    users: int
    dominating: bool
    closeness: float


class Page(Struct, frozen=True):
    rank: int
    page: str
    users: int
    result_rank: float | None


class Edge(Struct, frozen=True):
    query: str
    other_query: str
    kind: str
    weight: float


class Day(Struct, frozen=True):
    day: date
    users: int
    expected_users: float


class Strength(Struct, frozen=True):
    rank: int
    starts: str
    query: str
    page: str
    strength: float


class UnmetSearch(Struct, frozen=True):
    query: str
    users: int
    expected_users: float
    clicking_users: int


class ClickEvent(Struct, frozen=True, kw_only=True):
    id: str = ""  # Given when months are joined.
    label: str
    first_day: date
    peak_day: date
    last_day: date
    month: date
    days: int
    length: str
    period: str
    provisional: bool
    users: int
    expected_users: float
    strength: float
    reason: str
    times_usual: float | None = None
    evidence: float | None = None
    evidence_needed: float | None = None
    counted: str = "users"
    campaign: bool = False
    queries: list[RankedQuery]
    pages: list[Page]
    edges: list[Edge]
    series: list[Day]
    strengths: list[Strength]
    unmet_searches: list[UnmetSearch]


class Finding(Struct, frozen=True):
    """An event as one month's window shows it, with what it takes to know it again in another's."""

    event: ClickEvent
    raised: tuple[date, date]  # The first and last day above its baseline, thin tails included.
    phrases: dict[str, float]  # The share of its users who typed each of its commonest words and pairs.
    opening: bool  # The window has next to no days before it.
    early: bool = False  # It counts only because it may still grow, and goes if it does not.


class WeekQuery(Struct, frozen=True):
    query: str
    first_day: date
    last_day: date
    users: int
    users_before: int | None
    clicking_users: int | None
    top_rank: int | None
    rising_rank: int | None


class Summary(Struct, frozen=True):
    """The size of a month, and how it was read."""

    first_day: date  # Of its window's days with real traffic.
    last_day: date
    is_stray: bool = False  # It has too few such days to tell anything, as when a few rows have wrong dates.
    counted: str = "users"
    searches: int = 0
    clicked: int = 0  # The searches that led to a click.
    left_out: dict[str, int] = field(default_factory=dict)  # The searches that each kind of pruning removed.
    evidence_needed: float = 0

    @property
    def tells_clicks(self) -> bool:
        """Not if the log records no clicks, or only the searches that led to one."""
        return 0 < self.clicked < self.searches


class Reading(Struct, frozen=True):
    """All that is kept of one month's window."""

    summary: Summary
    findings: list[Finding]  # The strongest first.
    week: list[WeekQuery] = field(default_factory=list)
