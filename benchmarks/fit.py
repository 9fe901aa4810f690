"""Fit the online detector's three judges on both news benchmarks, and score them on windows left out of fitting.

    python -m benchmarks.fit [--write] [--folds N] [--home FOLDER]

Each labelled window is scored by judges that were fitted without it. There are as many folds as the polls benchmark has
windows, and fewer are quicker. `--write` also fits on all the windows, and writes eventdetect/news/online/judges.json.
"""

import argparse
import gc
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import news_data, polls_data, windows
from eventdetect.news.online import judges
from eventdetect.news.online.judges import Judge, Judges
from eventdetect.news.online.rules import LearnedRules
from eventdetect.settings.news import NewsSettings
from eventdetect.tuning import examples, fitting

SHAPES = {"core": (6, 20.0), "filter": (10, 20.0), "same": (16, 20.0)}  # Hidden units, and the penalty on weights.
# `same` learns from the pairs that a running detector meets, so it starts from a guess and is fitted three times.
# The first two only decide which pairs are met.
FIRST_GUESS = Judge(
    ["likeness of headlines", "a query in common"],
    np.zeros(2),
    np.ones(2),
    np.array([[2.0], [0.3]]),
    np.array([-0.9]),
    np.array([4.0]),
    0.0,
)
MEASURES = {
    "polls": (
        "story_f1",
        "story_precision",
        "strict_precision",
        "story_recall",
        "linked_recall",
        "true_events",
        "front_page",
        "lead",
    ),
    "2023": ("story_f1", "story_precision", "strict_precision", "story_recall", "true_events", "headline_f1"),
}
MEASURES["more polls"] = MEASURES["unread"] = MEASURES["polls"]


class Fitting:
    """Each fold's judges. The fold None leaves nothing out."""

    def __init__(self, all_windows, folds, settings=NewsSettings()):  # noqa: B008
        self.windows, self.settings = all_windows, settings
        paths = list(dict.fromkeys(window.path for window in all_windows))
        self.fold_of = {window: paths.index(window.path) % folds for window in all_windows}
        self.judges = dict.fromkeys([*self.fold_of.values(), None], Judges(FIRST_GUESS, FIRST_GUESS, FIRST_GUESS))

    def rules(self, window):
        return LearnedRules(self.settings, self.judges[self.fold_of[window]])

    def fit(self, name, seen, folds=()):
        for fold in folds or self.judges:
            others = [some for window, some in seen if self.fold_of[window] != fold]
            self.judges[fold] = self.judges[fold]._replace(**{name: fitting.fit(others, *SHAPES[name])})

    def fit_profiles(self):
        self.fit("core", [(w, examples.for_core(w.slots, w.runs, w.on_story)) for w in self.windows])
        self.fit("filter", [(w, examples.for_filter(w.slots, w.runs, self.rules(w))) for w in self.windows])
        self.prepare()

    def prepare(self):
        for window in self.windows:
            window.prepare(self.rules(window))

    def watch(self):
        seen = [(window, examples.Examples()) for window in self.windows]
        for window, noted in seen:
            window.detect(examples.Watching(self.settings, self.rules(window).judges, window.runs, noted))
        return seen

    def fit_all(self):
        self.fit_profiles()
        for _ in range(2):
            self.fit("same", self.watch(), folds=[None])
            self.judges = {fold: known._replace(same=self.judges[None].same) for fold, known in self.judges.items()}
        self.pairs = self.watch()
        self.fit("same", self.pairs)
        return self

    def score(self, kinds=MEASURES, warm_again=True):
        events = {
            window: window.detect(self.rules(window), warm_again) for window in self.windows if window.kind in kinds
        }
        return {kind: score(kind, {w: found for w, found in events.items() if w.kind == kind}) for kind in kinds}


def score(kind, events, errors=False):
    paths = [window.path for window in events]
    if kind == "2023":
        scorer = news_data.scorer()
        figures = scorer.score(
            [event for found in events.values() for event in found], scorer.read_labels(paths), errors
        )
    else:
        with TemporaryDirectory() as folder:
            # Windows may overlap, so each is scored as a country of its own. A file's name begins with that.
            paths = [Path(folder, f"{n:02}-labels") for n in range(len(events))]
            for (window, found), path in zip(events.items(), paths, strict=True):
                path.symlink_to(window.path)
                path.with_name(f"{path.name[:2]}.jsonl").write_text("\n".join(map(json.dumps, found)))
            figures = news_data.scorer("score_polls").score(folder, paths, errors)
    return {name: figures[name] for name in MEASURES[kind]}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--folds", type=int, default=len(polls_data.LABELS))
    parser.add_argument("--home", type=Path, help="keep the imported benchmarks here")
    options = parser.parse_args()
    gc.disable()
    with TemporaryDirectory() as folder:
        fitted = Fitting(windows.load(options.home or Path(folder)), options.folds).fit_all()
    if options.write:
        judges.SHIPPED.write_bytes(judges.as_json(fitted.judges[None]))
    events = {window: window.detect(fitted.rules(window)) for window in fitted.windows}
    for kind in MEASURES:
        print(kind, json.dumps(score(kind, {w: found for w, found in events.items() if w.kind == kind})))
    for stream in dict.fromkeys(window.stream for window in events if "polls" in window.kind):
        own = {window: found for window, found in events.items() if window.stream == stream and "polls" in window.kind}
        print(f"  {stream}, {len(own)} windows", *score("polls", own).values())


if __name__ == "__main__":
    main()
