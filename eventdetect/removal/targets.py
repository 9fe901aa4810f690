"""The four things that can be forgotten. Each says what would go, and removes those inputs."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from eventdetect.clicks.click_store import KIND, Rows
from eventdetect.clicks.hash_key import hash_key
from eventdetect.collection import slots
from eventdetect.collection.input_file import options_of
from eventdetect.errors import EventDetectError
from eventdetect.files import clicks, documents, popular, values
from eventdetect.progress import silent
from eventdetect.removal import inbox, stored_clicks
from eventdetect.slots import SLOT, first_of
from eventdetect.store import ledger, pools, withdrawing
from eventdetect.store.click_files import retired_months
from eventdetect.store.ledger import State
from eventdetect.store.tables import inputs, metadata
from eventdetect.store.tables.click_files import EVERY_STREAM, click_files, erased_users
from eventdetect.store.upsert import upsert
from eventdetect.wording import count, days
from eventdetect.workspace import Stream

_READERS = {"queries": (popular.read, "observed_at"), "documents": (documents.read, "published_at")}


@dataclass(frozen=True)
class Import:
    entry: ledger.Entry
    file: Path | None = None

    def describe(self, connection: sa.Connection, stream: Stream) -> list[str]:
        entry, origin = self.entry, ledger.origin_of(self.entry)
        withdrawing.check_withdrawable(connection, entry, None if entry.traced else self._period_in_file())
        going = _inputs(connection, stream, lambda row: row.origin == origin)
        going["click"] = stored_clicks.count(connection, stream, click_files.c.digest == entry.digest)
        shared = sum(
            _rows(connection, stream, pool.twin, pool.twin.c.origin == origin)
            for pool in (pools.QUERIES, pools.DOCUMENTS)
        )
        what = f"{entry.name} ({entry.kind}, imported on {days(entry.imported_at.date())})"
        lines = [f"Stream {stream.name} will lose {what}{_with(going)}."]
        lines += [f"What other imports or sources also brought stays: {count(shared, 'row')}."] if shared else []
        return lines + inbox.notice(connection, stream, [entry])

    def remove(self, connection: sa.Connection, stream: Stream) -> None:
        withdrawing.withdraw_import(connection, self.entry)
        stored_clicks.remove(connection, stream, click_files.c.digest == self.entry.digest)
        inbox.strike_off(connection, stream, [self.entry])

    def _period_in_file(self) -> withdrawing.Period | None:
        kind = self.entry.kind
        if not (self.file and self.file.exists() and kind in _READERS):
            return None
        read, column = _READERS[kind]
        batches = read(self.file, options_of(self.entry), silent, [])
        ends = [end.date() for rows in batches for end in pc.min_max(rows[column]).as_py().values() if end]
        return withdrawing.Period(min(ends), max(ends)) if ends else None


@dataclass(frozen=True)
class User:
    hashed: int
    everywhere: bool  # In streams that do not exist yet, too.

    @classmethod
    def named(cls, stream: Stream, id: str, everywhere: bool) -> "User":
        cleaned = values.text(pa.array([id.encode(errors="replace").decode()]))
        if cleaned.null_count:
            raise EventDetectError("--user is empty")
        return cls(clicks.hash_users(cleaned, hash_key(stream))[0].as_py(), everywhere)

    def describe(self, connection: sa.Connection, stream: Stream) -> list[str]:
        if not (found := stored_clicks.count(connection, stream, rows=Rows.of_users([self.hashed]))):
            return []
        lines = [f"Stream {stream.name} will lose {count(found, 'click')} of this user."]
        return lines + inbox.notice(connection, stream, ledger.standing(connection, stream.name))

    def remove(self, connection: sa.Connection, stream: Stream) -> None:
        stored_clicks.remove(connection, stream, rows=Rows.of_users([self.hashed]))
        where = EVERY_STREAM if self.everywhere else stream.name
        upsert(connection, erased_users, [{"stream": where, "user_hash": str(self.hashed)}])


@dataclass(frozen=True)
class Before:
    day: date  # The first that stays, in UTC.

    def describe(self, connection: sa.Connection, stream: Stream) -> list[str]:
        going = _inputs(connection, stream, lambda row: row.slot < first_of(self.day))
        going["slot"] = _rows(connection, stream, inputs.slots, inputs.slots.c.slot < first_of(self.day))
        going["click"] = sum(stored_clicks.count(connection, stream, *some) for some in self._clicks())
        going["expired month"] = sum(month < self.day for month in retired_months(connection, stream.name))
        lines = [f"Stream {stream.name} will lose all before {days(self.day)} (UTC){_with(going)}."]
        return lines if going.total() else []

    def remove(self, connection: sa.Connection, stream: Stream) -> None:
        entries, periods = ledger.standing(connection, stream.name), withdrawing.periods(connection, stream.name)
        withdrawing.withdraw_until(connection, stream.name, first_of(self.day) - SLOT)
        logs = {digest for some in self._clicks() for digest in stored_clicks.remove(connection, stream, *some)}

        def is_cut(entry: ledger.Entry) -> bool:
            if entry.kind == KIND:
                return entry.digest in logs
            period = periods.get(ledger.origin_of(entry))
            return period.first < self.day if period else entry.state == State.EXPIRED

        cut, left = list(filter(is_cut, entries)), withdrawing.periods(connection, stream.name)
        for entry in cut:
            ledger.mark(connection, entry, State.TRIMMED)
        inbox.strike_off(connection, stream, [entry for entry in cut if ledger.origin_of(entry) not in left])

    def _clicks(self) -> list[tuple[pools.Condition, Rows | None]]:
        """Whole months, and the first days of one more."""
        month, midnight = self.day.replace(day=1), datetime.combine(self.day, time(), UTC).replace(tzinfo=None)
        early = Rows("time", lambda times: pc.less(times, midnight), str(self.day))
        return [(click_files.c.month < month, None), ((click_files.c.month == month) & (self.day != month), early)]


@dataclass(frozen=True)
class Everything:
    def describe(self, connection: sa.Connection, stream: Stream) -> list[str]:
        entries = [entry for entry in ledger.standing(connection, stream.name) if not entry.part_of]
        going = Counter({"import": len(entries)}) + _inputs(connection, stream, lambda row: sa.true())
        going["click"] = stored_clicks.count(connection, stream)
        for noun, table in (("slot", "slots"), ("event", "events"), ("event", "click_events")):
            going[noun] += _rows(connection, stream, metadata.tables[table], sa.true())
        lines = [f"Stream {stream.name} will lose everything{_with(going)}."]
        lines += (
            ["Its sources stay in the settings, and will collect again."]
            if slots.polled(connection, stream.name)
            else []
        )
        return lines + inbox.notice(connection, stream, entries)

    def remove(self, connection: sa.Connection, stream: Stream) -> None:
        """Only what events are made from. The rest goes once the change feed has seen the events go."""
        stored_clicks.remove(connection, stream)
        for table in (inputs.slots, *(pool.table for pool in pools.ALL)):
            connection.execute(table.delete().filter_by(stream=stream.name))


Target = Import | User | Before | Everything


def _inputs(connection: sa.Connection, stream: Stream, which: pools.Which) -> Counter[str]:
    tables = {"sighting": inputs.queries, "document": inputs.documents}
    return Counter({noun: _rows(connection, stream, table, which(table.c)) for noun, table in tables.items()})


def _rows(connection: sa.Connection, stream: Stream, table: sa.Table, which: pools.Condition) -> int:
    return connection.scalar(sa.select(sa.func.count()).where(table.c.stream == stream.name, which)) or 0


def _with(going: Counter[str]) -> str:
    counts = ", ".join(count(number, noun) for noun, number in going.items() if number)
    return counts and f": {counts}"
