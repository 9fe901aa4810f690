"""The benchmark's weeks as other kinds of source would have shown them: headlines alone, returned as hits.

thin   Three of a query's fresh matches when it starts trending, and no other document, as Google Trends gives.
dense  Fifty hits each day of a trend: its fresh matches, filled up with unrelated articles, as a search of full text
       gives for words that articles mention in passing.
"""

import random
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa

from eventdetect.news.online import detector
from eventdetect.news.online.index import Index, analyse
from eventdetect.settings.news import NewsSettings
from eventdetect.slots import PER_DAY

VARIANTS = ("thin", "dense")


def vary(variant: str, batch: detector.Batch, documents: pa.Table) -> detector.Batch:
    """`batch` must be unused, and `documents` the rows that its index was made from."""
    chance, hits, asked = random.Random(1), defaultdict(list), {}
    for profiles in detector.build_profiles(batch, NewsSettings(t_max_hours=48)):
        ids, recent = batch.index.ids, range(batch.index.recent.start, batch.index.recent.end)
        for sighting, held in zip(profiles.sightings, profiles.matches.slices(), strict=True):
            rows = profiles.match_documents[held].tolist()
            if len(rows) < 3 or profiles.slot < asked.get(sighting.key, 0):
                continue
            asked[sighting.key] = profiles.slot + PER_DAY * (3 if variant == "thin" else 1)
            rows = rows[:3] if variant == "thin" else rows + chance.sample(recent, 50 - len(rows))
            hits[sighting.key] += [(profiles.slot, int(ids[row])) for row in rows]
    if variant == "thin":
        documents = documents.filter(np.isin(documents["id"], [id for found in hits.values() for _, id in found]))
    headlines = documents.drop_columns("snippet").append_column("snippet", pa.repeat("", documents.num_rows))
    return replace(batch, hits=hits, index=Index(analyse(headlines, batch.analyser), batch.analyser))
