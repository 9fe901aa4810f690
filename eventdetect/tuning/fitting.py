"""Fitting a judge to examples, with scikit-learn."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from eventdetect.arrays import Floats
from eventdetect.news.online.judges import Judge
from eventdetect.tuning.examples import Examples

NETWORKS, STEPS = 3, 200
CAUTION = 20.0  # How strongly `adapt` holds on to what the judge had learnt.
FREEDOM = 10.0  # So many times more easily may it rescale that as a whole.


def fit(examples: Sequence[Examples], units: int, penalty: float) -> Judge:
    """A new judge, which takes thousands of examples. It is the mean of a few small networks, for steadiness."""
    rows, answers, weights = _yes_and_no(examples)
    typical = np.average(rows, axis=0, weights=weights)
    spread = np.sqrt(np.average((rows - typical) ** 2, axis=0, weights=weights)).clip(min=0.01)
    table = ((rows - typical) / spread).astype(np.float32)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        networks = [
            MLPClassifier([units], "tanh", solver="lbfgs", alpha=penalty, max_iter=STEPS, random_state=seed).fit(
                table, answers, weights.astype(np.float32)
            )
            for seed in range(NETWORKS)
        ]
    return Judge(
        examples[0].features,
        typical,
        spread,
        weights=np.hstack([network.coefs_[0] for network in networks], dtype=float),
        offsets=np.hstack([network.intercepts_[0] for network in networks], dtype=float),
        votes=np.hstack([network.coefs_[1][:, 0] for network in networks], dtype=float) / NETWORKS,
        bias=float(np.mean([network.intercepts_[1] for network in networks])),
    )


def adapt(judge: Judge, examples: Sequence[Examples]) -> Judge:
    """The same judge with its votes weighed again, which a few hundred examples can do."""
    if not any(0 < sum(some.truths) < len(some.truths) for some in examples):
        return judge
    rows, answers, weights = _yes_and_no(examples)
    hidden = judge.hidden((rows - judge.typical) / judge.spread)
    opinion = FREEDOM * (hidden @ judge.votes + judge.bias)
    model = LogisticRegression(C=1 / CAUTION, max_iter=1000).fit(np.column_stack([opinion, hidden]), answers, weights)
    trust, corrections = model.coef_[0, 0], model.coef_[0, 1:]
    return replace(
        judge,
        votes=trust * FREEDOM * judge.votes + corrections,
        bias=float(trust * FREEDOM * judge.bias + model.intercept_[0]),
    )


def _yes_and_no(examples: Sequence[Examples]) -> tuple[Floats, Floats, Floats]:
    """An example whose truth is a fraction is given both as a yes and as a no."""
    rows = np.array([row for some in examples for row in some.rows])
    truths = np.concatenate([some.truths for some in examples])
    weights = np.concatenate([some.shared_weights() for some in examples if some.rows])
    yes, no = truths > 0, truths < 1
    return (
        np.vstack([rows[yes], rows[no]]),
        np.repeat([1.0, 0.0], [yes.sum(), no.sum()]),
        np.concatenate([(weights * truths)[yes], (weights * (1 - truths))[no]]),
    )
