"""What ECO gives. Fields are named as the columns of store/tables/click_events.py, which explains them."""

from datetime import date

from msgspec import Struct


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
