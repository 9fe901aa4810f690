"""What becomes of news events when their inputs are removed. Hold `inputs.lock` and `history.lock`."""

from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from eventdetect.collection import slots
from eventdetect.errors import EventDetectError
from eventdetect.news import checkpoints, detect, history
from eventdetect.news.cursor import Cursor
from eventdetect.news.shaping import changed_settings
from eventdetect.progress import Progress, silent
from eventdetect.slots import EPOCH
from eventdetect.store import corrections
from eventdetect.store.revising import revising
from eventdetect.store.tables.columns import among
from eventdetect.store.tables.inputs import documents, hits
from eventdetect.store.tables.news import event_documents, profiles
from eventdetect.workspace import Stream


def rebuild(connection: sa.Connection, stream: Stream, since: datetime | None, progress: Progress = silent) -> None:
    """Make the stream's history that of the inputs and slots which remain. `since` is the first slot that lost any."""
    stored, wanted = history.cursor(connection, stream.name), slots.requested(connection, stream.name)
    if stored and wanted and wanted.first != stored.first_slot:
        is_cut = slots.extent(connection, profiles, stream.name, profiles.c.slot < wanted.first)
        if is_cut and stored.sealed_slot and wanted.first <= stored.sealed_slot:
            day = (stored.sealed_slot + timedelta(days=1)).date()
            raise EventDetectError(
                f"older documents have expired, so events before {day} can only go together: forget all before that day"
            )
        since = None
    if stored and changed_settings(stream, stored.settings):
        since = None
    Cursor(stream, datetime.now(UTC), progress).rebuild(connection, since or EPOCH, "input was forgotten")
    detect.archive_within(connection, stream)
    corrections.drop_orphans(connection, stream.name, "news")


def sealed_until(connection: sa.Connection, stream: str) -> datetime | None:
    """The last slot that can no longer be rebuilt, because its documents have expired."""
    stored = history.cursor(connection, stream)
    return stored.sealed_slot if stored else None


def expire_documents(connection: sa.Connection, stream: Stream, before: datetime) -> int:
    """Delete older documents, seal the history that needed them, and return how many went.

    A rebuild from the seal must give the same events, so what it would read stays. So does each sighting's headline.
    """
    name, lookback = stream.name, timedelta(days=stream.settings.news.lookback_days)
    stored = history.cursor(connection, name)
    if not stored or changed_settings(stream, stored.settings) or history.stale_from(connection, name):
        return 0
    passed = list(filter(checkpoints.ends_a_batch, checkpoints.taken(connection, name, before + lookback)))
    if not passed or passed[-1] == stored.sealed_slot:
        return 0
    seal, unread = passed[-1], passed[-1] - lookback
    held = {id for event in checkpoints.load(connection, stream, seal).events.values() for id in event.documents}
    with revising(connection, name, stream.settings.language, "news") as revision:
        shown = sa.select(profiles.c.headline_id).where(profiles.c.stream == name, profiles.c.verdict != "dropped")
        old = sa.select(documents.c.id).where(documents.c.stream == name, documents.c.slot <= unread)
        expired = set(connection.scalars(old)) - held - set(connection.scalars(shown))
        listed = among(event_documents.c.document_id, expired)
        revision.written.update(connection.scalars(sa.select(event_documents.c.event_id).where(listed)))
        connection.execute(event_documents.delete().where(listed))
        connection.execute(documents.delete().where(among(documents.c.id, expired)))
    connection.execute(hits.delete().where(hits.c.stream == name, hits.c.slot <= unread))
    checkpoints.drop(connection, name, passed[:-1])
    history.seal(connection, name, seal)
    return len(expired)
