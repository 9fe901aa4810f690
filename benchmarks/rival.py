"""The script that a user would write instead: pandas, scikit-learn and river's TextClust, storing nothing.

    python -m benchmarks.rival > events.jsonl

A profile is a query's 50 newest matches of the last 48 hours, and needs three.
"""

import json
import re
import sys
from collections import defaultdict
from functools import cache, reduce

import numpy as np
import pandas as pd
import Stemmer
from river.cluster import TextClust
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from benchmarks.news_data import DOCUMENTS, QUERIES

IGNORED = ENGLISH_STOP_WORDS | {"vs"}
stem = cache(Stemmer.Stemmer("english").stemWord)


def terms(text):
    return [stem(word) for word in re.findall(r"\w\w+", text.lower()) if word not in IGNORED]


def hours(times):
    return (pd.to_datetime(times, utc=True) - pd.Timestamp("2023-01-01", tz="UTC")) / pd.Timedelta(hours=1)


def main():
    documents = pd.concat(pd.read_json(path, lines=True) for path in DOCUMENTS).sort_values("published_at")
    published, urls = hours(documents.published_at).to_numpy(), documents.url.to_numpy()
    vectoriser = CountVectorizer(analyzer=terms)
    counts = vectoriser.fit_transform(documents.title + " " + documents.snippet)
    index, vocabulary = counts.tocsc(), vectoriser.vocabulary_
    queries = pd.concat(pd.read_csv(path, keep_default_na=False) for path in QUERIES)
    queries = queries.assign(slot=hours(queries.observed_at) // 3 * 3 + 3, key=queries["query"].str.casefold())
    queries = queries[queries.slot > 0].drop_duplicates(["slot", "key"]).sort_values(["slot", "key"])

    @cache
    def matches(query):
        columns = [vocabulary.get(term) for term in terms(query)]
        if not columns or None in columns:
            return np.empty(0, int)
        return reduce(np.intersect1d, (index.indices[index.indptr[n] : index.indptr[n + 1]] for n in columns))

    model = TextClust(radius=0.55, fading_factor=0.05, real_time_fading=True, tgap=24)
    events = defaultdict(lambda: ([], set()))
    for slot, query in zip(queries.slot, queries.key, strict=True):
        rows = matches(query)
        rows = rows[slice(*np.searchsorted(published[rows], [slot - 48, slot]))][-50:]
        if len(rows) >= 3:
            profile = counts[rows]
            columns, cell = np.unique(profile.indices, return_inverse=True)
            bag = dict(zip(columns.tolist(), np.bincount(cell, profile.data).tolist(), strict=True))
            model.learn_one(dict(bag), t=slot)
            sightings, held = events[model.predict_one(bag)]
            sightings.append({"query": query, "slot": f"{pd.Timestamp(2023, 1, 1) + pd.Timedelta(hours=slot)}Z"})
            held.update(rows.tolist())
    for sightings, held in events.values():
        json.dump({"sightings": sightings, "documents": [{"url": urls[row]} for row in held]}, sys.stdout)
        print()


if __name__ == "__main__":
    main()
