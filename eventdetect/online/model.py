"""The default's three small judges: logistic regressions, kept as plain numbers in `weights.json`."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WEIGHTS: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))


def chance(judge: str, features: Mapping[str, Any]) -> Any:
    """How likely a yes is, for features that are numbers or arrays of them."""
    weights = WEIGHTS[judge]
    logit = sum((weights.get(name, 0) * value for name, value in features.items()), weights["bias"])
    return 0.5 + 0.5 * np.tanh(logit / 2)
