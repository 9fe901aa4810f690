"""Does a day's ranking lead with its big story, and does "growing" foretell the next hours?

    python -m benchmarks.ranking [COUNTRY ...] [--home FOLDER]

Both questions are put to the 2023 benchmark, and the second also to each country's polls (by default US, GB and DE).
FOLDER keeps the events for the next run.
"""

import argparse
import re
import tomllib
from collections import Counter, defaultdict
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from benchmarks import news_data
from eventdetect.collection.import_polls import import_polls
from eventdetect.operations import backfill
from eventdetect.reading import listing, reports, streams
from eventdetect.reading.reports import Scope
from eventdetect.slots import SLOT
from eventdetect.store.tables.inputs import documents
from eventdetect.store.tables.news import profiles
from eventdetect.workspace import Stream, Workspace

BIG_STORIES = tomllib.loads(Path(__file__).with_name("big_stories.toml").read_text(encoding="utf-8"))
LANGUAGES = {"JP": "ja", "KR": "ko", "DE": "de", "FR": "fr", "ES": "es", "BR": "pt", "TR": "tr"}


def leads(stream: Stream) -> None:
    places = {}
    with stream.database.read() as connection:
        for day, pattern in BIG_STORIES.items():
            events = listing.find(connection, Scope(stream.name, *[date.fromisoformat(day)] * 2)).events
            telling = (event for event in events if re.search(pattern, " ".join(event["queries"])))
            places[day] = next((event["place"] for event in telling), None)
        late = sa.select(sa.func.count()).where(
            profiles.c.headline_id == documents.c.id, documents.c.slot > profiles.c.slot
        )
        print(f"Sightings captioned with a later headline: {connection.scalar(late)}")
    found = Counter(places.values())
    print(
        f"Of {len(places)} days, the big story is first on {found[1]}, and in the first two on {found[1] + found[2]}."
    )
    print("The others:", {day: place for day, place in places.items() if place not in (1, 2)})


def growth(stream: Stream) -> None:
    """An event in a slot goes on to grow if, within six hours, one of its queries gets bigger or a new one joins."""
    p = profiles.c
    with stream.database.write() as connection:
        # A later merge is knowledge of the future, so each sighting goes back to the event that it joined at the time.
        connection.execute(
            profiles.update().where(p.stream == stream.name, p.event_id != p.assigned_id).values(event_id=p.assigned_id)
        )
        growing = {
            (row["event_id"], row["slot"]) for row in reports.read(connection, "event_growth", Scope(stream.name))
        }
        size = sa.func.coalesce(p.volume, p.attention)
        rows = connection.execute(sa.select(p.event_id, p.slot, p.query_key, size).where(p.stream == stream.name)).all()
        connection.rollback()
    sizes, with_input = defaultdict(dict), {slot for _, slot, _, _ in rows}
    for event_id, slot, query, size in rows:
        if event_id:
            sizes[event_id, slot][query] = size
    outcomes = defaultdict(list)
    for (event_id, slot), now in sizes.items():
        if {slot + SLOT, slot + 2 * SLOT} <= with_input:
            later = [pair for n in (1, 2) for pair in sizes.get((event_id, slot + n * SLOT), {}).items()]
            grew = any(size > now.get(query, 0) for query, size in later)
            outcomes["any event"].append(grew)
            outcomes["growing" if (event_id, slot) in growing else "not growing"].append(grew)
            if len(now) > 1 and (event_id, slot) not in growing:
                outcomes["not growing, with several queries"].append(grew)
    shares = (f"{name} {sum(grew) / len(grew):.2f} of {len(grew):,}" for name, grew in sorted(outcomes.items()))
    print(f"{stream.name}, the share that went on to grow: {'; '.join(shares)}", flush=True)


def main(home: Path, countries: list[str]) -> None:
    workspace = Workspace(home, f"sqlite:///{home}/eventdetect.sqlite")
    with workspace.database.read() as connection:
        detected = streams.with_events(connection)
    for name in ("default", *countries):
        stream = workspace.stream(name, sources=[], language=LANGUAGES.get(name, "en"))
        if name == "default" and name not in detected:
            news_data.load(stream)
            backfill.backfill(stream, date(2023, 1, 1))
        elif name not in detected:
            import_polls(stream, [news_data.SHARED / f"data/polls/polls-{name}.jsonl.gz"])
            backfill.backfill(stream)
        if name == "default":
            leads(stream)
        growth(stream)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("countries", nargs="*", default=["US", "GB", "DE"])
    parser.add_argument("--home", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        main(arguments.home or Path(scratch), arguments.countries)
