"""Telling people of new events, once."""

import html
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import blake2b
from urllib.parse import quote

import sqlalchemy as sa

from eventdetect import wording
from eventdetect.errors import EventDetectError
from eventdetect.formats import plain
from eventdetect.reading import alerts, announcements, listing, reports
from eventdetect.reading.exports import Kind
from eventdetect.reading.reports import Row, Scope
from eventdetect.settings import beats
from eventdetect.settings.stream import Webhook
from eventdetect.store.rate_limits import RateLimits
from eventdetect.workspace import Stream

# Click events are found a month at a time, so they stay fresh for longer.
FRESH_FOR: dict[Kind, timedelta] = {"news": alerts.FRESH_FOR, "clicks": timedelta(days=45)}
CLICK_STRENGTH = 0.5
MESSAGE_EVENTS = 20  # The rest wait for the next run.


@dataclass(frozen=True)
class Announced:
    events: int  # Counted once for each webhook that was told.


@dataclass(frozen=True)
class _Recipient:
    name: str  # Its place in the settings. Its address is a secret.
    channel: str  # Under which what it was told is recorded.
    webhook: Webhook
    min_strength: float | None = None


def announce(stream: Stream, now: datetime | None = None, kind: Kind | None = None) -> Announced:
    """Enter new events in the feed, and post the big ones to each webhook in one message.

    They are recorded before they are sent, so a crash or a lost reply can drop a message but never repeat one.
    """
    now = now or datetime.now(UTC)
    with stream.database.write(_lock(stream)) as connection:
        newest = announcements.feed(connection, stream.name)
        announcements.claim(connection, "feed", newest, now, len(newest))
    sent, failures = 0, []
    for recipient in _recipients(stream):
        with stream.database.write(_lock(stream)) as connection:
            due = [e for one in FRESH_FOR if kind in (None, one) for e in _due(connection, stream, recipient, one, now)]
            events = announcements.claim(connection, recipient.channel, due, now, MESSAGE_EVENTS)
        if events and (failure := _send(stream, recipient, events)):
            failures.append(f"{recipient.name}: {failure}")
        elif events:
            sent += len(events)
            with stream.database.write(_lock(stream)) as connection:
                announcements.note_labels(connection, recipient.channel, events, now)
    if failures:
        raise EventDetectError(". ".join(failures))
    return Announced(sent)


def _lock(stream: Stream) -> str:
    return f"announce {stream.name}"


def _recipients(stream: Stream) -> list[_Recipient]:
    settings = stream.settings
    recipients = [
        _Recipient(f"webhooks[{place}]", blake2b(f"{hook.url} {hook.beat}".encode(), digest_size=8).hexdigest(), hook)
        for place, hook in enumerate(settings.webhooks)
    ]
    if settings.webhook:
        recipients.append(_Recipient("webhook", "webhook", Webhook(settings.webhook), settings.webhook_strength))
    return recipients


def _due(connection: sa.Connection, stream: Stream, recipient: _Recipient, kind: Kind, now: datetime) -> list[Row]:
    """Rows of `all_events`. One that is sent for its size that day has that day's label and headline."""
    if kind == "news" and recipient.min_strength is None:
        big = alerts.due(connection, stream, recipient.webhook, recipient.channel, now)
        whole = reports.read(connection, "all_events", Scope(events=[day["event_id"] for day in big]))
        by_id = {event["event_id"]: event for event in whole}
        return [by_id[day["event_id"]] | day | {"summary": day["headline"]} for day in big]
    on_beat = beats.chosen(stream.settings.beats, recipient.webhook.beat)
    fresh = listing.find(connection, Scope(stream.name, (now - FRESH_FOR[kind]).date(), beats=on_beat), kind=kind)
    least = CLICK_STRENGTH if recipient.min_strength is None else recipient.min_strength
    return [event for event in fresh.events if event["strength"] >= least]


def _send(stream: Stream, recipient: _Recipient, events: list[Row]) -> str | None:
    """Returns what went wrong, if anything did."""
    from eventdetect.sources.base import Source, SourceError, Unanswered
    from eventdetect.sources.http import Client

    client = Client(Source(url=recipient.webhook.url, retries=0, interval_seconds=0), RateLimits(stream.database), None)
    try:
        client.request(json=_message(stream, recipient.webhook.beat, events), accept=tuple(range(200, 300)))
    except Unanswered as error:
        return f"{error}; it may have arrived, so it will not be sent again"
    except SourceError as error:
        with stream.database.write(_lock(stream)) as connection:
            announcements.release(connection, recipient.channel, events)
        return f"{client.redact(str(error))}; the next run will try again"
    return None


def _message(stream: Stream, beat: str | None, events: list[Row]) -> dict[str, object]:
    """Slack reads `text`; other programs can read `events`."""
    fields = ("event_id", "kind", "label", "summary", "strength", "searches")
    told = [
        {name: event.get(name) for name in fields}
        | {"first_day": event["first_day"].isoformat(), "url": _link(stream, event)}
        for event in events
    ]
    where = f"{stream.name}, on the beat {_inert(beat)}" if beat else stream.name
    return {
        "text": "\n".join([f"{wording.count(len(events), 'new event')} in {where}", *map(_line, told)]),
        "mrkdwn": False,
        "unfurl_links": False,
        "stream": stream.name,
        "beat": beat,
        "events": told,
    }


def _line(event: Row) -> str:
    size = f"{event['searches']:,}+ searches, " if event["searches"] else ""
    # A headline's address is outside text too, so what could end the link or call a channel is escaped.
    link = quote(event["url"] or "", safe="%/:=&?#+,;~")
    return f"• {_inert(event['label'])}: {_inert(event['summary'])} ({size}{event['event_id']}) {link}".rstrip()


def _link(stream: Stream, event: Row) -> str | None:
    """The event's page if the settings say where the pages are, or else its headline."""
    if pages := stream.settings.pages_url:
        return f"{pages.rstrip('/')}/event?id={event['event_id']}"
    address: str = event.get("headline_url") or ""
    return address if address.startswith(("http://", "https://")) else None


def _inert(text: str) -> str:
    """A headline must not become a link or call a whole channel."""
    return html.escape(plain(text)[:300], quote=False).replace("@", "@\u200b").replace("](", "]\u200b(")
