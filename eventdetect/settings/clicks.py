"""Settings of ECO, named as in Angajala and Madria. docs/eco.md says what each one does."""

from collections.abc import Iterable
from datetime import date
from typing import Annotated, Any, Literal

from msgspec import Meta

from eventdetect.settings.section import Count, Positive, Section, Share

MIN_USERS = 3
"""Nothing that fewer users typed or clicked is ever shown. It is a promise, so it is not a setting."""

MONTH_QUERIES = 20_000
"""How many of a month's queries are kept for Demand and Why."""

Granularity = Literal["hour", "day", "week", "month"]


class ClickSettings(Section, frozen=True):
    preset: str = "default"
    baseline_months: Annotated[int, Meta(ge=1, le=12)] = 3
    session_minutes: Positive = 30.0
    robot_queries: Count = 200
    candidates: Literal["phrases", "queries"] = "phrases"
    min_support: Annotated[int, Meta(ge=MIN_USERS)] = MIN_USERS
    granularity: Granularity = "day"
    synonyms: tuple[Annotated[tuple[Annotated[str, Meta(pattern=r"\w")], ...], Meta(min_length=2)], ...] = ()
    alpha: Share = 0.45
    d_min: Annotated[float, Meta(ge=1)] = 3.0
    cover_min: Share = 0.5
    rule_support: Count = 3
    rule_confidence: Share = 0.5
    evolution_min: Share = 0.5
    single_linkage: bool = False
    min_lift: Annotated[float, Meta(gt=1)] = 2.5
    min_evidence: Positive = 12.5
    min_users: Annotated[int, Meta(ge=MIN_USERS)] = 5

    def window(self, month: date, months: Iterable[date]) -> list[date]:
        """Those of `months` that are read to find one month's events: itself, and its baseline."""
        ages = {other: (month.year - other.year) * 12 + month.month - other.month for other in months}
        return sorted(other for other, age in ages.items() if 0 <= age <= self.baseline_months)


PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {"candidates": "queries", "cover_min": 1.0, "single_linkage": True},
}
