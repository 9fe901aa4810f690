"""A seeded click log of any size, shaped like the paper's, with planted events.

At 20 million rows it has about 650,000 users and 3 million distinct queries. Users, queries, words and pages are all
heavy-tailed, a third of the rows have no click, and weekends are quieter.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

FIRST_DAY = date(2006, 3, 1)
BATCH_ROWS = 1_000_000
SYLLABLES = pa.array([consonant + vowel for consonant in "bdfghjklmnprtvz" for vowel in "aiou"])


@dataclass(frozen=True)
class Planted:
    name: str  # Two words, which most of its queries hold.
    first_day: date
    days: int
    users: int

    def is_found_by(self, event: Mapping) -> bool:
        """`event` is a record of `export clicks`."""
        peak = date.fromisoformat(str(event["peak"])[:10])
        return self.name in event["label"] and 0 <= (peak - self.first_day).days < self.days


def found_share(planted: list[Planted], events: Iterable[Mapping]) -> float:
    events = list(events)
    return sum(any(map(one.is_found_by, events)) for one in planted) / len(planted)


def write(path: Path, rows: int = 20_000_000, days: int = 92, seed: int = 1) -> list[Planted]:
    """Write the log in the AOL format, and return what was planted: about one event a day."""
    random = np.random.default_rng(seed)
    words = _words(np.arange(max(rows // 50, 5000)))
    queries = _queries(random, words, int(rows * 0.4))
    activity = random.lognormal(0, 1.2, rows * 36 // 1000).cumsum()
    traffic = np.where((np.arange(days) + FIRST_DAY.weekday()) % 7 < 5, 1.0, 0.8)
    planted = [_plant(random, words, days, rows) for _ in range(days)]

    def background(count):
        """Sessions of a few searches, some of which have several clicks."""
        session = np.cumsum(random.random(count) < 0.3)
        search = np.cumsum((random.random(count) < 0.55) | (np.diff(session, prepend=0) > 0))
        user = np.searchsorted(activity, random.random(count + 1) * activity[-1])[session]
        start = random.choice(days, count + 1, p=traffic / traffic.sum()) * 86400 + _time_of_day(random, count + 1)
        second = np.minimum(start[session] + search % 20 * 45, days * 86400 - 1)
        query = _zipf(random, len(queries), count + 1, 0.88)[search]
        return _rows(random, user, queries.take(query), second, query)

    def event(number, one):
        others = words.take(_zipf(random, len(words), one.users, 1))
        endings = pc.if_else(random.random(one.users) < 0.4, "", pc.binary_join_element_wise("", others, " "))
        day = (one.first_day - FIRST_DAY).days + random.triangular(0, one.days / 3, one.days, one.users).astype(int)
        user = random.integers(len(activity), size=one.users)
        texts = pc.binary_join_element_wise(one.name, endings, "")
        second = day * 86400 + _time_of_day(random, one.users)
        return _rows(random, user, texts, second, np.full(one.users, len(queries) + number))

    events = pa.concat_tables(event(number, one) for number, one in enumerate(planted))
    options = pyarrow.csv.WriteOptions(delimiter="\t", quoting_style="none", quoting_header="none")
    with pyarrow.csv.CSVWriter(path, events.schema, write_options=options) as writer:
        for done in range(len(events), rows, BATCH_ROWS):
            writer.write(background(min(BATCH_ROWS, rows - done)))
        writer.write(events)
    return planted


def _zipf(random, size, count, exponent):
    """Ranks below `size`, by inverting the distribution's integral."""
    chance = random.random(count)
    if exponent == 1:
        return ((size + 1.0) ** chance).astype(np.int64) - 1
    return ((chance * ((size + 1.0) ** (1 - exponent) - 1) + 1) ** (1 / (1 - exponent))).astype(np.int64) - 1


def _words(numbers):
    """A different made-up word for each number, shorter for small ones."""
    base, parts = len(SYLLABLES), []
    numbers = numbers + base
    while numbers.any():
        parts.append(pc.if_else(numbers > 0, SYLLABLES.take(numbers % base), ""))
        numbers = numbers // base
    return pc.binary_join_element_wise(*parts, "")


def _queries(random, words, count):
    lengths = random.choice([1, 2, 3, 4, 5], count, p=[0.15, 0.35, 0.27, 0.15, 0.08])
    offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    return pc.binary_join(
        pa.ListArray.from_arrays(offsets, words.take(_zipf(random, len(words), offsets[-1], 0.9))), " "
    )


def _plant(random, words, days, rows):
    """Its words are everyday ones, so neither need burst by itself. The smallest have 15 users, whatever the log."""
    length = int(random.choice([1, 1, 2, 3, 5, 7, 10, 14]))
    name = " ".join(words.take(100 + _zipf(random, len(words) - 100, 2, 0.9)).to_pylist())
    users = int(15 * max(rows / 100_000, 4) ** random.random())
    return Planted(name, FIRST_DAY + timedelta(days=int(random.integers(days - length + 1))), length, users)


def _time_of_day(random, count):
    return random.triangular(0, 70_000, 86_400, count).astype(np.int64)


def _rows(random, user, texts, second, topic):
    """A query has a few pages of its own, and one click in five goes to a site that everyone uses."""
    count = len(user)
    rank = np.minimum(random.geometric(0.45, count), 10)
    site = np.where(random.random(count) < 0.2, _zipf(random, 1000, count, 1), 1000 + (topic * 7 + rank) % 1_600_000)
    unclicked = random.random(count) < 1 / 3
    pages = pc.binary_join_element_wise("http://www.", _words(site), ".example", "")
    return pa.table(
        {
            "AnonID": user,
            "Query": texts,
            "QueryTime": np.datetime64(FIRST_DAY, "s") + second,
            "ItemRank": pa.array(rank, mask=unclicked),
            "ClickURL": pc.if_else(unclicked, None, pages),
        }
    )
