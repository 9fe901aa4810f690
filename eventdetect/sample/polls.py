"""A synthetic day of polls, shaped as Google's present feed is: the ten newest trends, every half hour."""

import json
import tomllib
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from eventdetect.sample import news

FIRST, LAST = news.LAST, news.LAST + timedelta(hours=21)
EVERY = timedelta(minutes=30)
LISTED = 10


def write(folder: Path) -> Path:
    """Write the same file every time, for `eventdetect import polls`, and return its path."""
    trends = tomllib.loads(Path(__file__).with_name("trends.toml").read_text(encoding="utf-8"))["trends"]
    moments = (FIRST + number * EVERY for number in range((LAST - FIRST) // EVERY))
    polls = ({"observed_at": f"{now:%FT%TZ}", "trends": [*_newest_first(trends, now)][:LISTED]} for now in moments)
    path = folder / "polls.jsonl"
    path.write_text("".join(json.dumps(poll) + "\n" for poll in polls), encoding="utf-8")
    return path


def _newest_first(trends: list[Any], now: datetime) -> Iterator[dict[str, object]]:
    for start, query, peak, titles in reversed(trends):
        if (age := now - datetime.combine(FIRST, start, FIRST.tzinfo)) >= timedelta(0):
            traffic = news.traffic(peak, age / EVERY)
            yield {"query": query, "traffic": f"{traffic}+", "news": [{"title": title} for title in titles]}
