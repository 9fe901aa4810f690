"""Which events are big enough for an alert, by the stream's own sizes."""

from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from eventdetect.collection import slots
from eventdetect.reading import announcements, reports
from eventdetect.reading.reports import Row, Scope
from eventdetect.settings import beats
from eventdetect.settings.stream import Webhook
from eventdetect.slots import SLOT, day_of
from eventdetect.store.tables.news import events, profiles
from eventdetect.workspace import Stream

FRESH_FOR = timedelta(days=2)  # What ended longer ago is history, such as a backfill finds.
USUAL_DAYS = 14
RARITY = 0.9


def due(connection: sa.Connection, stream: Stream, webhook: Webhook, channel: str, now: datetime) -> list[Row]:
    """The news events that are being searched for now, are big, and have not been sent. Rows of `event_days`.

    With five of the day's alerts left, an event must be as big as the fifth biggest of a usual day. So the bar rises
    as alerts are spent, and the last is kept for a story that would lead most days.
    """
    sighted = slots.extent(connection, profiles, stream.name, profiles.c.slot <= now + SLOT)
    if not sighted or sighted.last < now - FRESH_FOR:
        return []
    zone = stream.settings.timezone
    last_day, today = day_of(sighted.last, zone), now.astimezone(ZoneInfo(zone)).date()
    on_beat = beats.chosen(stream.settings.beats, webhook.beat)
    usual = reports.read(connection, "event_days", Scope(stream.name, last_day - timedelta(USUAL_DAYS), beats=on_beat))
    sizes = sorted(map(_size, usual), reverse=True)
    days = max(len({row["day"] for row in usual}), 1)

    current = sa.select(events.c.id).where(events.c.stream == stream.name, events.c.last_slot >= sighted.last - SLOT)
    untold = set(connection.scalars(current))
    untold -= announcements.told(connection, channel, untold).keys()
    latest = {row["event_id"]: row for row in reversed(usual) if row["event_id"] in untold}
    midnight = datetime.combine(today, time(), ZoneInfo(zone)).astimezone(UTC)
    left = webhook.per_day - len(announcements.news_since(connection, channel, stream.name, midnight))
    chosen: list[Row] = []
    for row in sorted(latest.values(), key=lambda row: (-_size(row), row["event_id"])):
        if len(chosen) >= left:
            break
        if webhook.min_searches:
            is_big = (row["searches"] or 0) >= webhook.min_searches
        else:
            is_big = _size(row) >= sizes[min(int(RARITY * (left - len(chosen)) * days), len(sizes) - 1)]
        if is_big:
            chosen.append(row)
    return chosen


def _size(row: Row) -> float:
    """Searches or, where the sources give none, attention."""
    return float(row["searches"] or row["attention"])
