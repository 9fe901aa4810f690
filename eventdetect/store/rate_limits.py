"""Turns at each host. They are kept in the database, so they hold across tasks, streams and machines."""

import time

import sqlalchemy as sa

from eventdetect.store.database import Database
from eventdetect.store.tables.collection import rate_limits
from eventdetect.store.upsert import upsert


class RateLimits:
    def __init__(self, database: Database) -> None:
        self._database = database

    def take(self, host: str, interval: float) -> float:
        """Take the host's turn and return 0, or return the seconds until it is free."""
        with self._database.write(f"host {host}") as connection:
            if not (wait := _wait(connection, host)):
                _hold(connection, host, interval)
            return wait

    def pause(self, host: str, seconds: float) -> None:
        with self._database.write(f"host {host}") as connection:
            _hold(connection, host, max(seconds, _wait(connection, host)))


def _wait(connection: sa.Connection, host: str) -> float:
    free_at = connection.scalar(sa.select(rate_limits.c.free_at).where(rate_limits.c.host == host))
    return max((free_at or 0.0) - time.time(), 0.0)


def _hold(connection: sa.Connection, host: str, seconds: float) -> None:
    upsert(connection, rate_limits, [{"host": host, "free_at": time.time() + seconds}])
