"""Connections, transactions and locks, on Postgres and SQLite."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zlib import crc32

import sqlalchemy as sa

from eventdetect.errors import EventDetectError
from eventdetect.store import migrations

SQLITE_WAIT_SECONDS = 3600  # SQLite has one writer at a time, and a rebuild of history is one transaction.


class Database:
    """A database whose schema is up to date. A path means a SQLite file."""

    def __init__(self, location: str | Path) -> None:
        self.engine = _engine(location)
        with self.read() as connection:
            current = migrations.is_current(connection)
        if not current:
            with self.write(lock="schema") as connection:
                migrations.upgrade(connection)

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """One snapshot: every statement sees the same committed state."""
        with self.engine.begin() as connection:
            sqlite = connection.dialect.name == "sqlite"
            connection.exec_driver_sql("BEGIN" if sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self, lock: str | None = None) -> Iterator[sa.Connection]:
        """All or nothing. Transactions that name the same lock run one after the other."""
        with self.engine.begin() as connection:
            if connection.dialect.name == "sqlite":
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif lock:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(crc32(f"eventdetect {lock}".encode()))))
            yield connection


def _engine(location: str | Path) -> sa.Engine:
    try:
        url = sa.URL.create("sqlite", database=str(location)) if isinstance(location, Path) else sa.make_url(location)
    except (sa.exc.ArgumentError, ValueError):
        raise EventDetectError("the database URL should look like postgresql://user:password@host/name") from None
    backend = url.get_backend_name()
    # Parameters are hidden because they hold users' queries, and errors end up in logs.
    if backend in ("postgres", "postgresql"):
        return sa.create_engine(url.set(drivername="postgresql+psycopg2"), pool_pre_ping=True, hide_parameters=True)
    if backend != "sqlite":
        raise EventDetectError(f"the database must be Postgres or SQLite, not {backend}")
    # The driver's own transactions leave out reads and DDL, so they are turned off and begun by hand.
    options = {"timeout": SQLITE_WAIT_SECONDS, "isolation_level": None}
    engine = sa.create_engine(url, connect_args=options, hide_parameters=True)
    sa.event.listen(engine, "connect", _configure_sqlite)
    return engine


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.executescript("PRAGMA journal_mode = WAL; PRAGMA cache_size = -65536")
