"""Scoring events against a user's labels, with the measures of both papers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from math import log2
from statistics import fmean
from typing import NamedTuple

PURE = 0.8  # An event is mixed when less than this share of its labels name one happening.


class Label(NamedTuple):
    """While a query was popular, from `start` up to `end`, it was about this happening or, if None, about none."""

    query: str
    start: datetime
    end: datetime
    name: str | None


class Mention(NamedTuple):
    """An event held a query from `start` up to `end`."""

    event_id: str
    query: str
    start: datetime
    end: datetime
    weight: float = 1


@dataclass(frozen=True)
class Scores:
    """Only events that hold a labelled query are judged."""

    true: int
    segment: int
    mixed: int
    unknown: int
    precision: float  # True events, of those judged.
    recall: float  # Happenings with a true event, of those labelled.
    f1: float
    entropy: float  # In bits: 0 when no event mixes happenings.
    story_f1: float  # B-cubed: credit for each label, by how well its event and its happening coincide.


def place(labels: Sequence[Label], mentions: Iterable[Mention]) -> list[str | None]:
    """For each label, the event that holds most of its query's sightings or users in that time."""
    by_query = defaultdict(list)
    for mention in mentions:
        by_query[mention.query].append(mention)
    placed = []
    for label in labels:
        votes: dict[str, float] = defaultdict(float)
        for mention in sorted(by_query[label.query], key=lambda mention: (mention.start, mention.event_id)):
            if mention.start < label.end and label.start < mention.end:
                votes[mention.event_id] += mention.weight
        placed.append(max(votes, key=votes.__getitem__, default=None))
    return placed


def score(labels: Sequence[Label], mentions: Iterable[Mention]) -> Scores:
    pairs = list(zip((label.name for label in labels), place(labels, mentions), strict=True))
    names: dict[str, Counter[str | None]] = defaultdict(Counter)  # In each event.
    events: dict[str, Counter[str]] = defaultdict(Counter)  # Of each happening.
    for name, event in pairs:
        if event:
            names[event][name] += 1
            if name:
                events[name][event] += 1
    homes = {(name, held.most_common(1)[0][0]) for name, held in events.items()}
    verdicts = Counter(_verdict(event, held, homes) for event, held in names.items())
    sizes = Counter(name for name, _ in pairs if name)
    precision, recall = verdicts["true"] / max(len(names), 1), verdicts["true"] / max(len(sizes), 1)
    shares = [(name, names[event][name] / names[event].total()) for name, event in pairs if event]
    together = [events[name][event] / sizes[name] if event else 0 for name, event in pairs if name]
    return Scores(
        **{verdict: verdicts[verdict] for verdict in ("true", "segment", "mixed", "unknown")},
        precision=precision,
        recall=recall,
        f1=_harmonic(precision, recall),
        entropy=fmean([log2(1 / share) for _, share in shares] or [0]),
        story_f1=_harmonic(fmean([share if name else 0 for name, share in shares] or [0]), fmean(together or [0])),
    )


def _verdict(event: str, held: Counter[str | None], homes: set[tuple[str, str]]) -> str:
    told = Counter({name: count for name, count in held.items() if name})
    if told.total() * 2 < held.total():
        return "unknown"
    name, count = told.most_common(1)[0]
    if count < PURE * told.total():
        return "mixed"
    return "true" if (name, event) in homes else "segment"


def _harmonic(one: float, other: float) -> float:
    return 2 * one * other / (one + other) if one + other else 0.0
