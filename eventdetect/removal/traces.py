"""Clearing what a committed removal leaves on disk. The work is noted in the database, so a crash only delays it."""

from collections.abc import Sequence
from uuid import uuid4

import sqlalchemy as sa

from eventdetect.clicks import click_store
from eventdetect.errors import EventDetectError
from eventdetect.files import disk
from eventdetect.store.database import Database
from eventdetect.store.tables import metadata
from eventdetect.store.tables.records import facts
from eventdetect.store.upsert import upsert
from eventdetect.workspace import Stream

FREE_SPACE = "forgotten text in free space"


def note_old_files(connection: sa.Connection, stream: Stream) -> None:
    upsert(connection, facts, [{"name": _old_files(stream), "value": ""}])


def note_free_space(connection: sa.Connection) -> None:
    # Each note differs, so that clearing for an earlier removal cannot cancel a later one's.
    upsert(connection, facts, [{"name": FREE_SPACE, "value": uuid4().hex}])


def clear(streams: Sequence[Stream]) -> None:
    """Do whatever has been noted."""
    database = streams[0].database
    with database.read() as connection:
        noted = dict(connection.execute(sa.select(facts.c.name, facts.c.value)).all())
    for stream in streams:
        if _old_files(stream) in noted:
            # Opening a scratch folder deletes those that killed imports left.
            with (
                disk.scratch_folder(click_store.folder(stream)),
                database.write(click_store.lock(stream.name)) as connection,
            ):
                click_store.sweep(connection, stream)
                connection.execute(facts.delete().filter_by(name=_old_files(stream)))
    if FREE_SPACE in noted:
        try:
            _vacuum(database)
        except EventDetectError as error:
            raise EventDetectError(
                f"what was forgotten is out of the tables, but not yet out of the database's free space ({error}): "
                "`eventdetect forget --expired` tries again"
            ) from None
        with database.write() as connection:
            connection.execute(facts.delete().filter_by(name=FREE_SPACE, value=noted[FREE_SPACE]))


def _old_files(stream: Stream) -> str:
    return f"old click files in {stream.name}"


def _vacuum(database: Database) -> None:
    with database.write() as connection:
        run = connection.exec_driver_sql
        run("COMMIT")  # Neither database vacuums within a transaction.
        if connection.dialect.name != "sqlite":
            run(f"VACUUM (ANALYZE) {', '.join(metadata.tables)}")  # The planner's statistics quote rows too.
            return
        # The copy that VACUUM makes may be larger than memory.
        for statement in ("PRAGMA temp_store = FILE", "VACUUM", "PRAGMA temp_store = MEMORY"):
            run(statement)
        is_busy, *_ = run("PRAGMA wal_checkpoint(TRUNCATE)").one()
    if is_busy:
        raise EventDetectError("another program has a transaction open")
