"""What each judge is shown while the detector runs over labelled slots, with the right answers."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import sqrt
from typing import NamedTuple

import numpy as np

from eventdetect.arrays import Floats
from eventdetect.news.online import core, identification, similarity
from eventdetect.news.online.comparison import Pairs
from eventdetect.news.online.events import Event
from eventdetect.news.online.judges import Evidence
from eventdetect.news.online.profiles import Profiles
from eventdetect.news.online.rules import LearnedRules

SAGA = 0.5  # Two stories of one wider happening count as this much of one story.
USUAL_SEARCHES = 1000


class Run(NamedTuple):
    """One label: a query's stay on the chart, and the story behind it, if any."""

    number: int
    story: str | None
    saga: str | None = None


Runs = Mapping[tuple[int, str], Run]
"""The label of each labelled sighting, by its slot and its query's key."""

Answer = tuple[int, Hashable, float, float]
"""A place in some evidence, its case, its truth and its weight."""


@dataclass
class Examples:
    features: list[str] = field(default_factory=list)
    rows: list[Floats] = field(default_factory=list)
    truths: list[float] = field(default_factory=list)  # From 0 to 1.
    weights: list[float] = field(default_factory=list)
    cases: list[Hashable] = field(default_factory=list)  # Examples of one case, seen in many slots, share its weight.

    def add(self, evidence: Evidence, answers: Iterable[Answer]) -> None:
        self.features, table = list(evidence), np.nan_to_num(list(evidence.values())).T
        for place, case, truth, weight in answers:
            self.rows.append(table[place].copy())
            self.cases.append(case)
            self.truths.append(truth)
            self.weights.append(weight)

    def shared_weights(self) -> Floats:
        repeats = Counter(self.cases)
        shared: Floats = np.array(self.weights) / [repeats[case] for case in self.cases]
        return shared


def for_core(slots: Sequence[Profiles], runs: Runs, on_story: Mapping[tuple[int, int], bool]) -> Examples:
    """`on_story` says, by a run's number and a document's id, whether the document tells the run's story."""
    examples = Examples()
    for profiles in slots:
        numbers = [run.number if run else None for run in _runs_of(profiles, runs)]
        rows = zip(profiles.rows.of.tolist(), profiles.index.ids[profiles.documents].tolist(), strict=True)
        cases = enumerate((numbers[profile], id) for profile, id in rows)
        if answers := [(row, case, on_story[case], 1.0) for row, case in cases if case in on_story]:
            examples.add(core.evidence(profiles), answers)
    return examples


def for_filter(slots: Sequence[Profiles], runs: Runs, rules: LearnedRules) -> Examples:
    """A story needs only one sighting to pass, but any sighting without one can begin a false event.

    So the sightings of a story's run share one weight, and each of the others has its own.
    """
    examples = Examples()
    for profiles in slots:
        labelled = enumerate(_runs_of(profiles, runs))
        answers = [
            (n, run.number if run.story else (run.number, profiles.sightings[n].slot), float(bool(run.story)), 1.0)
            for n, run in labelled
            if run and profiles.rows.sizes[n]
        ]
        if answers:
            rows = core.evidence(profiles)
            relevance = rules.judges.core.chances(rules.judges.core.table(rows))
            examples.add(identification.evidence(profiles, rows, relevance), answers)
    return examples


@dataclass(frozen=True)
class Watching(LearnedRules):
    """The same rules, noting each pair that the `same` judge is shown."""

    runs: Runs
    examples: Examples

    def similarity(self, pairs: Pairs) -> tuple[Floats, Floats]:
        sides = list(zip(pairs.one.tolist(), pairs.other.tolist(), strict=True))
        held = {group: self._runs_in(pairs.groups.parts[group]) for pair in sides for group in pair}
        evidence = similarity.evidence(pairs)
        searches = np.minimum(pairs.small["volume"], pairs.large["volume"])
        prominence = np.cbrt(searches / USUAL_SEARCHES).clip(min=1)  # A mistake in the day's lead is seen by all.
        answers: list[Answer] = []
        for place, (one, other) in enumerate(sides):
            ours, theirs = held[one], held[other]
            if not ours:
                continue
            run, has_story = min(ours), any(run.story for run in ours)
            if not has_story and evidence[similarity.DOUBT][place]:
                # Refused, it is dropped, as it should be. As for the filter, each sighting is a chance to go wrong.
                answers.append((place, (run, min(theirs, default=other), pairs.groups.slot), 0.0, prominence[place]))
            elif (truth := agreement(ours, theirs)) is not None:
                case = run, min(theirs), run in theirs, len(ours).bit_length()  # A group that doubles is a new case.
                weight = sqrt(min(len(ours), len(theirs)))  # A wrong ruling on two large groups misplaces many runs.
                answers.append((place, case, truth, weight * prominence[place]))
        self.examples.add(evidence, answers)
        return super().similarity(pairs)

    def _runs_in(self, events: Iterable[Event]) -> set[Run]:
        seen = ((slot, key) for event in events for key, interest in event.queries.items() for slot in interest.volumes)
        return {self.runs[sighting] for sighting in seen if sighting in self.runs}


def agreement(ours: set[Run], theirs: set[Run]) -> float | None:
    """The share of pairs of runs that are one story. None if the labels do not say.

    >>> agreement({Run(1, "final")}, {Run(2, "final"), Run(3, "final"), Run(4, "final"), Run(5, None)})
    0.75
    """
    if not ours or not theirs:
        return None
    stories, sagas = Counter(run.story for run in theirs), Counter(run.saga or run.story for run in theirs)
    told = [run for run in ours if run.story]
    if not told and not any(stories):
        return None
    same = sum((1 - SAGA) * stories[run.story] + SAGA * sagas[run.saga or run.story] for run in told)
    return same / (len(ours) * len(theirs))


def _runs_of(profiles: Profiles, runs: Runs) -> list[Run | None]:
    return [runs.get((sighting.slot, sighting.key)) for sighting in profiles.sightings]
