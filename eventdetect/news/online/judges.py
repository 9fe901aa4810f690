"""The default's three judges, `core`, `filter` and `same`: logistic regressions kept as plain numbers.

`benchmarks/fit.py` writes `judges.json`.
"""

import json
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from eventdetect.arrays import Floats

Chance = TypeVar("Chance", float, Floats)

FILE = Path(__file__).with_suffix(".json")
WEIGHTS: dict[str, dict[str, float]] = json.loads(FILE.read_text(encoding="utf-8"))


def chance(judge: str, features: Mapping[str, float]) -> float:
    return 0.5 + 0.5 * math.tanh(_logit(judge, features) / 2)


def chances(judge: str, features: Mapping[str, Floats]) -> Floats:
    logits: Floats = _logit(judge, features)
    return 0.5 + 0.5 * np.tanh(logits / 2)


def revised(chance: Chance, factor: Chance) -> Chance:
    """A chance whose odds are multiplied by a factor."""
    return chance * factor / (chance * factor + (1 - chance))


def _logit(judge: str, features: Mapping[str, Any]) -> Any:
    weights = WEIGHTS[judge]
    return sum([weight * features[name] for name, weight in weights.items() if name != "bias"], weights["bias"])
