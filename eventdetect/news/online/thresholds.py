"""The tests that a profile must pass to begin an event. `why` shows the same ones, so this imports nothing heavy."""

from typing import NamedTuple

from eventdetect.settings.news import NewsSettings


class Threshold(NamedTuple):
    reason: str  # Why a profile that fails was dropped.
    measure: str  # A field of `Candidate`, and a column of the view query_history.
    limit: float
    is_most: bool = False

    def passes(self, value: float | None) -> bool:
        return value is None or (value <= self.limit if self.is_most else value >= self.limit)


def applying(settings: NewsSettings, has_own_headline: bool = False) -> list[Threshold]:
    """In the order in which they are tested. One that no profile could fail is left out."""
    # A source that attaches a headline to a trend has already found more than a word in common.
    is_vouched_for = has_own_headline and settings.learned
    tests = [
        Threshold("too few documents", "core", 0 if is_vouched_for else settings.min_documents),
        Threshold("cohesiveness", "cohesiveness", 0 if is_vouched_for else settings.h_min),
        Threshold("no burst", "burst", settings.burst_min if settings.learned else 0),
        # The default cuts a profile to this span, where the paper drops it.
        Threshold("time span", "span_hours", 0 if settings.learned else settings.t_max_hours, is_most=True),
        Threshold("confidence", "confidence", settings.confidence_min if settings.learned else 0),
    ]
    return [test for test in tests if test.limit]
