"""Fit the online detector's three judges, and score them leaving one label file out at a time.

    python -m benchmarks.fit [--write] [--home FOLDER]

For each label file, the judges are fitted and the two thresholds chosen on the other three, and that detector is
then run on the file's weeks, as they are and as thin and dense sources would show them.
`--write` fits on all four and writes eventdetect/news/online/judges.json.
"""

import argparse
import itertools
import json
import pickle
from collections import Counter, defaultdict
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import sqlalchemy as sa
from msgspec.structs import replace
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from benchmarks import news_data
from benchmarks.news_variants import VARIANTS, vary
from eventdetect.news import batches, detector_inputs
from eventdetect.news.online import core, detector, identification, judges, similarity
from eventdetect.news.online.assignment import LiveEvents
from eventdetect.news.online.candidates import candidates
from eventdetect.news.online.description import describe
from eventdetect.queries import query_key
from eventdetect.slots import PER_DAY, number, numbered
from eventdetect.store.tables.inputs import documents
from eventdetect.workspace import Workspace

WARM_UP = 3 * PER_DAY
SAGA = 0.35  # Two stories of one saga count as this much of one story.
FIRST_GUESS = {"bias": -3.0, "cosine": 7.0, "qsim": 2.0}  # `same` learns from pairs that a running detector meets.
ROUNDS = 2
AT_LEAST = {"true_events": 0.92, "strict_precision": 0.86}  # Thresholds are chosen for story F1, given these.
GRID = {"s_min": (0.42, 0.45, 0.5), "confidence_min": (0.75, 0.8, 0.85)}


class Examples:
    """Examples with the same key, such as one document seen in many slots, share one vote."""

    def __init__(self):
        self.rows, self.truths, self.keys = [], [], []

    def add(self, key, features, truth):
        self.names = list(features)
        self.rows.append(list(features.values()))
        self.truths.append(truth)
        self.keys.append(key)

    def fit(self, strength):
        repeats = Counter(self.keys)
        votes, truths = np.array([1 / repeats[key] for key in self.keys]), np.array(self.truths, float)
        scaler = StandardScaler().fit(self.rows)
        rows = scaler.transform(self.rows)
        # Each example is given as a yes and as a no, so that a truth may be a fraction.
        model = LogisticRegression(C=strength, max_iter=1000).fit(
            np.vstack([rows, rows]),
            np.repeat([1, 0], len(rows)),
            np.concatenate([votes * truths, votes * (1 - truths)]),
        )
        weights = model.coef_[0] / scaler.scale_
        fitted = {"bias": model.intercept_[0] - weights @ scaler.mean_} | dict(zip(self.names, weights, strict=True))
        return {name: round(float(weight), 3) for name, weight in fitted.items()}


