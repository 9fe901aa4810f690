"""Refitting the `filter` and `same` judges on a user's own labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from zlib import crc32

from eventdetect.errors import EventDetectError
from eventdetect.news import batches
from eventdetect.news.online import detector, judges
from eventdetect.news.online.assignment import LiveEvents
from eventdetect.news.online.profiles import Profiles
from eventdetect.news.online.rules import LearnedRules
from eventdetect.news.online.rules import of as rules_of
from eventdetect.progress import Progress, silent
from eventdetect.slots import SLOT, between, number, slot_of
from eventdetect.tuning import evaluate, evaluation, examples, fitting
from eventdetect.tuning.evaluation import Label, Scores
from eventdetect.tuning.examples import Run, Runs
from eventdetect.workspace import Stream

LEAST_LABELS = 50
MOST_DAYS = 120  # From the first label to the last. Their profiles are all held in memory.
WARM_UP = timedelta(days=3)  # So that the first labelled sightings have events to join.


@dataclass(frozen=True)
class Refit:
    labels: int  # Those whose query was sighted in their time.
    before: Scores  # On the later half of the labels,
    after: Scores  # by judges fitted on the earlier half.
    file: Path  # Judges fitted on them all, relative to the home folder.


def refit(stream: Stream, labels: Sequence[Label], progress: Progress = silent) -> Refit:
    """Write judges for the settings to name. Until they do, the stream's events stay as they are."""
    rules = rules_of(stream.settings.news, stream.home)
    if not isinstance(rules, LearnedRules):
        raise EventDetectError("the paper's presets have no judges to fit: use the default preset")
    slots = _profiles(stream, labels, progress)
    sighted = {(sighting.slot, sighting.key) for profiles in slots for sighting in profiles.sightings}
    labels = sorted((label for label in labels if sighted.intersection(_sightings(label))), key=lambda one: one.start)
    if len(labels) < LEAST_LABELS:
        raise EventDetectError(
            f"fitting takes {LEAST_LABELS} labels or more of queries that stream {stream.name} saw in their time, "
            f"and there are {len(labels)}"
        )
    earlier, later = labels[: len(labels) // 2], labels[len(labels) // 2 :]
    progress("Fitting", 0, 2)
    tried = _fitted(stream, slots, earlier, rules)
    before, after = (evaluation.score(later, _mentions(stream, slots, one)) for one in (rules, tried))
    progress("Fitting", 1, 2)
    content = judges.as_json(_fitted(stream, slots, labels, rules).judges)
    file = Path(f"judges-{stream.name}-{crc32(content):08x}.json")  # A new fit never replaces one that is in use.
    (stream.home / file).write_bytes(content)
    return Refit(len(labels), before, after, file)


def _profiles(stream: Stream, labels: Sequence[Label], progress: Progress) -> list[Profiles]:
    first, last = min(label.start for label in labels), max(label.end for label in labels)
    if last - first > timedelta(days=MOST_DAYS):
        raise EventDetectError(f"the labels span more than {MOST_DAYS} days: fit on a shorter period")
    period = range(number(slot_of(first - WARM_UP)), number(slot_of(last)) + 1)
    found = batches.each(stream, period, progress)
    return [profiles for batch in found for profiles in detector.build_profiles(batch)]


def _sightings(label: Label) -> list[tuple[int, str]]:
    return [
        (number(slot), label.query)
        for slot in between(slot_of(label.start), slot_of(label.end))
        if slot - SLOT < label.end
    ]


def _fitted(stream: Stream, slots: list[Profiles], labels: Sequence[Label], rules: LearnedRules) -> LearnedRules:
    runs: Runs = {seen: Run(n, label.name) for n, label in enumerate(labels) for seen in _sightings(label)}
    known = rules.judges._replace(filter=fitting.adapt(rules.judges.filter, [examples.for_filter(slots, runs, rules)]))
    watching = examples.Watching(rules.settings, known, runs, examples.Examples())
    _mentions(stream, slots, watching)
    return LearnedRules(rules.settings, known._replace(same=fitting.adapt(known.same, [watching.examples])))


def _mentions(stream: Stream, slots: list[Profiles], rules: LearnedRules) -> list[evaluation.Mention]:
    live = LiveEvents([], rules.settings)
    detector.assign(detector.by_slot(stream.name, slots, rules), live, rules)
    return evaluate.sightings_of(live.changed.values())
