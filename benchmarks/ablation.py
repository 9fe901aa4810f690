"""What each part of the online detector is worth: the figures without it, on windows left out of fitting.

    python -m benchmarks.ablation [--home FOLDER]

Without some evidence, the `same` judge is fitted again. The last two rows are on a simulated search of full text.
"""

import argparse
import gc
from copy import copy
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from msgspec.structs import replace

from benchmarks import fit, windows
from eventdetect.news.online import core, grouping

FOLDS = 2
EVIDENCE = {
    "time": ("hour", "closeness in time"),
    "topics": ("topic", "one by one"),
    "sections": ("sections", "sport"),
}
RULES = {
    "the judge's confidence": {"confidence_min": 0.0},
    "`min_documents`": {"min_documents": 1},
    "`h_min`": {"h_min": 0.0},
    "`burst_min`": {"burst_min": 0.0},
}
COLUMNS = {
    "polls": ("story_f1", "front_page"),
    "more polls": ("story_f1", "front_page"),
    "2023": ("story_f1", "true_events", "headline_f1"),
}


def without(examples, words):
    kept = [n for n, name in enumerate(examples.features) if not any(word in name for word in words)]
    fewer = copy(examples)
    fewer.features, fewer.rows = [examples.features[n] for n in kept], list(np.array(examples.rows)[:, kept])
    return fewer


def report(name, fitted, kinds=tuple(COLUMNS)):
    figures = fitted.score(kinds, warm_again=False)
    cells = (f"{figures[kind][measure]:.3f}" if kind in kinds else "" for kind in COLUMNS for measure in COLUMNS[kind])
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def main(home: Path):
    fitted = fit.Fitting(windows.load(home), FOLDS).fit_all()
    fitted.prepare()  # So that the days before each window are detected by the final judges too.
    whole, settings = dict(fitted.judges), fitted.settings
    print("| Without |", " | ".join(f"{kind} {measure}" for kind in COLUMNS for measure in COLUMNS[kind]), "|")
    report("Nothing", fitted)
    with patch.object(grouping, "ROUNDS", 1):
        report("A second round of grouping", fitted)
    for name, words in EVIDENCE.items():
        fitted.fit("same", [(window, without(seen, words)) for window, seen in fitted.pairs], range(FOLDS))
        report(f"Evidence of {name}", fitted)
    fitted.judges = whole
    for name, values in RULES.items():
        fitted.settings = replace(settings, **values)
        fitted.prepare()
        report(name, fitted)
    fitted.settings, folds = settings, {window.path: fold for window, fold in fitted.fold_of.items()}
    for name, few_hits in {
        "Nothing, from full text": core.FEW_HITS,
        "Leaving out strays, from full text": 10**6,
    }.items():
        with patch.object(core, "FEW_HITS", few_hits):
            fitted.windows = windows.archive(home, is_dense=True)
        fitted.fold_of = {window: folds[window.path] for window in fitted.windows}
        fitted.prepare()
        report(name, fitted, ["2023"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--home", type=Path, help="keep the imported benchmarks here")
    gc.disable()
    with TemporaryDirectory() as folder:
        main(parser.parse_args().home or Path(folder))
