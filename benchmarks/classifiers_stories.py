"""Fitting the two models that learn from the polls' labelled days: topics, and whether a trend is about a happening."""

from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import logit

from benchmarks import polls_data, polls_labels
from benchmarks.classifiers_fitting import Descent, batches, fit_departures, rows, save
from eventdetect.arrays import Groups
from eventdetect.news.classifiers import TOPIC_QUERY_SHARE
from eventdetect.news.classifiers.features import BUCKETS

PASSES, BATCH = 3, 256
SHARPNESS = 10  # Turns a cosine into the log of the odds that two texts belong together.
ALONE = 0.85  # To belong with no other is as likely as to belong with one at this cosine.
TOPIC_STEPS = 6
RARE, RARE_COARSENESS = 100, 6  # A feature of fewer trends than this is rounded so many times more coarsely.
HAPPENING_STEPS = 3
TEACHERS_SAY = 0.4  # Beside what is learnt from the labelled days.


class Trends:
    """The features of every run that has a headline, except on the days of the windows, which are kept for scoring."""

    def __init__(self) -> None:
        windows = polls_labels.windows()
        kept_days = {day for window in windows for day in polls_labels.days_of(window)}
        kept_titles = {title for window in windows for run in polls_labels.runs(window) for title in run["titles"]}
        every = (
            run for country in polls_data.LANGUAGES for day in polls_labels.by_day(country).values() for run in day
        )
        runs = [
            run
            for run in every
            if run["titles"] and run["day"] not in kept_days and kept_titles.isdisjoint(run["titles"])
        ]
        held = Groups.of_lists([run["titles"] for run in runs])
        means = sparse.csr_array(((1 / held.sizes[held.of]).astype(np.float32), (held.of, np.arange(len(held.of)))))
        self.queries = rows([run["query"] for run in runs])
        self.headlines = means @ rows([title for run in runs for title in run["titles"]])
        row_of = {id(run): row for row, run in enumerate(runs)}
        # Each labelled day's rows, and their stories.
        self.days = [
            np.array([(row_of[id(run)], story) for run, story in day if id(run) in row_of]).T
            for day in polls_labels.labelled_days()
        ]


def fit_happening(trends: Trends, taught: np.ndarray, query_share: float) -> None:
    """`taught` is a model of the same question from the teacher's guesses, which reach to more words and languages."""
    labelled, stories = np.hstack(trends.days)
    given = sparse.hstack([trends.queries[labelled], trends.headlines[labelled]], "csr")
    learnt = fit_departures(given, (stories > 0)[:, None], np.arange(len(labelled)), rate=0.3)
    weights = learnt[:-1].reshape(2, BUCKETS).T + TEACHERS_SAY * taught[:-1] * [query_share, 1]
    save("happening", weights, logit((stories > 0).mean()) + learnt[-1] + TEACHERS_SAY * taught[-1], HAPPENING_STEPS)


def fit_topics(trends: Trends, taught: np.ndarray) -> None:
    """From the teacher's main axes, first bring each query near its own headlines, then each trend near its story."""
    descent = Descent(taught[:-1].copy(), rate=0.4)
    for chosen in batches(np.arange(trends.queries.shape[0]), PASSES, BATCH):
        is_query, trend = np.arange(2 * len(chosen)) < len(chosen), np.tile(chosen, 2)
        texts = sparse.vstack([trends.queries[chosen], trends.headlines[chosen]], "csr")
        descent.step(texts, partial(_pulls, trend, is_query[:, None] != is_query, 0))

    descent = Descent(descent.weights, rate=0.25)
    whole = trends.headlines + TOPIC_QUERY_SHARE * trends.queries
    for (day,) in batches(np.arange(len(trends.days)), PASSES + 1, 1):
        labelled, stories = trends.days[day]
        groups = np.where(stories > 0, stories, -labelled)  # A trend about nothing belongs with no other.
        descent.step(whole[labelled], partial(_pulls, groups, ~np.eye(len(labelled), dtype=bool), 1))

    is_rare = np.bincount(whole.indices, minlength=BUCKETS) < RARE
    coarseness = np.where(is_rare, RARE_COARSENESS, 1)[:, None]
    save("topics", descent.weights, np.zeros(descent.weights.shape[1]), TOPIC_STEPS, coarseness)


def _pulls(groups: np.ndarray, is_compared: np.ndarray, alone: int, vectors: np.ndarray) -> np.ndarray:
    """The slopes of a contrastive loss: among those that it is compared with, each row should pick its own group.

    `alone` is the odds that it picks none.
    """
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6
    unit, belongs = vectors / lengths, ((groups[:, None] == groups) & is_compared).astype(np.float32)
    odds = np.exp(SHARPNESS * (unit @ unit.T - ALONE)) * is_compared
    errors = odds / (odds.sum(axis=1, keepdims=True) + alone) - belongs / belongs.sum(axis=1, keepdims=True).clip(min=1)
    slopes = (errors + errors.T) @ unit
    return (slopes - unit * (slopes * unit).sum(axis=1, keepdims=True)) / lengths
