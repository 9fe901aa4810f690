"""Small made-up worlds of queries and documents, and ways to run the detector on them."""

import random
import string
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import sqlalchemy as sa

from eventdetect.collection import inputs
from eventdetect.news import detect
from eventdetect.reading import exports
from eventdetect.slots import SLOT, slot_of
from eventdetect.store.tables import news

START = datetime(2024, 5, 1, tzinfo=UTC)


def at(hours):
    return START + timedelta(hours=hours)


class World:
    def __init__(self, seed=0):
        self.random = random.Random(seed)
        self.queries, self.documents, self.hits = [], [], []
        self.everyday = self.words(2000)

    def words(self, count):
        return ["".join(self.random.choices(string.ascii_lowercase, k=6)) + "x" for _ in range(count)]

    def article(self, hour, title, snippet=""):
        url = f"https://outlet{self.random.randrange(20)}.example/{self.random.getrandbits(60)}"
        return {"url": url, "title": title, "snippet": snippet, "published_at": at(hour)}

    def report(self, hour, name, topic, snippet=True):
        """An article that holds a name and some of its topic's words."""
        title, rest = ([*self.random.sample(topic, 4), *self.random.sample(self.everyday, 3)] for _ in range(2))
        return self.article(hour, f"{name} {' '.join(title)}", " ".join(rest) * snippet)

    def story(self, hour, name, queries=None, articles=6, hours=24, topic=None):
        topic = topic or self.words(10)
        self.documents += [self.report(hour + n * hours / 2 / articles, name, topic) for n in range(articles)]
        for query in queries or [name]:
            self.trend(hour + 1, query, hours)
        return topic

    def trend(self, hour, query, hours):
        for seen in range(hour, hour + hours, 3):
            self.queries.append({"observed_at": at(seen), "query": query, "rank": self.random.randint(1, 20)})

    def background(self, first, last, count):
        for _ in range(count):
            title = " ".join(self.random.sample(self.everyday, 10))
            self.documents.append(self.article(self.random.uniform(first, last), title))

    def store(self, stream):
        with stream.database.write() as connection:
            inputs.add_queries(connection, stream.name, "import", pa.Table.from_pylist(self.queries, inputs.QUERIES))
            if self.documents:
                inputs.add_documents(connection, stream.name, pa.Table.from_pylist(self.documents, inputs.DOCUMENTS))
            for hour, query, found in self.hits:
                rows = pa.Table.from_pylist(found, inputs.DOCUMENTS).append_column("query", [[query] * len(found)])
                inputs.add_hits(connection, stream.name, "engine", slot_of(at(hour)), rows)

    def events(self, stream):
        self.store(stream)
        run(stream, START + SLOT, slot_of(max(query["observed_at"] for query in self.queries)))
        return export(stream)


def tangled(seed, days=20):
    """Stories that share names and topics, so that they join, split and merge."""
    world = World(seed)
    world.background(-48, days * 24, 200)
    names = [word.title() for word in world.words(12)]
    topics = [world.words(10) for _ in range(6)]
    for _ in range(2 * days):
        one, other = world.random.sample(names, 2)
        topic = [*world.random.sample(world.random.choice(topics), 6), *world.words(4)]
        queries = world.random.sample([one, one.upper(), other, f"{one} vs {other}"], 2)
        hour, articles = world.random.randrange(days * 24 - 30), world.random.randint(1, 9)
        world.story(hour, f"{one} {other}", queries, articles, topic=topic)
    # Two queries that start with different reports, and end with the same.
    one, other = (word.title() for word in world.words(2))
    topic = world.story(24, one, articles=3, hours=42) + world.story(24, other, articles=3, hours=42)
    world.documents += [world.report(hour, f"{one} {other}", topic) for hour in range(40, 60)]
    return world


def run(stream, first, last, **options):
    detect.request(stream, first, last)
    return detect.detect(stream, **options)


def export(stream):
    with stream.database.read() as connection:
        return list(exports.news(connection, stream.name))


def history(stream):
    """Every row that the detector wrote."""
    tables = (news.profiles, news.events, news.event_queries, news.event_documents, news.event_keywords)
    with stream.database.read() as connection:
        return {table.name: sorted(map(tuple, connection.execute(sa.select(table))), key=repr) for table in tables}


def queries_of(events):
    return sorted(sorted({sighting["query"] for sighting in event["sightings"]}) for event in events)
