"""The 2023 benchmark as a search of full text would have shown it: fifty headlines each day of a trend.

They are its fresh matches, filled up with unrelated articles, as for words that articles mention in passing.
"""

import random
from collections import defaultdict
from dataclasses import replace

import pyarrow as pa

from eventdetect.news.online import detector
from eventdetect.news.online.index import Index, analyse
from eventdetect.slots import PER_DAY


def dense(batch: detector.Batch, documents: pa.Table) -> detector.Batch:
    """`batch` must be unused, and `documents` the rows that its index was made from."""
    chance, hits, asked = random.Random(1), defaultdict(list), {}
    for profiles in detector.build_profiles(batch):
        ids, recent = batch.index.ids, range(batch.index.recent.start, batch.index.recent.end)
        for sighting, held in zip(profiles.sightings, profiles.matches.slices(), strict=True):
            rows = profiles.match_documents[held].tolist()[:50]
            if len(rows) >= 3 and profiles.slot >= asked.get(sighting.key, 0):
                asked[sighting.key] = profiles.slot + PER_DAY
                rows += chance.sample(recent, 50 - len(rows))
                hits[sighting.key] += [(profiles.slot, int(ids[row]), False) for row in rows]
    headlines = documents.drop_columns("snippet").append_column("snippet", pa.repeat("", documents.num_rows))
    return replace(batch, hits=hits, index=Index(analyse(headlines, batch.analyser), batch.analyser))
