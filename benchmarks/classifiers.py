"""Fit the models of eventdetect/news/classifiers, and score them on what they did not see.

    python -m benchmarks.classifiers            score the shipped weights
    python -m benchmarks.classifiers --refit    replace them first; needs sentence-transformers

docs/sections.md explains the steps.
"""

import argparse
import time
from functools import partial

import numpy as np
from scipy.special import expit, softmax
from sklearn.metrics import roc_auc_score

from benchmarks import classifiers_data as data
from benchmarks import classifiers_stories
from benchmarks import classifiers_teacher as teacher
from benchmarks.classifiers_data import Example, Label
from benchmarks.classifiers_fitting import fit, fit_departures, rows, save
from eventdetect.news import classifiers
from eventdetect.news.classifiers import SECTION_QUERY_SHARE, TOPICS
from eventdetect.settings.beats import SECTIONS

ENGLISH = ("US", "GB", "CA")
TAUGHT_DOCUMENTS = 18_000  # The teacher is slow: it reads so many of the archive's, and one headline a query.
LABEL_REPEATS = 3  # A label counts as so many guesses.
SECTION_SHARPNESS, YES_OR_NO_SHARPNESS = 10, 7  # These turn the teacher's guesses into log-odds.
OWN_SAY, NAMESAKES_SAY = 1.2, 0.7  # How much a headline and its query's other headlines count in the second round.
TOPIC_SCALE = 3
STEPS = 3  # Finer rounding gains no accuracy, and makes the files bigger.


def refit(examples: list[Example], labels: dict[str, Label]) -> None:
    labelled, guessed, others = _split(examples, labels)
    taught, known = labelled + guessed, [labels[example.digest] for example in labelled]
    titles = rows([example.title for example in taught + others])
    stories = titles + SECTION_QUERY_SHARE * rows([example.query for example in taught + others])
    vectors = teacher.vectors(taught)
    repeats = np.tile(np.arange(len(labelled)), LABEL_REPEATS - 1)
    shown, all_shown = (np.r_[repeats, : len(some)] for some in (taught, taught + others))

    def answers(words, truth, sharpness, link):
        truth = np.array(truth, np.float32)
        guesses = teacher.guesses(vectors, words[: len(taught)], truth)
        return np.vstack([truth, link(sharpness * (guesses[len(truth) :] - 0.5))])

    def yes_or_no(words, truth):
        return answers(words, [[yes] for yes in truth], YES_OR_NO_SHARPNESS, expit)

    one_of = partial(softmax, axis=1)
    first = answers(
        stories, [[label.section == name for name in SECTIONS] for label in known], SECTION_SHARPNESS, one_of
    )
    weights = fit(stories, first, shown, one_of, rate=1)
    first = np.vstack([first, one_of(stories[len(taught) :] @ weights[:-1] + weights[-1])])
    second = _with_namesakes(first, taught + others)
    second[: len(labelled)] = first[: len(labelled)]

    for name, weights in {
        "sections": fit(stories, second, all_shown, one_of, rate=1),
        "reports": fit(titles, yes_or_no(titles, [label.is_report for label in known]), shown, expit, rate=0.5),
    }.items():
        save(name, weights[:-1], weights[-1], STEPS)

    trends, centred = classifiers_stories.Trends(), vectors - vectors.mean(axis=0)
    happening = fit_departures(stories, yes_or_no(stories, [label.is_happening for label in known]), shown, rate=0.5)
    classifiers_stories.fit_happening(trends, happening, SECTION_QUERY_SHARE)
    topics = TOPIC_SCALE * centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, -TOPICS:]
    classifiers_stories.fit_topics(
        trends, fit(stories, topics, np.arange(len(taught)), lambda scores: scores, rate=0.5)
    )


def _split(examples: list[Example], labels: dict[str, Label]) -> tuple[list[Example], ...]:
    """Those with a label, those that the teacher reads, and the others. None is held out."""
    trends = [example for example in examples if example.query]
    one_a_query = {example.query: example for example in reversed(trends)}
    documents = [example for example in examples if not example.query][:TAUGHT_DOCUMENTS]
    taught = {*one_a_query.values(), *documents}
    held_out = {example.title for example in examples if _is_held_out(example, labels)}
    usable = [example for example in trends + documents if example.title not in held_out]
    unlabelled = [example for example in usable if example.digest not in labels]
    return (
        [example for example in usable if example.digest in labels],
        [example for example in unlabelled if example in taught],
        [example for example in unlabelled if example not in taught],
    )


def _is_held_out(example: Example, labels: dict[str, Label]) -> bool:
    """A third of the labels that were picked at random."""
    return example.digest in labels and labels[example.digest].picked == "random" and int(example.digest, 16) % 3 == 0


def _with_namesakes(chances: np.ndarray, examples: list[Example]) -> np.ndarray:
    """A query tends to keep its section, so its headlines on other days and in other countries have a say."""
    _, group, counts = np.unique([e.query or e.digest for e in examples], return_inverse=True, return_counts=True)
    sums, usual = np.zeros((len(counts), len(SECTIONS))), chances.mean(axis=0)
    np.add.at(sums, group, chances)
    rest = (sums[group] - chances + 2 * usual) / (counts[group, None] + 1)  # As if two more were usual ones.
    odds = chances**OWN_SAY * (rest / usual) ** NAMESAKES_SAY
    return odds / odds.sum(axis=1, keepdims=True)


def score(examples: list[Example], labels: dict[str, Label]) -> None:
    runs = data.runs()
    print("The labelled windows, each trend alone")
    groups = {country: [country] for country in sorted({run.country for run in runs})}
    for name, countries in ({"English": ENGLISH, "others": set(groups) - set(ENGLISH)} | groups).items():
        some = [run for run in runs if run.country in countries]
        told = [run for run in some if run.story]
        happening = classifiers.read([([run.query], run.titles) for run in some]).happening
        print(
            f"  {name:8}{_sections([([run.query], run.titles) for run in told], [run.section for run in told])}",
            f"happening AUC {roc_auc_score([bool(run.story) for run in some], happening):.2f}",
        )
    print("Held-out labels")
    held_out = [example for example in examples if _is_held_out(example, labels)]
    for name in ("all", *sorted({example.country for example in held_out})):
        some = [example for example in held_out if name in ("all", example.country)]
        told = [example for example in some if labels[example.digest].is_happening]
        truth = [labels[example.digest].is_report for example in some]
        chances = classifiers.report_chances([example.title for example in some])
        print(
            f"  {name:8}{_sections([([e.query], [e.title]) for e in told], [labels[e.digest].section for e in told])}",
            f"report AUC {roc_auc_score(truth, chances):.2f}, right {np.mean((chances > 0.5) == truth):.2f}",
        )
    titles, start = [example.title for example in examples[:100_000]], time.process_time()
    classifiers.report_chances(titles)
    print(f"{len(titles):,} titles take {time.process_time() - start:.2f} s")


def _sections(stories: list, truth: list[str]) -> str:
    found = np.array(classifiers.sections(stories, "en"))
    right, unsure = found == truth, np.equal(found, None)
    return f"{len(truth):5} stories: section right {right.mean():.3f}, none given {unsure.mean():.3f};"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--refit", action="store_true")
    wanted = parser.parse_args()
    if not data.WINDOWS:
        raise SystemExit("skipped: needs the real data in ../shared")
    material = data.examples(), data.labels()
    if wanted.refit:
        refit(*material)
    score(*material)
