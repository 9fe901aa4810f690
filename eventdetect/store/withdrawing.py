"""Taking stored inputs out again, with the searches that were there only for them. Hold `inputs.lock`."""

from datetime import date, datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from eventdetect.errors import EventDetectError
from eventdetect.queries import query_key
from eventdetect.slots import SLOT, day_of
from eventdetect.store import ledger, pools
from eventdetect.store.click_files import next_month
from eventdetect.store.tables import inputs, metadata
from eventdetect.store.tables.click_files import click_files
from eventdetect.store.tables.collection import polls, searches
from eventdetect.store.tables.columns import among
from eventdetect.store.tables.inputs import COLLECTED, FOUND, IMPORTED, documents, hits, queries
from eventdetect.wording import days

POOL_OF = {"queries": pools.QUERIES, "polls": pools.QUERIES, "documents": pools.DOCUMENTS}  # By kind of import.


class Period(NamedTuple):
    """UTC days."""

    first: date
    last: date


def periods(connection: sa.Connection, stream: str) -> dict[int, Period]:
    """For each import that has rows left, by its origin, the period within which they lie."""
    spans = {}
    for pool in (pools.QUERIES, pools.DOCUMENTS):
        rows = pool.brought(stream).c
        ends = sa.select(rows.origin, sa.func.min(rows.slot), sa.func.max(rows.slot)).group_by(rows.origin)
        for origin, first, last in connection.execute(
            ends.where(rows.source == IMPORTED) if "source" in rows else ends
        ):
            spans[pool, origin] = Period(day_of(first, "UTC"), day_of(last, "UTC"))
    month = click_files.c.month
    logs = sa.select(click_files.c.digest, sa.func.min(month), sa.func.max(month)).filter_by(stream=stream)
    months = {
        digest: Period(first, next_month(last) - timedelta(days=1))
        for digest, first, last in connection.execute(logs.group_by(click_files.c.digest))
    }
    found = {}
    for entry in ledger.standing(connection, stream):
        origin, own_pool = ledger.origin_of(entry), POOL_OF.get(entry.kind)
        own = spans.get((own_pool, origin)) if own_pool else months.get(entry.digest)
        untraced = spans.get((own_pool, COLLECTED)) if own_pool and not entry.traced else None
        if period := untraced or own:
            found[origin] = period
    return found


def check_withdrawable(connection: sa.Connection, entry: ledger.Entry, period: Period | None = None) -> None:
    """Where a file cannot be taken out alone, offer the period that holds it. Give that if it is known."""
    retired = sa.select(click_files.c.month).filter_by(stream=entry.stream, digest=entry.digest, retired=True)
    if not entry.traced:
        cause = "was imported by an earlier version, which did not record which rows came from which file"
    elif entry.state == ledger.State.EXPIRED or connection.scalar(retired):
        cause = "shaped events that cannot be found again, because retention has deleted their data"
    else:
        return
    period = period or periods(connection, entry.stream).get(ledger.origin_of(entry))
    day = (period.last if period else entry.imported_at.date()) + timedelta(days=1)
    span = f" Its rows lie within {days(*period)}." if period else ""
    raise EventDetectError(
        f"{entry.name} {cause}.{span} You can forget all up to then, from every file and live source, and import again "
        f"the files that you want: eventdetect forget --before {day} --stream {entry.stream}"
    )


def withdraw_import(connection: sa.Connection, entry: ledger.Entry) -> None:
    """Delete what only this import brought to the database. Call it within `slots.refitting`."""
    check_withdrawable(connection, entry)
    for pool in pools.ALL:
        pool.withdraw(connection, entry.stream, lambda row: row.origin == ledger.origin_of(entry))
    unpooled = set(metadata.tables.values()) - {table for pool in pools.ALL for table in (pool.table, pool.twin)}
    for table in unpooled:
        if "origin" in table.c:
            connection.execute(table.delete().filter_by(stream=entry.stream, origin=ledger.origin_of(entry)))


def withdraw_until(connection: sa.Connection, stream: str, last: datetime) -> None:
    """Delete the inputs and the slots up to this one. Call it within `slots.refitting`."""
    _postpone_documents(connection, stream, last)
    for pool in pools.ALL:
        pool.withdraw(connection, stream, lambda row: row.slot <= last)
    for table in (polls, searches, inputs.slots):
        connection.execute(table.delete().where(table.c.stream == stream, table.c.slot <= last))


def _postpone_documents(connection: sa.Connection, stream: str, last: datetime) -> None:
    """A document that its origin brought again after this slot now counts from then."""
    found = pools.HITS.brought(stream).c
    early = sa.select(documents.c.id).where(documents.c.stream == stream, documents.c.slot <= last)
    again = sa.select(found.document_id, found.origin, sa.func.min(found.slot))
    again = again.where(found.slot > last, found.document_id.in_(early)).group_by(found.document_id, found.origin)
    moves = [{"which": id, "whose": by, "to": slot, "seen": slot - SLOT} for id, by, slot in connection.execute(again)]
    for table in (documents, inputs.shared_documents) if moves else ():
        c = table.c
        published = sa.case((c.dated, c.published_at), else_=sa.bindparam("seen", type_=c.published_at.type))
        move = table.update().where(c.id == sa.bindparam("which"), c.origin == sa.bindparam("whose"), c.slot <= last)
        connection.execute(move.values(slot=sa.bindparam("to"), published_at=published), moves)


def drop_unwanted_searches(connection: sa.Connection, stream: str) -> None:
    """Searches for queries that have gone, and what only they found."""
    made = connection.execute(sa.select(*searches.c["slot", "source", "query"]).filter_by(stream=stream)).all()
    if not made:
        return
    listed = connection.execute(sa.select(queries.c.slot, queries.c.query).filter_by(stream=stream))
    wanted = {(slot, query_key(query)) for slot, query in listed}
    unwanted = {(slot, source, key) for slot, source, key in made if (slot, key) not in wanted}
    if not unwanted:
        return
    answered = connection.execute(sa.select(*hits.c["slot", "source", "query"]).filter_by(stream=stream).distinct())
    answers = {
        (slot, source, query) for slot, source, query in answered if (slot, source, query_key(query)) in unwanted
    }
    for table, going in ((searches, unwanted), (hits, answers)):
        if rows := [{"slot": slot, "source": source, "query": query} for slot, source, query in going]:
            which: dict[str, object] = {name: sa.bindparam(name) for name in rows[0]}
            connection.execute(table.delete().filter_by(stream=stream, **which), rows)
    found = pools.DOCUMENTS.brought(stream).c
    still_hit = sa.select(hits.c.document_id).filter_by(stream=stream)
    unasked = connection.scalars(sa.except_(sa.select(found.id).where(found.origin == FOUND), still_hit)).all()
    pools.DOCUMENTS.withdraw(connection, stream, lambda row: (row.origin == FOUND) & among(row.id, unasked))
