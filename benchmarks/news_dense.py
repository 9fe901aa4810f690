"""The 2023 benchmark as a search of full text would have shown it: fifty headlines each day of a trend.

They are its fresh matches, filled up with unrelated articles, as for words that articles mention in passing.
"""

import random
from dataclasses import replace

import pyarrow as pa

from eventdetect.news.online import detector
from eventdetect.news.online.index import Index, analyse
from eventdetect.slots import PER_DAY


def dense(batch: detector.Batch, documents: pa.Table) -> detector.Batch:
    """`documents` are the rows that the batch's index was made from."""
    chance, hits, asked, index = random.Random(1), [], {}, batch.index
    for profiles in detector.build_profiles(batch):
        recent = profiles.chosen.frequencies.recent
        for sighting, when, held in zip(
            profiles.sightings, profiles.chosen.when, profiles.matches.slices(), strict=True
        ):
            rows = profiles.match_documents[held].tolist()[:50]
            if len(rows) >= 3 and sighting.slot >= asked.get(sighting.key, 0):
                asked[sighting.key] = sighting.slot + PER_DAY
                rows += chance.sample(
                    range(recent.starts[when], recent.starts[when] + recent.sizes[when]), 50 - len(rows)
                )
                hits += [(sighting.slot, sighting.key, int(index.ids[row]), False) for row in rows]
    headlines = documents.drop_columns("snippet").append_column("snippet", pa.repeat("", documents.num_rows))
    return replace(batch, hits=hits, index=Index([analyse(headlines, batch.analyser)], batch.analyser))
