"""Small click logs to plant things in."""

import csv
import random
from datetime import date, datetime, time, timedelta
from hashlib import blake2b

import pyarrow as pa
import pyarrow.parquet as pq

from eventdetect.clicks.eco import months
from eventdetect.settings import stream_settings

SCHEMA = pa.schema(
    {"user": pa.uint64(), "query": pa.string(), "time": pa.timestamp("s"), "page": pa.string(), "rank": pa.int32()}
)
MARCH, APRIL, MAY = (date(2024, month, 1) for month in (3, 4, 5))


def days(first, count):
    return [first + timedelta(days=n) for n in range(count)]


class Log:
    """Starts with steady traffic: sixty users a day, over forty topics."""

    def __init__(self, first=MARCH, count=31, seed=0):
        self.random = random.Random(seed)
        self.rows = []
        for day in days(first, count):
            self.steady(day)

    def steady(self, day, users=60):
        for _ in range(users):
            topic = f"topic{self.random.randrange(40)}"
            self.search(topic, day, page=f"https://shop.example/{topic}")

    def search(self, query, day, page=None, user=None, second=None):
        second = self.random.randrange(80_000) if second is None else second
        moment = datetime.combine(day, time()) + timedelta(seconds=second)
        self.rows.append((user or f"user{self.random.getrandbits(40)}", query, moment, page, 1 if page else None))

    def burst(self, query, first, users, page=None):
        """`users` has a number for each day. A query may hold `{}`, for a word that nobody else types."""
        for day, count in zip(days(first, len(users)), users, strict=True):
            for _ in range(count):
                self.search(query.format(f"rare{self.random.getrandbits(32)}"), day, page)
        return self

    def parquet(self, folder):
        files = {}
        for month in {row[2].date().replace(day=1) for row in self.rows}:
            rows = [(_hash(user), *rest) for user, *rest in self.rows if rest[1].date().replace(day=1) == month]
            files[month] = [folder / f"{month}.parquet"]
            pq.write_table(pa.table(list(map(list, zip(*rows, strict=True))), schema=SCHEMA), files[month][0])
        return files

    def events(self, folder, language="en", ignore_queries=(), **clicks):
        settings = stream_settings({"language": language, "ignore_queries": ignore_queries, "clicks": clicks})
        return months.detect(self.parquet(folder), settings)

    def labels(self, folder, **settings):
        return sorted(event.label for event in self.events(folder, **settings))

    def csv(self, path, keep=lambda day: True):
        with path.open("w", encoding="utf-8", newline="") as file:
            rows = (row for row in self.rows if keep(row[2].date()))
            csv.writer(file).writerows([SCHEMA.names, *rows])
        return path


def _hash(user):
    return int.from_bytes(blake2b(user.encode(), digest_size=8).digest())
