"""Moving a home's SQLite database into Postgres. Click files and the hash key stay where they are."""

from pathlib import Path

import sqlalchemy as sa

from eventdetect.errors import EventDetectError
from eventdetect.progress import Progress, silent
from eventdetect.store.database import Database
from eventdetect.store.tables import metadata
from eventdetect.store.tables.records import facts

BATCH_ROWS = 10_000
DISPOSABLE = ("facts", "rate_limits")
MOVED = "moved"


def move(file: Path, url: str, progress: Progress = silent) -> int:
    """Copy every table in one transaction, and return the number of rows. Writers of the SQLite file wait."""
    if not file.exists():
        raise EventDetectError(f"there is nothing to move: {file} does not exist")
    if not url.startswith("postgres"):
        raise EventDetectError("give the address of a Postgres database, as in postgresql://user:password@host/name")
    source, target, copied = Database(file), Database(url), 0
    with source.write() as reading, target.write() as writing:
        writing.exec_driver_sql(f"LOCK TABLE {', '.join(metadata.tables)} IN EXCLUSIVE MODE")
        _check_empty(writing)
        reading.execute(facts.delete().filter_by(name=MOVED))
        total = sum(
            reading.scalar(sa.select(sa.func.count()).select_from(table)) or 0 for table in metadata.sorted_tables
        )
        for table in metadata.sorted_tables:
            writing.execute(table.delete())  # A new database has its own facts.
            for rows in reading.execute(table.select()).mappings().partitions(BATCH_ROWS):
                writing.execute(table.insert(), list(map(dict, rows)))
                copied += len(rows)
                progress(f"Copying {table.name}", copied, total)
            if (counter := table.autoincrement_column) is not None:
                sequence = sa.func.pg_get_serial_sequence(table.name, counter.name)
                writing.execute(sa.select(sa.func.setval(sequence, sa.func.max(counter))))
        writing.exec_driver_sql(f"ANALYZE {', '.join(metadata.tables)}")
        reading.execute(facts.insert().values(name=MOVED, value=""))
    target.engine.dispose()
    return copied


def check_not_moved(database: Database) -> None:
    """Removing through the old database would miss the new one's rows, and delete click files that it needs."""
    with database.read() as connection:
        if connection.scalar(sa.select(facts.c.name).filter_by(name=MOVED)):
            raise EventDetectError(
                "this SQLite database has been moved to Postgres: set EVENTDETECT_DB. If you have gone back to it "
                f"for good, run this in it first: DELETE FROM facts WHERE name = '{MOVED}'"
            )


def _check_empty(connection: sa.Connection) -> None:
    for table in metadata.sorted_tables:
        if table.name not in DISPOSABLE and connection.execute(table.select().limit(1)).first():
            raise EventDetectError(
                f"the Postgres database already holds data (in {table.name}), and nothing was copied: give an empty one"
            )
