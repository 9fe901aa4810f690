"""Which events people have been told of. An event counts as told if any id that it ever had was."""

from collections.abc import Collection
from datetime import UTC, datetime, time
from typing import Literal

import sqlalchemy as sa

from eventdetect.reading import listing
from eventdetect.reading.reports import Row
from eventdetect.store.tables.records import aliases, announcements

Channel = Literal["feed", "webhook"]

FEED_ENTRIES = 100


def told(connection: sa.Connection, channel: Channel, ids: Collection[str]) -> dict[str, Row]:
    """For each of these events that has one, its earliest announcement."""
    c = announcements.c
    as_is = sa.select(c.event_id.label("today"), c.event_id, c.announced_at).where(c.event_id.in_(ids))
    formerly = sa.select(aliases.c.event_id, c.event_id, c.announced_at).where(
        aliases.c.event_id.in_(ids), aliases.c.id == c.event_id
    )
    rows = [row for found in (as_is, formerly) for row in connection.execute(found.where(c.channel == channel))]
    rows.sort(key=lambda row: (row[2], row[0] != row[1], row[1]), reverse=True)
    return {today: {"entry_id": then, "announced_at": at} for today, then, at in rows}


def claim(connection: sa.Connection, channel: Channel, events: list[Row], now: datetime, most: int) -> list[Row]:
    """Record and return the first of these events that have not been announced."""
    known = told(connection, channel, [event["event_id"] for event in events])
    fresh = [event for event in events if event["event_id"] not in known][:most]
    if fresh:
        rows = [{"event_id": event["event_id"], "channel": channel, "announced_at": now} for event in fresh]
        connection.execute(announcements.insert(), rows)
    return fresh


def release(connection: sa.Connection, channel: Channel, events: list[Row]) -> None:
    c = announcements.c
    connection.execute(
        announcements.delete().where(c.channel == channel, c.event_id.in_(e["event_id"] for e in events))
    )


def feed(connection: sa.Connection, stream: str) -> list[Row]:
    """The events seen most recently, each under the id with which it first entered the feed."""
    events = listing.at_the_end(connection, stream, "last", FEED_ENTRIES)
    known = told(connection, "feed", [event["event_id"] for event in events])
    return [
        event
        | {"entry_id": event["event_id"], "announced_at": datetime.combine(event["first_day"], time(), UTC)}
        | known.get(event["event_id"], {})
        for event in events
    ]
