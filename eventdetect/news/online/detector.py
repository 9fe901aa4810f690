"""The loop over slots: profile each popular query, keep the event-related profiles, assign them, archive."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import accumulate, groupby

import msgspec
from threadpoolctl import ThreadpoolController

from eventdetect.news.online import captions, selection, topics
from eventdetect.news.online.assignment import Assignment, LiveEvents
from eventdetect.news.online.candidates import Candidate, candidates
from eventdetect.news.online.chart import Chart
from eventdetect.news.online.events import Event
from eventdetect.news.online.index import Index
from eventdetect.news.online.matching import Hit, Matches, Queries
from eventdetect.news.online.profiles import Profiles
from eventdetect.news.online.rules import Rules
from eventdetect.text import Analyser

Verdict = tuple[Candidate, Assignment]
Judged = list[tuple[int, list[Candidate]]]  # Each slot with its sightings.

PROFILES_AT_ONCE = 800  # Enough to make each array operation worth its call, and few enough for the processor's cache.
SLOT_COST = 20  # A slot's table of frequencies takes as much room as so many profiles.
COMPARED_AT_ONCE = 200  # Each is compared with each, so a slot with more is assigned in parts.
_BLAS = ThreadpoolController().select(user_api="blas")


@dataclass(frozen=True)
class Batch:
    """Slots to detect, with their input. That must reach `lookback_days` further back."""

    stream: str
    slots: range
    chart: Chart
    hits: Sequence[Hit]
    index: Index
    analyser: Analyser
    rules: Rules


def detect(batch: Batch, live: LiveEvents) -> list[Verdict]:
    """Take `live` through a batch."""
    return assign(judge(batch), live, batch.rules)


def judge(batch: Batch) -> Judged:
    return by_slot(batch.stream, build_profiles(batch), batch.rules)


def by_slot(stream: str, built: Iterable[Profiles], rules: Rules) -> Judged:
    with _one_thread():
        found = [candidate for profiles in built for candidate in candidates(stream, profiles, rules)]
    return [(slot, list(ones)) for slot, ones in groupby(found, lambda one: one.sighting.slot)]


def build_profiles(batch: Batch) -> Iterator[Profiles]:
    """Of a few slots at a time. A profile comes out the same whichever others are built with it."""
    chart, settings = batch.chart, batch.rules.settings
    slots = [slot for slot in batch.slots if slot in chart.by_slot]
    keys = {sighting.key: None for slot in slots for sighting in chart.by_slot[slot]}
    queries = Queries(list(keys), batch.index, batch.analyser)
    matches = Matches(queries, batch.hits, batch.index)
    costs_so_far = accumulate(len(chart.by_slot[slot]) + SLOT_COST for slot in slots)
    for _, some in groupby(zip(slots, costs_so_far, strict=True), lambda pair: pair[1] // PROFILES_AT_ONCE):
        visible = selection.visible([slot for slot, _ in some], chart, queries, matches, batch.index, settings)
        yield batch.rules.profiles(visible)


def assign(judged: Judged, live: LiveEvents, rules: Rules) -> list[Verdict]:
    with _one_thread():
        return [verdict for slot, found in judged for verdict in _assign(slot, found, live, rules)]


def _assign(slot: int, found: list[Candidate], live: LiveEvents, rules: Rules) -> Iterator[Verdict]:
    live.archive(slot - 1)
    yield from ((candidate, Assignment("dropped")) for candidate in found if not candidate.profile)
    # The surest go first, so it is they that begin events and the doubtful ones that join. Ties go by query.
    found = [one for one in found if one.profile]
    found.sort(key=lambda one: (bool(one.objection), -(one.confidence or one.cohesiveness)))
    for start in range(0, len(found), COMPARED_AT_ONCE):
        yield from _assign_together(slot, found[start : start + COMPARED_AT_ONCE], live, rules)


def _assign_together(slot: int, found: list[Candidate], live: LiveEvents, rules: Rules) -> list[Verdict]:
    profiles, founders = [one.profile for one in found if one.profile], sum(not one.objection for one in found)
    verdicts = list(zip(found, live.assign(slot, profiles, founders, rules), strict=True))
    _caption([(one, live.events[placed.event_id]) for one, placed in verdicts if placed.event_id], live)
    for candidate in found:
        candidate.profile = None
    return verdicts


def _caption(placed: list[tuple[Candidate, Event]], live: LiveEvents) -> None:
    """Say how well each sighting names and tells its event, as that now stands."""
    subjects = {id: captions.Subject(event) for id, event in {event.id: event for _, event in placed}.items()}
    read = [(title.topic, event) for one, event in placed for title in one.titles.values() if title.topic]
    likeness = iter(topics.likeness([topic for topic, _ in read], [event for _, event in read], live.usual_topic))
    for candidate, event in placed:
        subject = subjects[event.id]
        candidate.label_fit = subject.label_fit(event.queries[candidate.sighting.key], candidate.size)
        candidate.headline_fit, candidate.headline_id = best = subject.best_title(candidate.titles, likeness)
        event.headline = max(event.headline, best)


def _one_thread() -> AbstractContextManager[object]:
    """On matrices this small, more threads only wait for each other."""
    limited: AbstractContextManager[object] = _BLAS.limit(limits=1)
    return limited


def verdict_grounds(verdict: Verdict) -> str:
    """What `why` needs besides the measures, as JSON."""
    candidate, assignment = verdict
    grounds = {"own_headline": candidate.has_own_headline, "confidence": candidate.grounds if candidate.matches else []}
    return msgspec.json.encode(grounds | {"similarity": assignment.grounds}).decode()
