"""Turns at each host. They are stored, so they hold across tasks, streams, runs and machines."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

import sqlalchemy as sa
from filelock import FileLock

from eventdetect.store.database import Database
from eventdetect.store.tables.collection import rate_limits
from eventdetect.store.upsert import upsert

# For a host that sheds load, in seconds. Its pause doubles with each refusal in a row.
FIRST_PAUSE, LONGEST_PAUSE = 300, 7200
WIDEST_SPACING = 120
WIDEN, NARROW = 4, 0.9  # What a refusal and an answer do to the spacing of its turns.


@dataclass
class _Host:
    """A row of `rate_limits`."""

    host: str
    free_at: float = 0
    seen_at: float = 0
    spacing: float = 0
    next_pause: float = FIRST_PAUSE

    def hold(self, seconds: float) -> None:
        self.free_at = max(self.free_at, self.seen_at + seconds)


class RateLimits:
    def __init__(self, database: Database, clock: Callable[[], datetime] = lambda: datetime.now(UTC)) -> None:
        self._database, self._clock = database, clock

    def take(self, host: str, interval: float) -> float:
        """Take the host's turn and return 0, or return the seconds until it is free."""
        with self._changing(host) as state:
            if not (wait := max(state.free_at - state.seen_at, 0)):
                state.hold(max(interval, state.spacing))
            return wait

    def pause(self, host: str, seconds: float) -> None:
        with self._changing(host) as state:
            state.hold(seconds)

    def slow_down(self, host: str, interval: float) -> None:
        with self._changing(host) as state:
            state.hold(state.next_pause)
            state.next_pause = min(2 * state.next_pause, LONGEST_PAUSE)
            state.spacing = min(WIDEN * max(interval, state.spacing), WIDEST_SPACING)

    def speed_up(self, host: str) -> None:
        with self._changing(host) as state:
            state.next_pause, state.spacing = FIRST_PAUSE, NARROW * state.spacing

    @contextmanager
    def _changing(self, host: str) -> Iterator[_Host]:
        with self._transaction(host) as connection:
            row = connection.execute(rate_limits.select().filter_by(host=host)).first()
            state, now = _Host(**row._asdict()) if row else _Host(host), self._clock().timestamp()
            # If the clock has been put back, so is the turn: nobody waits for longer than was meant.
            state.free_at -= max(state.seen_at - now, 0)
            state.seen_at = now
            yield state
            upsert(connection, rate_limits, [asdict(state)])

    @contextmanager
    def _transaction(self, host: str) -> Iterator[sa.Connection]:
        """SQLite has one writer at a time, and a poll cannot wait for an import. So its turns have their own file."""
        url = self._database.engine.url
        if url.get_backend_name() != "sqlite":
            with self._database.write(f"host {host}") as connection:
                yield connection
            return
        engine = sa.create_engine(url.set(database=f"{url.database}-hosts"), poolclass=sa.NullPool)
        with FileLock(f"{url.database}-hosts.lock"), engine.begin() as connection:
            rate_limits.create(connection, checkfirst=True)
            yield connection
