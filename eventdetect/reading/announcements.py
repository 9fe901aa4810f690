"""Which events people have been told of. An event counts as told if any id that it ever had was."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime, time

import sqlalchemy as sa

from eventdetect.ids import event_id
from eventdetect.queries import query_key
from eventdetect.reading import listing
from eventdetect.reading.reports import Row
from eventdetect.settings.beats import Beat
from eventdetect.store import aliases
from eventdetect.store.tables.columns import among
from eventdetect.store.tables.news import event_queries
from eventdetect.store.tables.records import announcements, event_versions
from eventdetect.store.upsert import upsert

FEED_ENTRIES = 100


def told(connection: sa.Connection, channel: str, ids: Collection[str]) -> dict[str, Row]:
    """For each of these events that has one, its earliest announcement."""
    today = aliases.former(connection, ids)
    c = announcements.c
    rows = connection.execute(announcements.select().where(among(c.event_id, today), c.channel == channel)).all()
    rows = sorted(rows, key=lambda row: (row.announced_at, row.event_id not in ids, row.event_id), reverse=True)
    return {today[row.event_id]: {"entry_id": row.event_id, "announced_at": row.announced_at} for row in rows}


def news_since(connection: sa.Connection, channel: str, stream: str, moment: datetime) -> dict[str, datetime]:
    """When each of a stream's news events was announced, for those announced since a moment."""
    c, version = announcements.c, event_versions.c
    of_stream = sa.exists().where(version.event_id == c.event_id, version.stream == stream, version.kind == "news")
    recent = sa.select(c.event_id, c.announced_at).where(c.channel == channel, c.announced_at >= moment, of_stream)
    return dict(connection.execute(recent).all())


def claim(connection: sa.Connection, channel: str, events: list[Row], now: datetime, most: int) -> list[Row]:
    """Record and return the first of these events that have not been announced."""
    known = told(connection, channel, [event["event_id"] for event in events])
    fresh = [event for event in events if event["event_id"] not in known][:most]
    if fresh:
        rows = [{"event_id": event["event_id"], "channel": channel, "announced_at": now} for event in fresh]
        connection.execute(announcements.insert(), rows)
    return fresh


def release(connection: sa.Connection, channel: str, events: list[Row]) -> None:
    c = announcements.c
    connection.execute(
        announcements.delete().where(c.channel == channel, c.event_id.in_(e["event_id"] for e in events))
    )


def note_labels(connection: sa.Connection, channel: str, events: list[Row], now: datetime) -> None:
    """A provisional event may split and leave its id with the lesser part, so its label is remembered too."""
    digests = {_digest(event["stream"], event["label"]) for event in events}
    rows = [{"event_id": digest, "channel": f"{channel} labels", "announced_at": now} for digest in digests]
    upsert(connection, announcements, rows)


def holds_a_sent_label(connection: sa.Connection, channel: str, event: Row, since: datetime) -> bool:
    queries = connection.scalars(sa.select(event_queries.c.query).filter_by(event_id=event["event_id"]))
    c, digests = announcements.c, {_digest(event["stream"], query) for query in queries}
    sent = sa.exists().where(among(c.event_id, digests), c.channel == f"{channel} labels", c.announced_at >= since)
    return bool(connection.scalar(sent.select()))


def _digest(stream: str, query: str) -> str:
    """Not the text itself, which would outlast being forgotten."""
    return event_id(stream, query_key(query))


def feed(connection: sa.Connection, stream: str, beats: Sequence[Beat] = ()) -> list[Row]:
    """The events seen most recently, each under the id with which it first entered the feed."""
    events = listing.at_the_end(connection, stream, "last", FEED_ENTRIES, beats=beats)
    known = told(connection, "feed", [event["event_id"] for event in events])
    return [
        event
        | {"entry_id": event["event_id"], "announced_at": datetime.combine(event["first_day"], time(), UTC)}
        | known.get(event["event_id"], {})
        for event in events
    ]
