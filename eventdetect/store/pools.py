"""Pooling the rows that imports and sources bring, in a way that can be undone.

A table holds the best version of each row, and names its origin. Once a second origin brings the same row, each
origin's own version is also kept in the table's `shared_` twin, from which the best can be chosen again.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from eventdetect.store.tables import inputs
from eventdetect.store.tables.columns import among
from eventdetect.store.tables.inputs import SHARED, changes
from eventdetect.store.upsert import insert

if TYPE_CHECKING:
    import pyarrow as pa

Condition = sa.ColumnElement[bool]
Which = Callable[[Any], Condition]  # Chooses rows, given the columns of a table or of its twin.

BEST = {"observed_at": "min", "rank": "min", "volume": "max"}  # Of a query in a slot.


@dataclass(frozen=True, eq=False)
class Pool:
    table: sa.Table
    twin: sa.Table
    gains: Callable[[Any, Any], dict[str, Condition]]  # For each column, when a new row's value replaces the old.

    def add(self, connection: sa.Connection, stream: str, origin: int, rows: "pa.Table") -> int:
        """Store distinct rows, note the earliest slot that changed, and return how many rows did."""
        import pyarrow as pa  # These are slow to import, and `status` imports this module.
        import pyarrow.compute as pc

        from eventdetect.store import bulk

        # Most rows have an id, or a slot, that the table has not seen. Those go straight in.
        old = self.table.c
        if "id" in self._key:
            name, near = "id", among(old.id, rows["id"].sort().to_pylist())
        else:
            name, near = "slot", (old.stream == stream) & old.slot.between(*pc.min_max(rows["slot"]).as_py().values())
        stored = connection.scalars(sa.select(old[name]).where(near).distinct()).all()
        is_seen = pc.is_in(rows[name], pa.array(stored, rows[name].type))
        unseen = rows.filter(pc.invert(is_seen))
        bulk.load(connection, self.table, unseen, stream=stream, origin=origin)
        _note(connection, stream, pc.min(unseen["slot"]).as_py())
        if len(unseen) == len(rows):
            return len(rows)
        with bulk.staged(connection, self.table, rows.filter(is_seen)) as staged:
            constants = sa.literal(stream).label("stream"), sa.literal(origin, sa.BigInteger).label("origin")
            new = sa.select(staged, *constants).subquery()
            same = self._same(new.c, old)
            changed = old.origin.is_(None) | _any(self.gains(new.c, old))
            count, first, contested = connection.execute(
                sa.select(
                    sa.func.count().filter(changed),
                    sa.func.min(new.c.slot).filter(changed),
                    sa.func.count().filter(old.origin != origin),
                ).select_from(new.outerjoin(self.table, same))
            ).one()
            if contested:
                self._merge(connection, self.twin, sa.select(new).where(sa.exists().where(same, old.origin != origin)))
                unshared = self._among(new) & old.origin.not_in([origin, SHARED])
                self._merge(connection, self.twin, sa.select(self.table).where(unshared))
                connection.execute(self.table.update().where(unshared).values(origin=SHARED))
            if count:
                self._merge(connection, self.table, sa.select(new))
        _note(connection, stream, first)
        return len(unseen) + int(count)

    def withdraw(self, connection: sa.Connection, stream: str, which: Which) -> None:
        """Delete rows, and note the earliest slot that changed. What other origins brought of them stays."""
        table, twin = self.table, self.twin
        in_twin = (twin.c.stream == stream) & which(twin.c)
        alone = (table.c.stream == stream) & which(table.c)
        for going in (alone, self._among(sa.select(twin).where(in_twin).subquery())):
            _note(connection, stream, connection.scalar(sa.select(sa.func.min(table.c.slot)).where(going)))
            connection.execute(table.delete().where(going))
        connection.execute(twin.delete().where(in_twin))
        for origin in connection.scalars(sa.select(twin.c.origin).where(self.unpooled(stream)).distinct()).all():
            columns = (column for column in twin.c if column is not twin.c.origin)
            versions = sa.select(*columns, sa.literal(SHARED).label("origin"))
            self._merge(connection, table, versions.where(twin.c.stream == stream, twin.c.origin == origin))

    def unpooled(self, stream: str) -> Condition:
        """The twin's rows of which the table holds no version."""
        return (self.twin.c.stream == stream) & ~sa.exists().where(self._same(self.twin.c, self.table.c))

    def brought(self, stream: str) -> sa.Subquery:
        """Every row as its origin brought it."""
        alone = sa.select(self.table).where(self.table.c.stream == stream, self.table.c.origin != SHARED)
        return sa.union_all(alone, sa.select(self.twin).where(self.twin.c.stream == stream)).subquery()

    @property
    def _key(self) -> list[str]:
        return [column.name for column in self.twin.primary_key if column.name != "origin"]

    def _same(self, one: Any, other: Any) -> Condition:
        return sa.and_(*(one[name] == other[name] for name in self._key))

    def _among(self, rows: sa.Subquery) -> Condition:
        return sa.tuple_(*self.table.c[*self._key]).in_(sa.select(*rows.c[*self._key]))

    def _merge(self, connection: sa.Connection, target: sa.Table, rows: sa.Select[Any]) -> None:
        # Without a WHERE, SQLite reads ON CONFLICT as the start of a join.
        statement = insert(connection, target).from_select(rows.selected_columns.keys(), rows.where(sa.true()))
        old, new = target.c, statement.excluded
        if gains := self.gains(new, old):
            values = {name: sa.case((gain, new[name]), else_=old[name]) for name, gain in gains.items()}
            key = list(target.primary_key) or self._key
            statement = statement.on_conflict_do_update(index_elements=key, set_=values, where=_any(gains))
        else:
            statement = statement.on_conflict_do_nothing()
        connection.execute(statement)


def _any(gains: dict[str, Condition]) -> Condition:
    return sa.or_(sa.false(), *dict.fromkeys(gains.values()))


def _note(connection: sa.Connection, stream: str, slot: datetime | None) -> None:
    """Noted even if the cursor has not got there: a detector may be passing that slot right now."""
    if slot:
        connection.execute(changes.insert().values(stream=stream, slot=slot))


def _best_values(new: Any, old: Any) -> dict[str, Condition]:
    return {
        name: (new[name] < old[name] if how == "min" else new[name] > old[name])
        | (old[name].is_(None) & new[name].is_not(None))
        for name, how in BEST.items()
    }


def _earliest_version(new: Any, old: Any) -> dict[str, Condition]:
    names = [column.name for column in inputs.documents.c if column.name not in ("id", "stream", "origin")]
    return dict.fromkeys(names, sa.tuple_(new.slot, new.precedence) < sa.tuple_(old.slot, old.precedence))


QUERIES = Pool(inputs.queries, inputs.shared_queries, _best_values)
DOCUMENTS = Pool(inputs.documents, inputs.shared_documents, _earliest_version)
HITS = Pool(inputs.hits, inputs.shared_hits, lambda new, old: {})
ALL = (QUERIES, DOCUMENTS, HITS)
