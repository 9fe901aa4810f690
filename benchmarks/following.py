"""Links between a story's turns, drawn at random for a reader to judge.

    python -m benchmarks.following STREAM [--links 50] [--seed 6]

It reads the usual home, takes its events in random order, and prints one link of each event that has any.
"""

import argparse
import random

import sqlalchemy as sa

from eventdetect.reading import following, headlines, reports
from eventdetect.store.tables.news import events
from eventdetect.workspace import Workspace


def main(stream: str, links: int, seed: int) -> None:
    chance, read, shown = random.Random(seed), 0, 0
    with Workspace().database.read() as connection:
        ids = sorted(connection.scalars(sa.select(events.c.id).where(events.c.stream == stream)))
        chance.shuffle(ids)
        while read < len(ids) and shown < links:
            event = reports.event(connection, ids[read])
            found, read = following.related(connection, event), read + 1
            if turns := found.earlier + found.later:
                shown += 1
                for row in (event, chance.choice(turns)):
                    titles = (headline["title"] for headline in headlines.of_event(connection, row)[:2])
                    print(shown, row["first_day"], row["label"], *titles, sep=" | ")
    print(f"{shown} of {read} events had a link.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stream")
    parser.add_argument("--links", type=int, default=50)
    parser.add_argument("--seed", type=int, default=6)
    main(**vars(parser.parse_args()))
