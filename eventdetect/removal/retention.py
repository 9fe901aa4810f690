"""Deleting the raw data that is older than a stream's settings allow. The events made from it stay."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa

from eventdetect.clicks import click_store, monthly
from eventdetect.collection import inputs
from eventdetect.news import forgetting, history
from eventdetect.removal import inbox, moving, traces
from eventdetect.settings.retention import Retention
from eventdetect.slots import day_of
from eventdetect.store import event_rows, ledger, pools, withdrawing
from eventdetect.store.database import hold
from eventdetect.store.tables.click_files import click_files as files
from eventdetect.wording import count
from eventdetect.workspace import Stream


@dataclass(frozen=True)
class Expired:
    clicks: int = 0
    documents: int = 0
    inbox_files: int = 0

    def __bool__(self) -> bool:
        return bool(self.clicks or self.documents or self.inbox_files)

    def __str__(self) -> str:
        counts = count(self.clicks, "click"), count(self.documents, "document"), count(self.inbox_files, "inbox file")
        return "Retention deleted {}, {} and {}.".format(*counts) if self else "Nothing is past its limit."


def apply(stream: Stream, now: datetime | None = None) -> Expired:
    """Safe to repeat. It also clears the traces that an interrupted `forget` left."""
    now, limits = now or datetime.now(UTC), stream.settings.retention
    if limits != Retention():
        moving.check_not_moved(stream.database)
    steps = (_clicks, limits.clicks_days), (_documents, limits.documents_days), (_inbox_files, limits.inbox_days)
    expired = Expired(*(step(stream, now - timedelta(days=days)) if days else 0 for step, days in steps))
    traces.clear([stream])
    return expired


def _clicks(stream: Stream, limit: datetime) -> int:
    """Whole months that ended before the limit, once their events have been found."""
    due = (files.c.stream == stream.name) & (files.c.month < limit.date().replace(day=1)) & ~files.c.retired
    listing = sa.select(files.c.path, files.c.clicks).where(due).order_by(files.c.path)
    with stream.database.read() as connection:
        going = connection.execute(listing).all()
    if not going:
        return 0
    monthly.run(stream)
    with stream.database.write(click_store.lock(stream.name)) as connection:
        hold(connection, event_rows.lock(stream.name, "clicks"))
        if connection.execute(listing).all() != going:  # A file came meanwhile, and its events are yet to be found.
            return 0
        connection.execute(files.update().where(due).values(retired=True))
        traces.note_old_files(connection, stream)
    return sum(file.clicks for file in going)


def _documents(stream: Stream, limit: datetime) -> int:
    with stream.database.write(inputs.lock(stream.name)) as connection:
        hold(connection, history.lock(stream.name))
        earlier_seal = forgetting.sealed_until(connection, stream.name)
        expired = forgetting.expire_documents(connection, stream, limit)
        if (seal := forgetting.sealed_until(connection, stream.name)) and seal != earlier_seal:
            for pool in (pools.DOCUMENTS, pools.HITS):
                connection.execute(pool.twin.delete().where(pool.unpooled(stream.name)))
            periods = withdrawing.periods(connection, stream.name)
            for entry in ledger.standing(connection, stream.name):
                period = periods.get(ledger.origin_of(entry))
                if entry.kind in withdrawing.POOL_OF and (not period or period.first <= day_of(seal, "UTC")):
                    ledger.mark(connection, entry, ledger.State.EXPIRED)
    return expired


def _inbox_files(stream: Stream, limit: datetime) -> int:
    """Only those whose very bytes have been imported."""
    with stream.database.read() as connection:
        entries = ledger.imported(connection, stream.name, click_store.KIND).values()
        paths = inbox.originals(connection, stream, [entry for entry in entries if entry.imported_at < limit])
    for path in paths:
        path.unlink(missing_ok=True)
    return len(paths)
