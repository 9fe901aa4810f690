"""Small made-up inputs in overlapping files, and homes that import them."""

import csv
import json
import random
from datetime import UTC, date, datetime, timedelta

import pyarrow.parquet as pq
import sqlalchemy as sa

from eventdetect.clicks import hash_key, monthly
from eventdetect.clicks.import_clicks import import_clicks
from eventdetect.collection import slots
from eventdetect.collection.import_polls import import_polls
from eventdetect.collection.importing import import_documents, import_queries
from eventdetect.news import detect
from eventdetect.reading import exports
from eventdetect.removal import forget, holdings, targets
from eventdetect.store.tables import metadata
from eventdetect.workspace import Workspace
from tests.news.world import at, tangled

IMPORTERS = {"queries": import_queries, "documents": import_documents, "polls": import_polls, "clicks": import_clicks}
KEY = "0" * 64
TIMES = {"queries": "observed_at", "documents": "published_at", "polls": "observed_at", "clicks": "time"}
# They record what happened in a home, or name its files, so they differ between homes with the same inputs.
RECORDS = {"aliases", "announcements", "event_versions", "facts", "changes", "streams", "erased_users", "checkpoints"}
RECORDS |= {"imported_files", "click_files", "click_months", "shared_queries", "shared_documents", "shared_hits"}


def news_files(seed):
    """Rows by file name. Files of a kind overlap, and disagree about the rows that they share."""
    world, chance = tangled(seed, days=5), random.Random(seed)
    files = {f"{kind}-{n}": [] for kind in ("queries", "documents", "polls") for n in range(2)}
    for row in world.queries:
        for n in chance.choice([[0], [1], [0, 1]]):
            files[f"queries-{n}"].append(
                row | {"rank": chance.randint(1, 20), "volume": chance.choice([None, 10, 500])}
            )
    for row in world.documents:
        for n in chance.choice([[0], [1], [0, 1]]):
            later = timedelta(hours=chance.choice([0, 0, 30]))
            version = {"snippet": chance.choice(["", row["snippet"]]), "published_at": row["published_at"] + later}
            files[f"documents-{n}"].append(row | version)
    name, topic = world.queries[0]["query"], world.words(10)
    headlines = [{"title": world.report(0, name, topic)["title"]} for _ in range(6)]
    for hour in range(30, 90, 4):
        for n in chance.choice([[0], [1], [0, 1]]):
            trend = {"query": name, "traffic": chance.choice(["200+", "5000+"]), "news": chance.sample(headlines, 3)}
            files[f"polls-{n}"].append({"observed_at": at(hour), "trends": [trend]})
    mistyped = [{"observed_at": at(hour), "query": "zebedee", "rank": 1} for hour in (-900, 400)]
    return files | {"queries-2": mistyped}


def click_logs(seed):
    """Two logs of April and May 2024. Each burst has a user without whom it is too rare to show."""
    chance, logs = random.Random(seed), {"clicks-0": [], "clicks-1": []}

    def click(user, query, day):
        moment = datetime(2024, 4, 1, tzinfo=UTC) + timedelta(days=day, seconds=chance.randrange(86_400))
        for name in chance.choice([["clicks-0"], ["clicks-1"], ["clicks-0", "clicks-1"]]):
            logs[name].append({"user": user, "query": query, "time": moment, "page": f"https://a.example/{query[:4]}"})

    for day in range(61):
        for _ in range(20):
            click(f"u{chance.randrange(300)}", chance.choice(["lamp", "sofa", "tent", "bike", "desk"]), day)
    for query, day in (("volcano", 14), ("festival", 28), ("marathon", 45)):
        for user in range(40):
            click(f"u{user}", query, day + user % 2)
        for user in ("ann", "u1", "u2"):
            click(user, f"{query} zebedee", day)
    return logs


def save(folder, name, rows):
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / name).open("w", newline="") as file:
        if name.startswith("clicks"):
            csv.writer(file).writerows([("user", "query", "time", "page"), *(row.values() for row in rows)])
        else:
            file.writelines(json.dumps(row, default=datetime.isoformat) + "\n" for row in rows)
    return folder / name


def since(files, day: date):
    return {name: [row for row in rows if row[TIMES[name.split("-")[0]]].date() >= day] for name, rows in files.items()}


class Home:
    def __init__(self, folder, url=None, stream="s", **settings):
        self.workspace = Workspace(folder, url or f"sqlite:///{folder}/eventdetect.sqlite")
        self.stream = self.workspace.stream(stream, **settings)
        self.files = folder.with_name(f"{folder.name}-files")
        (folder / hash_key.FILE_NAME).write_text(KEY)

    def take(self, files):
        for name, rows in files.items():
            if rows:
                IMPORTERS[name.split("-")[0]](self.stream, [save(self.files, name, rows)])
        return self.detect()

    def detect(self):
        with self.stream.database.read() as connection:
            listed = slots.with_queries(connection, self.stream.name)
        if listed:
            detect.request(self.stream, *listed)
            detect.detect(self.stream)
        monthly.run(self.stream)
        return self

    def forget(self, target):
        if isinstance(target, str):
            with self.stream.database.read() as connection:
                target = targets.Import(holdings.by_file(connection, self.files / target, self.stream.name))
        assert forget.describe([self.stream], target)
        forget.forget([self.stream], target)
        return self

    def exports(self):
        with self.stream.database.read() as connection:
            return [list(export(connection, self.stream.name)) for export in (exports.news, exports.clicks)]

    def contents(self):
        """The exports, every table that inputs decide, and the rows of every Parquet file on disk."""
        found = {"exports": self.exports()}
        with self.stream.database.read() as connection:
            for name in metadata.tables.keys() - RECORDS:
                columns = [c for c in metadata.tables[name].c if c.name not in ("origin", "precedence")]
                found[name] = sorted(map(repr, connection.execute(sa.select(*columns))))
        paths = self.stream.home.rglob("*.parquet")
        return found | {"clicks": sorted(repr(row) for path in paths for row in pq.read_table(path).to_pylist())}

    def assert_same_as(self, other):
        ours, theirs = self.contents(), other.contents()
        for name in sorted(ours):
            assert ours[name] == theirs[name], name

    def holds(self, text):
        """Whether a file of the home, or a row of its database, has this text."""
        with self.stream.database.read() as connection:
            rows = [connection.execute(table.select()).all() for table in metadata.tables.values()]
        files = [path for path in self.stream.home.rglob("*") if path.is_file()]
        cells = [[tuple(row) for row in table] for table in rows]
        return text in repr(cells) or any(text.encode() in path.read_bytes() for path in files)
