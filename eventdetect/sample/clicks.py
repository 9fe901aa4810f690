"""A synthetic click log for February to April 2024. Its users, sites and happenings are made up, Easter apart."""

import csv
import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import product
from pathlib import Path

FIRST_DAY, LAST_DAY = date(2024, 2, 1), date(2024, 4, 30)
USERS = 4000

Row = tuple[str, str, datetime, str, int | None]


@dataclass(frozen=True)
class Topic:
    queries: dict[str, str]  # Each with the page it leads to, the commonest first. No page means no click.
    peak: date = FIRST_DAY
    users: tuple[int, ...] = ()  # On each day around the peak.

    def users_on(self, day: date) -> int:
        n = (day - self.peak).days + self.users.index(max(self.users))
        return self.users[n] if 0 <= n < len(self.users) else 0


HAPPENINGS = (
    Topic(
        {"harbour lights festival": "harbourlights/photos", "harbour lights winners": "harbourlights/winners"},
        FIRST_DAY,
        (22, 15, 11, 7, 4, 2, 1),
    ),
    Topic(
        {
            "starfall odyssey": "games/starfall",
            "starfall odyssey review": "games/reviews/starfall",
            "starfal odyssey": "games/starfall",
        },
        date(2024, 2, 20),
        (3, 5, 9, 38, 24, 15, 9, 6, 3),
    ),
    Topic(
        {
            "mount orla eruption": "news/mount-orla-erupts",
            "mount orla": "volcanoes/orla",
            "orla volcano": "volcanoes/orla",
            "mount orla ash cloud": "news/orla-ash-grounds-flights",
            "mount orla evacuation map": "",
            "mt orla erupsion": "news/mount-orla-erupts",
        },
        date(2024, 3, 13),
        (62, 85, 44, 20),
    ),
    Topic(
        {
            "easter": "calendar/easter",
            "easter eggs": "crafts/easter-eggs",
            "easter recipes": "kitchen/easter",
            "easter baskets": "crafts/easter-baskets",
            "easter egg hunt": "crafts/easter-eggs",
        },
        date(2024, 3, 30),
        (2, 3, 3, 4, 5, 5, 7, 8, 10, 12, 15, 18, 23, 30, 36, 33, 17, 8, 3),
    ),
    Topic({"brewmate kettle recall": "", "brewmate refund": ""}, date(2024, 4, 16), (34, 14)),
    Topic(
        {"riverside marathon": "marathon/", "riverside marathon route": "marathon/route"},
        LAST_DAY,
        (1, 2, 2, 4, 5, 8, 11, 16, 21),
    ),
)
WEEKENDS = Topic({"farmers market": "town/market", "farmers market hours": "town/market"})
ADDRESSES = Topic({"webmail": "webmail/", "town bank": "townbank/"})
_THINGS = (
    "bike boots camera candles coffee desk guitar kettle lamp laptop mattress paint printer rug sofa tent tiles watch"
)
_WANTS = ("{}", "cheap {}", "best {}", "{} sale", "used {}", "{} repair", "{} reviews")
EVERYDAY = [Topic({want.format(thing): f"shop/{thing}" for want in _WANTS}) for thing in _THINGS.split()]


def write(folder: Path) -> Path:
    path = folder / "synthetic-clicks.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("user", "query", "time", "page", "rank"), *rows()])
    return path


def rows() -> Iterator[Row]:
    chance = random.Random(2024)
    for day in (FIRST_DAY + timedelta(days=n) for n in range((LAST_DAY - FIRST_DAY).days + 1)):
        crowds = [(topic, topic.users_on(day)) for topic in HAPPENINGS]
        crowds += [(WEEKENDS, 14 if day.weekday() >= 5 else 1), (ADDRESSES, 20)]
        crowds += [(topic, 1) for topic in chance.choices(EVERYDAY, k=chance.randint(100, 130))]
        for topic, users in crowds:
            for _ in range(users):
                yield from _session(f"user{chance.randrange(USERS)}", topic, day, chance)
        if day.month == 3 and day.day < 8:
            for _ in range(5):
                yield from _session("fan", Topic({"antique barometers": "shop/barometers"}), day, chance)
    night = datetime.combine(date(2024, 4, 9), time(3))
    for n, (thing, page) in enumerate(product(_THINGS.split(), range(20))):
        yield "robot", f"{thing} prices page {page}", night + timedelta(seconds=n), "", None


def _session(user: str, topic: Topic, day: date, chance: random.Random) -> Iterator[Row]:
    moment = datetime.combine(day, time(7)) + timedelta(seconds=chance.randrange(15 * 3600))
    weights = [1 / place for place in range(1, len(topic.queries) + 1)]
    for query in chance.choices(list(topic.queries), weights, k=chance.choice((1, 1, 2, 3))):
        site, _, page = topic.queries[query].partition("/")
        if site and chance.random() < 0.85:
            yield user, query, moment, f"https://{site}.example/{page}", chance.choice((1, 1, 1, 2, 2, 3, 5))
        else:
            yield user, query, moment, "", None
        moment += timedelta(seconds=chance.randrange(20, 300))
