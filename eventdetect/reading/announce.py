"""Telling people of new events, once."""

import html
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from eventdetect import wording
from eventdetect.errors import EventDetectError
from eventdetect.formats import plain
from eventdetect.reading import announcements, listing
from eventdetect.reading.exports import Kind
from eventdetect.reading.reports import Row, Scope
from eventdetect.store.rate_limits import RateLimits
from eventdetect.workspace import Stream

# An event that ended longer ago is history, such as a backfill finds. Click events are found a month at a time.
FRESH_FOR: dict[Kind, timedelta] = {"news": timedelta(days=2), "clicks": timedelta(days=45)}
MESSAGE_EVENTS = 20  # The rest wait for the next run.


@dataclass(frozen=True)
class Announced:
    events: int


def announce(stream: Stream, now: datetime | None = None) -> Announced:
    """Enter new events in the feed, and post the strong ones to the stream's webhook in one message.

    They are recorded before they are sent, so a crash or a lost reply can drop a message but never repeat one.
    """
    now = now or datetime.now(UTC)
    lock = f"announce {stream.name}"
    with stream.database.write(lock) as connection:
        newest = announcements.feed(connection, stream.name)
        announcements.claim(connection, "feed", newest, now, len(newest))
        if not stream.settings.webhook:
            return Announced(0)
        strong = [
            event
            for kind, age in FRESH_FOR.items()
            for event in listing.find(connection, Scope(stream.name, (now - age).date()), kind=kind).events
            if event["strength"]
            >= (0.5 if stream.settings.webhook_strength is None else stream.settings.webhook_strength)
        ]
        events = announcements.claim(connection, "webhook", strong, now, MESSAGE_EVENTS)
    if not events:
        return Announced(0)

    from eventdetect.sources.base import Source, SourceError, Unanswered
    from eventdetect.sources.http import Client

    client = Client(
        Source(url=stream.settings.webhook, retries=0, interval_seconds=0), RateLimits(stream.database), None
    )
    try:
        client.request(json=_message(stream.name, events), accept=tuple(range(200, 300)))
    except Unanswered as error:
        raise EventDetectError(f"webhook: {error}; it may have arrived, so it will not be sent again") from None
    except SourceError as error:
        with stream.database.write(lock) as connection:
            announcements.release(connection, "webhook", events)
        raise EventDetectError(f"webhook: {client.redact(str(error))}; the next run will try again") from None
    return Announced(len(events))


def _message(stream: str, events: list[Row]) -> dict[str, object]:
    """Slack reads `text`; other programs can read `events`."""
    lines = [f"{wording.count(len(events), 'new event')} in {stream}"]
    lines += [f"• {_inert(event['label'])}: {_inert(event['summary'])} ({event['event_id']})" for event in events]
    fields = ("event_id", "kind", "label", "summary", "strength")
    return {
        "text": "\n".join(lines),
        "mrkdwn": False,
        "unfurl_links": False,
        "stream": stream,
        "events": [{name: e[name] for name in fields} | {"first_day": e["first_day"].isoformat()} for e in events],
    }


def _inert(text: str) -> str:
    """A headline must not become a link or call a whole channel."""
    return html.escape(plain(text)[:300], quote=False).replace("@", "@\u200b").replace("](", "]\u200b(")
