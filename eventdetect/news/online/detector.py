"""The loop over slots: profile each popular query, keep the event-related profiles, assign them, archive."""

from collections.abc import Iterator
from dataclasses import dataclass

import msgspec
from threadpoolctl import ThreadpoolController

from eventdetect.news.online import description, selection
from eventdetect.news.online.assignment import Assignment, LiveEvents
from eventdetect.news.online.candidates import Candidate, candidates
from eventdetect.news.online.chart import Chart
from eventdetect.news.online.index import Index
from eventdetect.news.online.matching import Hits, match
from eventdetect.news.online.profiles import Profiles
from eventdetect.news.online.rules import Rules
from eventdetect.text import Analyser

Verdict = tuple[Candidate, Assignment]
Judged = list[tuple[int, list[Candidate]]]  # Each slot with its sightings.

_THREADS = ThreadpoolController()


@dataclass(frozen=True)
class Batch:
    """Slots to detect, with their input. That must reach `lookback_days` further back."""

    stream: str
    slots: range
    chart: Chart
    hits: Hits
    index: Index
    analyser: Analyser
    rules: Rules


def detect(batch: Batch, live: LiveEvents) -> Iterator[Verdict]:
    """Take `live` through a batch."""
    for slot, found in judge(batch):
        yield from assign(slot, found, live, batch.rules)


def judge(batch: Batch) -> Judged:
    return [(profiles.slot, candidates(batch.stream, profiles, batch.rules)) for profiles in build_profiles(batch)]


def build_profiles(batch: Batch) -> Iterator[Profiles]:
    slots = [slot for slot in batch.slots if slot in batch.chart.by_slot]
    keys = {sighting.key for slot in slots for sighting in batch.chart.by_slot[slot]}
    queries = match(keys, batch.hits, batch.index, batch.analyser)
    for slot in slots:
        matches = selection.visible(slot, batch.chart, queries, batch.index, batch.rules.settings)
        yield batch.rules.profiles(matches, batch.index)


def assign(slot: int, found: list[Candidate], live: LiveEvents, rules: Rules) -> Iterator[Verdict]:
    live.archive(slot - 1)
    yield from ((candidate, Assignment("dropped")) for candidate in found if not candidate.profile)
    # The surest go first, so it is they that begin events and the doubtful ones that join. Ties go by query.
    found = sorted((one for one in found if one.profile), key=lambda one: -(one.confidence or one.cohesiveness))
    founders: list[Candidate] = []
    doubtful: list[Candidate] = []
    for one in found:
        (doubtful if one.objection(rules.settings) else founders).append(one)
    found = founders + doubtful
    profiles = [one.profile for one in found if one.profile]
    with _THREADS.limit(limits=1, user_api="blas"):  # On matrices this small, more threads only wait for each other.
        assignments = live.assign(slot, profiles, len(founders), rules) if found else []
    for candidate, assignment in zip(found, assignments, strict=True):
        candidate.profile = None
        if assignment.event_id:
            event = live.events[assignment.event_id]
            candidate.label_fit = description.label_fit(event.queries[candidate.sighting.key], candidate.size, event)
            candidate.headline_fit, candidate.headline_id = best = description.best_title(candidate.titles, event)
            event.headline = max(event.headline, best)
        yield candidate, assignment


def verdict_grounds(verdict: Verdict) -> str:
    """What `why` needs besides the measures, as JSON."""
    candidate, assignment = verdict
    grounds = {"own_headline": candidate.has_own_headline, "confidence": candidate.grounds if candidate.matches else []}
    return msgspec.json.encode(grounds | {"similarity": assignment.grounds}).decode()
