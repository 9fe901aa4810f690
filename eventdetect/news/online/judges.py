"""The default's three judges. Each turns named evidence into a chance, and can say which evidence weighed most.

A judge is a logistic regression on one hidden layer, so that a feature can count for more in thin input than in rich.
`tuning/fitting.py` fits them, and `judges.json` holds those that ship.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.special import expit

from eventdetect.arrays import Floats
from eventdetect.errors import EventDetectError

Evidence = Mapping[str, Floats]
"""For each feature, its value in each case. One that was not measured is NaN: it counts as 0, and explains nothing."""

Grounds = Sequence[tuple[str, float]]
"""The features that weighed most in one case, each with what it added to the log of the odds."""

SHIPPED = Path(__file__).with_suffix(".json")
GROUNDS = 4
GRID = 2.0**18
_ARRAYS = ("typical", "spread", "weights", "offsets", "votes")


@dataclass(frozen=True)
class Judge:
    features: list[str]
    typical: Floats  # Each feature's mean among the examples,
    spread: Floats  # and its standard deviation.
    weights: Floats  # Features by hidden units.
    offsets: Floats  # Of each hidden unit.
    votes: Floats  # What each hidden unit adds to the log of the odds.
    bias: float

    def table(self, evidence: Evidence) -> Floats:
        """A row for each case, in standard deviations from what is typical."""
        values: Floats = np.array([evidence[name] for name in self.features], float).T
        return (values - self.typical) / self.spread

    def hidden(self, table: Floats) -> Floats:
        filled = np.where(np.isnan(table), -self.typical / self.spread, table)
        return np.tanh(_product(filled, self.weights) + self.offsets)

    def chances(self, table: Floats) -> Floats:
        chances: Floats = expit(_product(self.hidden(table), self.votes) + self.bias)
        return chances

    def grounds(self, table: Floats) -> list[Grounds]:
        """A feature's part is how far it is from typical, times the slope of the odds half-way there."""
        slopes = _product((1 - self.hidden(table / 2) ** 2) * self.votes, self.weights.T)
        parts = np.where(np.isnan(table), 0, table * slopes)
        heaviest = np.argsort(-np.abs(parts), kind="stable")[:, :GROUNDS]
        names, sizes = np.array(self.features, object)[heaviest], np.take_along_axis(parts, heaviest, 1).round(1)
        return [list(zip(*case, strict=True)) for case in zip(names.tolist(), sizes.tolist(), strict=True)]


def _product(left: Floats, right: Floats) -> Floats:
    """On a grid, where sums are exact. So a case's answer does not depend on which others are judged with it."""
    product: Floats = np.rint(left * GRID) @ np.rint(right * GRID) / GRID**2
    return product


class Judges(NamedTuple):
    core: Judge  # Does this document tell the story that made people search?
    filter: Judge  # Is this profile about a happening?
    same: Judge  # Are these two one happening?


@cache
def load(path: Path = SHIPPED) -> Judges:
    remedy = "take `judges` out of the settings, then run `eventdetect calibrate --fit` for new ones"
    try:
        stored = msgspec.json.decode(path.read_bytes())
        judges = Judges(
            **{name: Judge(**one | {key: np.array(one[key], float) for key in _ARRAYS}) for name, one in stored.items()}
        )
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        raise EventDetectError(f"cannot read the judges in {path}: {remedy}") from None
    if path != SHIPPED and [judge.features for judge in judges] != [judge.features for judge in load()]:
        raise EventDetectError(f"the judges in {path} are of another release: {remedy}")
    return judges


def as_json(judges: Judges) -> bytes:
    lines = (
        b'"%s": %s' % (name.encode(), msgspec.json.encode(judge, enc_hook=lambda array: array.round(4).tolist()))
        for name, judge in judges._asdict().items()
    )
    return b"{\n" + b",\n".join(lines) + b"\n}\n"
