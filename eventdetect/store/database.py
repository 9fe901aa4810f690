"""Connections, transactions and locks, on Postgres and SQLite."""

import logging
import sqlite3
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zlib import crc32

import sqlalchemy as sa

from eventdetect.errors import EventDetectError
from eventdetect.store import migrations

QUIET_WAIT_SECONDS = 3
UPGRADE_WAIT_SECONDS = 30
UPGRADE_PAUSE_SECONDS = 1
OLDEST_SQLITE = (3, 34)  # That of RHEL 9 and Debian 11.
URL_FORM = "the database URL should look like postgresql://user:password@host/name, with any @ in the password as %40"
# By default, Postgres sorts a year of one stream on disk, and takes longer to compile a report than that saves.
POSTGRES_READ = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL work_mem = '32MB'; SET LOCAL jit = off"


class Database:
    """A database whose schema is up to date. A path means a SQLite file."""

    def __init__(self, location: str | Path) -> None:
        self.engine = _engine(location)
        if self.engine.dialect.name == "sqlite":
            # Closing folds the write-ahead log into the file, and frees the space that a failed write took.
            weakref.finalize(self, self.engine.dispose)
        with self.read() as connection:
            current = migrations.is_current(connection)
        if not current:
            self._upgrade()

    def _upgrade(self) -> None:
        """Try again and again, with pauses in which the readers of a Postgres database go on."""
        started, told = time.monotonic(), False
        while True:
            with self.write(lock="schema") as connection:
                readers = migrations.try_upgrade(connection)
            if readers is None:
                return
            held_up = f"the database must be upgraded, but an open transaction is reading it ({readers})"
            if time.monotonic() - started > UPGRADE_WAIT_SECONDS:
                raise EventDetectError(
                    f"{held_up}: commit or close it, or end it with SELECT pg_terminate_backend(PID), and try again"
                )
            if time.monotonic() - started > QUIET_WAIT_SECONDS and not told:
                logging.getLogger(__name__).warning(f"Waiting: {held_up}.")
                told = True
            time.sleep(UPGRADE_PAUSE_SECONDS)

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """One snapshot: every statement sees the same committed state."""
        with self._transaction() as connection:
            sqlite = connection.dialect.name == "sqlite"
            connection.exec_driver_sql("BEGIN" if sqlite else POSTGRES_READ)
            yield connection

    @contextmanager
    def write(self, lock: str | None = None) -> Iterator[sa.Connection]:
        """All or nothing. Transactions that name the same lock run one after the other; on SQLite, all do."""
        with self._transaction() as connection:
            if connection.dialect.name == "sqlite":
                _wait_for(lambda: _try_sqlite(connection.connection, "BEGIN IMMEDIATE"))
            elif lock:
                hold(connection, lock)
            yield connection

    @contextmanager
    def _transaction(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.begin() as connection:
                yield connection
        except (sa.exc.DBAPIError, self.engine.dialect.loaded_dbapi.Error) as error:
            # Only the first line: the others quote rows, and errors end up in logs.
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            failure = EventDetectError(f"the database {_name(self.engine.url)} failed: {cause}")
            raise failure.with_traceback(error.__traceback__) from None


def hold(connection: sa.Connection, lock: str) -> None:
    """Take a lock until the end of a transaction of `write`. On SQLite, that already holds the only one."""
    if connection.dialect.name != "sqlite":
        take = sa.select(sa.func.pg_try_advisory_xact_lock(crc32(f"eventdetect {lock}".encode())))
        _wait_for(lambda: connection.scalar(take))


def _name(url: sa.URL) -> str:
    return f"{url.database or ''} on {url.host}" if url.host else url.database or ""


def _wait_for(try_lock: Callable[[], object]) -> None:
    """Poll for a lock, which a rebuild may hold for long. The drivers' own waiting would not hear Ctrl-C."""
    notice_at = time.monotonic() + QUIET_WAIT_SECONDS
    while not try_lock():
        if time.monotonic() > notice_at:
            logging.getLogger(__name__).warning("Waiting for another process to finish writing to the database.")
            notice_at = float("inf")
        time.sleep(0.02)


def _engine(location: str | Path) -> sa.Engine:
    try:
        url = sa.URL.create("sqlite", database=str(location)) if isinstance(location, Path) else sa.make_url(location)
    except (sa.exc.ArgumentError, ValueError):
        raise EventDetectError(URL_FORM) from None
    backend = url.get_backend_name()
    if backend == "sqlite":
        if sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise EventDetectError(
                f"this Python has SQLite {sqlite3.sqlite_version}, and {'.'.join(map(str, OLDEST_SQLITE))} is needed:"
                " use a newer Python, or set EVENTDETECT_DB to a Postgres database"
            )
        # The driver's own transactions leave out reads and DDL, so they are turned off and begun by hand.
        engine = sa.create_engine(url, connect_args={"isolation_level": None}, hide_parameters=True)
        sa.event.listen(engine, "connect", _configure_sqlite)
        return engine
    if backend not in ("postgres", "postgresql"):
        raise EventDetectError(f"the database must be Postgres or SQLite, not {backend}")
    if "@" in _name(url):  # Part of the password has been taken for the host, and messages would show it.
        raise EventDetectError(URL_FORM)
    patience = {"connect_timeout": "10", "keepalives_idle": "60", "keepalives_interval": "10"}
    return sa.create_engine(
        url.set(drivername="postgresql+psycopg2", query={**patience, **url.query}),
        isolation_level="READ COMMITTED",  # Whatever the server's default: a writer must see what it waited for.
        client_encoding="utf8",
        pool_pre_ping=True,
        hide_parameters=True,
    )


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.execute("PRAGMA page_size = 16384")  # Fewer and larger writes. It takes effect only in a new file.
    _wait_for(lambda: _try_sqlite(connection, "PRAGMA journal_mode = WAL"))
    connection.executescript(
        "PRAGMA cache_size = -262144; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 67108864"
    )


def _try_sqlite(connection: Any, statement: str) -> bool:
    """Run a statement, unless another process holds the lock that it needs."""
    cursor = connection.cursor()
    cursor.execute("PRAGMA busy_timeout = 100")
    try:
        cursor.execute(statement).fetchall()
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname.startswith("SQLITE_BUSY"):
            return False
        raise
    finally:
        cursor.execute("PRAGMA busy_timeout = 60000").fetchall()  # Readers wait only while the log is being recovered.
    return True
