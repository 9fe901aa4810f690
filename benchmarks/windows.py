"""The labelled windows of both news benchmarks, held in memory so that the detector can run on them many times."""

import pickle
import string
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from unittest.mock import patch

import msgspec
import sqlalchemy as sa

from benchmarks import news_data, polls_data, polls_labels
from benchmarks.news_dense import dense
from eventdetect.news import batches, classifiers, detector_inputs
from eventdetect.news.online import detector
from eventdetect.news.online.assignment import LiveEvents
from eventdetect.news.online.description import describe
from eventdetect.queries import query_key
from eventdetect.slots import PER_DAY, day_of, number, numbered
from eventdetect.store.tables.inputs import documents
from eventdetect.tuning.examples import Run
from eventdetect.workspace import Workspace

# Days that the detector runs before a window. The benchmark's polls get all that an event can stay live for.
WARM_UP = {"polls": 10, "more polls": 2, "unread": 2, "2023": 3}
UNREAD_EVERY = 5  # One in so many of our own windows in Latin letters is also run as a language that is unknown.
CIPHER = {ord(letter): ord("а") + n % 26 for n, letter in enumerate(string.ascii_letters)}
ENCODE, DECODE = msgspec.msgpack.encode, msgspec.msgpack.Decoder(detector.Judged).decode


class Window:
    def __init__(self, stream, path: Path, kind: str, is_dense: bool = False):
        self.path, self.kind, self.stream, self.runs = path, kind, stream.name, {}
        scorer = news_data.scorer()
        labels = scorer.read_lines(path)
        for n, label in enumerate(labels):
            first, last = (number(datetime.fromisoformat(label[end])) for end in ("first_slot", "last_slot"))
            run = Run(n, label["story"], label["saga"])
            self.runs |= {(slot, query_key(label["query"])): run for slot in range(first, last + 1)}
        self.first, last = min(self.runs)[0], max(self.runs)[0]
        with stream.database.read() as connection:
            slots = range(self.first - WARM_UP[kind] * PER_DAY, last + 1)
            batch = batches.BatchReader(stream).read(connection, slots)
            seen = range(slots.start - stream.settings.news.lookback_days * PER_DAY, slots.stop)
            if is_dense:
                batch = dense(batch, detector_inputs.documents(connection, stream.name, seen))
            self.slots = list(detector.build_profiles(batch))
            within = documents.c.slot.between(numbered(seen.start), numbered(last))
            self.urls = dict(
                connection.execute(
                    sa.select(documents.c.id, documents.c.url).filter_by(stream=stream.name).where(within)
                ).all()
            )
        if kind == "unread":
            self._encipher()
        if kind != "2023":
            self.on_story = self._by_attachment()
        else:
            ids = defaultdict(list)
            for id, url in self.urls.items():
                ids[scorer.url_key(url)].append(id)
            self.on_story = {
                (n, id): side == "on_story"
                for n, label in enumerate(labels)
                for side in ("on_story", "off_story")
                for url in (label[side] if label["story"] else ())
                for id in ids[scorer.url_key(url)]
            }

    def _encipher(self):
        """Show the models of wording other letters, as a language that they never saw would."""
        read = classifiers.read

        def enciphered(stories):
            return read([tuple([text.translate(CIPHER) for text in texts] for texts in story) for story in stories])

        with patch.object(classifiers, "read", enciphered):
            for profiles in self.slots:
                assert profiles.reading  # It is kept from now on.

    def _by_attachment(self):
        """The polls have no labels for headlines, so one is taken to tell the stories of the trends it came with."""
        held, sagas = [], defaultdict(set)
        for profiles in self.slots:
            ids = profiles.index.ids[profiles.documents]
            for profile, id, is_attached in zip(profiles.rows.of, ids.tolist(), profiles.is_attached, strict=True):
                if run := self.runs.get(profiles.sightings[profile][:2]):
                    held.append((run, id))
                    if is_attached:
                        sagas[id].add(run.saga or run.story)
        return {(run.number, id): (run.saga or run.story) in sagas[id] for run, id in held if run.story and id in sagas}

    def prepare(self, rules):
        """Apply the first two judges. Encoded, because detecting uses candidates up."""
        judged, start = detector.by_slot(self.stream, self.slots, rules), self.first - PER_DAY
        self._earlier = ENCODE([(slot, found) for slot, found in judged if slot < start])
        self._later = ENCODE([(slot, found) for slot, found in judged if slot >= start])
        self._warm = None

    def detect(self, rules, warm_again=True):
        """The events that hold a labelled sighting, as the scorers read them."""
        if warm_again or not self._warm:
            live = LiveEvents([], rules.settings)
            detector.assign(DECODE(self._earlier), live, rules)
            self._warm = pickle.dumps(list(live.events.values()))
        live = LiveEvents(pickle.loads(self._warm), rules.settings)
        detector.assign(DECODE(self._later), live, rules)
        events = [event for event in live.changed.values() if event.last >= self.first]
        records, by_day = {event.id: self._record(event) for event in events}, defaultdict(list)
        for event in events:
            highest = defaultdict(dict)
            for key, interest in event.queries.items():
                for slot, volume in interest.volumes.items():
                    day = highest[day_of(numbered(slot), "UTC").isoformat()]
                    day[key] = max(day.get(key, 0), volume)
            for day, volumes in highest.items():
                by_day[day].append((-sum(volumes.values()), event.id))
        for day, sizes in by_day.items():
            for place, (_, id) in enumerate(sorted(sizes), 1):
                records[id]["days"].append({"day": day, "place": place})
        return list(records.values())

    def _record(self, event):
        seen = [(slot, key) for key, interest in event.queries.items() for slot in interest.volumes]
        return {
            "sightings": [
                {"query": key, "slot": numbered(slot).isoformat()} for slot, key in seen if (slot, key) in self.runs
            ],
            "documents": [{"url": self.urls[id]} for id, _, _ in describe(event).documents]
            if self.kind == "2023"
            else [],
            "days": [],
        }


def load(home: Path) -> list[Window]:
    home.mkdir(exist_ok=True)
    labels = {"polls": polls_data.LABELS, "more polls": polls_labels.unpack(home)}
    labels["unread"] = [path for path in labels["more polls"] if path.name[:2] not in ("JP", "KR")][::UNREAD_EVERY]
    streams = {country: polls_data.load(_workspace(home), country) for country in polls_data.LANGUAGES}
    polls = [Window(streams[path.name[:2]], path, kind) for kind in labels for path in labels[kind]]
    return polls + archive(home)


def archive(home: Path, is_dense: bool = False) -> list[Window]:
    stream = _workspace(home).stream(sources=[])
    news_data.load(stream)
    return [Window(stream, path, "2023", is_dense) for path in news_data.LABELS]


def _workspace(home: Path) -> Workspace:
    return Workspace(home, f"sqlite:///{home}/eventdetect.sqlite")
