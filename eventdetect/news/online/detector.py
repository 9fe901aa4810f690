"""The loop over slots: profile each popular query, keep the event-related profiles, assign them, archive."""

from collections.abc import Iterator
from dataclasses import dataclass

from eventdetect.news.online import core
from eventdetect.news.online.assignment import Assignment, LiveEvents
from eventdetect.news.online.candidates import Candidate, candidates
from eventdetect.news.online.chart import Chart
from eventdetect.news.online.index import Index
from eventdetect.news.online.matching import Hits, match
from eventdetect.news.online.profiles import Profiles
from eventdetect.news.online.selection import select
from eventdetect.settings.news import NewsSettings
from eventdetect.text import Analyser

Verdict = tuple[Candidate, Assignment]


@dataclass(frozen=True)
class Batch:
    """Slots to detect, with their input. That must reach `lookback_days` further back."""

    stream: str
    slots: range
    chart: Chart
    hits: Hits
    index: Index
    analyser: Analyser


def verdict_grounds(verdict: Verdict) -> str | None:
    return None


def detect(batch: Batch, live: LiveEvents) -> Iterator[Verdict]:
    """Take `live` through a batch."""
    for profiles in build_profiles(batch, live.settings):
        yield from assign(profiles.slot, candidates(batch.stream, profiles, live.settings), live)


def build_profiles(batch: Batch, settings: NewsSettings) -> Iterator[Profiles]:
    slots = [slot for slot in batch.slots if slot in batch.chart.by_slot]
    keys = {sighting.key for slot in slots for sighting in batch.chart.by_slot[slot]}
    queries = match(keys, batch.hits, batch.index, batch.analyser)
    for slot in slots:
        chosen = select(slot, batch.chart, queries, batch.index, settings)
        profiles = Profiles(chosen, batch.index, count_copies_once=settings.learned)
        if settings.learned and (strays := core.strays(profiles)).any():
            profiles = Profiles(chosen.only(~strays), batch.index, count_copies_once=True)
        yield profiles


def assign(slot: int, found: list[Candidate], live: LiveEvents) -> Iterator[Verdict]:
    live.archive(slot - 1)
    # The surest go first, so it is they that found events and the doubtful ones that join. Ties go by query.
    for candidate in sorted(found, key=lambda candidate: -(candidate.confidence or candidate.cohesiveness)):
        profile, candidate.profile = candidate.profile, None
        may_found = not candidate.objection(live.settings)
        yield candidate, live.assign(profile, may_found) if profile else Assignment("dropped")
    live.merge()
