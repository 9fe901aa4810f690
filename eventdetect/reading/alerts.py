"""Which events are big enough for an alert, by the stream's own sizes."""

from collections import Counter
from collections.abc import Collection
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import sqlalchemy as sa

from eventdetect.collection import slots
from eventdetect.reading import announcements, reports
from eventdetect.reading.reports import Row, Scope
from eventdetect.settings import beats
from eventdetect.settings.stream import Webhook
from eventdetect.slots import SLOT, day_of
from eventdetect.store import aliases
from eventdetect.store.tables.news import events, profiles
from eventdetect.workspace import Stream

FRESH_FOR = timedelta(days=2)  # What ended longer ago is history, such as a backfill finds.
USUAL_DAYS = 14
RARITY = 0.9  # Scales the place in a usual day that an event must reach. Lower sends fewer.
# An event that came this near to joining one that was just sent, as a share of `s_min`, is likely the same story.
NEARLY_JOINED, JUST_SENT = 0.4, timedelta(hours=12)


def due(connection: sa.Connection, stream: Stream, webhook: Webhook, channel: str, now: datetime) -> list[Row]:
    """The news events that are being searched for now, are big, and have not been sent. Rows of `event_days`.

    With five of the day's alerts left, an event must be about as big as the fifth biggest of a usual day. So the bar
    rises as alerts are spent, and the last is kept for a story that would lead most days.
    """
    sighted = slots.extent(connection, profiles, stream.name, profiles.c.slot <= now + SLOT)
    if not sighted or sighted.last < now - FRESH_FOR:
        return []
    first_day = day_of(sighted.last, stream.settings.timezone) - timedelta(USUAL_DAYS)
    on_beat = beats.chosen(stream.settings.beats, webhook.beat)
    usual = reports.read(connection, "event_days", Scope(stream.name, first_day, beats=on_beat))
    sizes, age = sorted(map(_size, usual), reverse=True), sighted.last - sighted.first + SLOT
    days = min(len({row["day"] for row in usual}), age / timedelta(days=1))  # A new stream has seen part of one.

    zone = ZoneInfo(stream.settings.timezone)
    today, sent = (
        now.astimezone(zone).date(),
        announcements.news_since(connection, channel, stream.name, now - FRESH_FOR),
    )
    spent = Counter(at.astimezone(zone).date() for at in sent.values())
    just_sent = set(aliases.resolve_all(connection, [id for id, at in sent.items() if at > now - JUST_SENT]).values())
    near = _near_misses(connection, stream, sighted.last - JUST_SENT)

    chosen = []
    for row in _unsent(connection, stream, channel, usual, sighted.last - SLOT):
        # After midnight, a story of the day before must still clear that day's bar.
        left = webhook.per_day - max(spent[today], spent[row["day"]])
        if left <= 0 or any(frozenset((row["event_id"], id)) in near for id in just_sent):
            continue
        if webhook.min_searches:
            is_big = (row["searches"] or 0) >= webhook.min_searches
        else:
            is_big = _size(row) >= sizes[min(int(RARITY * left * days), len(sizes) - 1)]
        if is_big and not announcements.holds_a_sent_label(connection, channel, row, now - JUST_SENT):
            chosen.append(row)
            spent[today] += 1
            just_sent.add(row["event_id"])
    return chosen


def _size(row: Row) -> float:
    """Searches or, where the sources give none, attention."""
    return float(row["searches"] or row["attention"])


def _unsent(
    connection: sa.Connection, stream: Stream, channel: str, days: Collection[Row], since: datetime
) -> list[Row]:
    """The latest day of each event that has been seen since a slot and not sent, the biggest first."""
    seen = set(
        connection.scalars(sa.select(events.c.id).filter_by(stream=stream.name).where(events.c.last_slot >= since))
    )
    unsent = seen - announcements.told(connection, channel, seen).keys()
    latest = {row["event_id"]: row for row in sorted(days, key=lambda row: row["day"]) if row["event_id"] in unsent}
    return sorted(latest.values(), key=lambda row: (-_size(row), row["event_id"]))


def _near_misses(connection: sa.Connection, stream: Stream, since: datetime) -> set[frozenset[str]]:
    """Pairs of events of which one took a sighting that nearly went to the other."""
    c, least = profiles.c, NEARLY_JOINED * stream.settings.news.s_min
    pairs = [
        (own, other)
        for other_id, similarity in ((c.nearest_id, c.similarity), (c.runner_up_id, c.runner_up_similarity))
        for own, other in connection.execute(
            sa.select(c.event_id, other_id).where(c.stream == stream.name, c.slot >= since, similarity >= least)
        )
    ]
    today = aliases.resolve_all(connection, {other for _, other in pairs})
    return {frozenset((own, today[other])) for own, other in pairs}