class Benchmark:
    def __init__(self, stream, variant=None):
        self.settings, self.scorer = stream.settings.news, news_data.scorer()
        self.runs = self.scorer.read_labels(news_data.LABELS)
        self.run_of, slots = {}, defaultdict(list)
        for at, run in enumerate(self.runs):
            first, last = (number(datetime.fromisoformat(run[end])) for end in ("first_slot", "last_slot"))
            self.run_of |= {(slot, query_key(run["query"])): at for slot in range(first, last + 1)}
            slots[run["file"]] += [first - WARM_UP, last]
        self.profiles = {}
        with stream.database.read() as connection:
            self.urls = dict(connection.execute(sa.select(documents.c.id, documents.c.url)).all())
            for file, ends in slots.items():
                batch = batches.BatchReader(stream).read(connection, range(min(ends), max(ends) + 1))
                if variant:
                    seen = range(min(ends) - self.settings.lookback_days * PER_DAY, max(ends) + 1)
                    batch = vary(variant, batch, detector_inputs.documents(connection, stream.name, seen))
                self.profiles[file] = list(detector.build_profiles(batch, self.settings))

    def labelled(self, files):
        """Each slot's profiles, with the place and the run of those that these files label."""
        for file in files:
            for profiles in self.profiles[file]:
                runs = (self.run_of.get((profiles.slot, sighting.key)) for sighting in profiles.sightings)
                yield profiles, {n: at for n, at in enumerate(runs) if at is not None and self.runs[at]["file"] == file}

    def fit_core(self, files):
        examples, key = Examples(), self.scorer.url_key
        truths = [
            {key(url): side == "on_story" for side in ("on_story", "off_story") for url in run[side] if run["story"]}
            for run in self.runs
        ]
        for profiles, runs in self.labelled(files):
            features = core.features(profiles)
            for row, (n, id) in enumerate(zip(profiles.rows.of, profiles.index.ids[profiles.documents], strict=True)):
                if n in runs and (truth := truths[runs[n]].get(key(self.urls[id]))) is not None:
                    examples.add((runs[n], id), {name: values[row] for name, values in features.items()}, truth)
        judges.WEIGHTS["core"] = examples.fit(1.0)

    def fit_filter(self, files):
        examples = Examples()
        for profiles, runs in self.labelled(files):
            rows = core.features(profiles)
            features = identification.features(profiles, rows, judges.chances("core", rows))
            for n, at in runs.items():
                if profiles.rows.sizes[n] > 1:
                    examples.add(
                        at, {name: values[n] for name, values in features.items()}, bool(self.runs[at]["story"])
                    )
        judges.WEIGHTS["filter"] = examples.fit(0.1)

    def prepare(self, files):
        """Pickled, because detecting uses candidates up."""
        self.candidates = {
            file: pickle.dumps([(p.slot, candidates("default", p, self.settings)) for p in self.profiles[file]])
            for file in files
        }

    def fit_same(self, files):
        judges.WEIGHTS["same"] = FIRST_GUESS
        for _ in range(ROUNDS):
            examples = Examples()
            for file in files:
                self.detect(file, self.settings, examples)
            judges.WEIGHTS["same"] = examples.fit(0.1)

    def agreement(self, ours, theirs):
        """The share of pairs of runs that are one story. Two runs with no story say nothing, unless they are one."""
        truths = []
        for one, other in itertools.product(map(self.runs.__getitem__, ours), map(self.runs.__getitem__, theirs)):
            if one is other and len(ours) == 1:
                return float(bool(one["story"]))
            if one["story"] or other["story"]:
                same_saga = (one["saga"] or one["story"]) == (other["saga"] or other["story"])
                truths.append(1.0 if one["story"] == other["story"] else SAGA * same_saga)
        return np.mean(truths) if truths else None

    def detect(self, file, settings, examples=None):
        """A file's events as the scorer reads them. With `examples`, note each pair that the `same` judge is shown."""
        live, sightings = LiveEvents([], settings), defaultdict(list)

        def held(event):
            return [sighting for id in (event.id, *event.absorbed) for sighting in sightings[id]]

        def runs(event):
            seen = held(event) or [(event.first, key) for key in event.queries]
            return sorted({self.run_of[s] for s in seen if s in self.run_of})

        def spy(newer, event, same=live.same):
            if (truth := self.agreement(runs(newer), runs(event))) is not None:
                key = (runs(newer)[0], event.id, runs(newer)[0] in runs(event), newer.id in live.events)
                examples.add(key, similarity.features(newer, event), truth)
            return same(newer, event)

        if examples:
            live.same = spy
        for slot, found in pickle.loads(self.candidates[file]):
            for candidate, assignment in detector.assign(slot, found, live):
                seen = (slot, candidate.sighting.key)
                if seen in self.run_of and self.runs[self.run_of[seen]]["file"] == file:
                    sightings[assignment.event_id].append(seen)
        return [
            {
                "sightings": [{"query": key, "slot": numbered(slot).isoformat()} for slot, key in held(event)],
                "documents": [{"url": self.urls[id]} for id, _, _ in describe(event).documents],
            }
            for event in live.changed.values()
            if held(event)
        ]

    def score(self, events, files):
        return self.scorer.score(events, [dict(run) for run in self.runs if run["file"] in files])

    def train(self, files):
        """Fit the judges, and return the settings that do best on these files."""
        self.fit_core(files)
        self.fit_filter(files)
        self.prepare(files)
        self.fit_same(files)

        def merit(settings):
            figures = self.score([event for file in files for event in self.detect(file, settings)], files)
            return figures["story_f1"] + sum(min(figures[name] - least, 0) for name, least in AT_LEAST.items())

        grid = (dict(zip(GRID, values, strict=True)) for values in itertools.product(*GRID.values()))
        best = max(grid, key=lambda values: merit(replace(self.settings, **values)))
        print(f"Files {files}: {best}", flush=True)
        return replace(self.settings, **best)


def leave_one_out(stream):
    benchmark, trained = Benchmark(stream), {}
    files = sorted(benchmark.profiles)
    for left_out in files:
        settings = benchmark.train([file for file in files if file != left_out])
        trained[left_out] = settings, dict(judges.WEIGHTS)
    for variant in None, *VARIANTS:
        benchmark, events = Benchmark(stream, variant), []
        for file, (settings, weights) in trained.items():
            judges.WEIGHTS.update(weights)
            benchmark.prepare([file])
            events += benchmark.detect(file, settings)
        print(variant or "as it is", json.dumps(benchmark.score(events, files)), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--home", type=Path, help="keep the imported benchmark here")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        home = options.home or Path(folder)
        stream = Workspace(home, f"sqlite:///{home}/eventdetect.sqlite").stream()
        news_data.load(stream)
        if not options.write:
            return leave_one_out(stream)
        benchmark = Benchmark(stream)
        benchmark.train(sorted(benchmark.profiles))
        return judges.FILE.write_text(json.dumps(judges.WEIGHTS, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
