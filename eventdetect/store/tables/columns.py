"""Column types and shorthands that all tables share."""

from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

metadata = sa.MetaData(naming_convention={"ix": "%(table_name)s_by_%(column_0_N_name)s", "pk": "%(table_name)s_pkey"})


class Moment(sa.TypeDecorator[datetime]):
    """A time in whole seconds: `timestamptz` on Postgres, "2023-02-06 03:00:00" in UTC on SQLite."""

    impl = sa.DateTime(timezone=True).with_variant(sqlite.DATETIME(truncate_microseconds=True), "sqlite")  # type: ignore[no-untyped-call]
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(microsecond=0)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


def key(name: str, kind: Any = sa.Text) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def required(name: str, kind: Any = sa.Text) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False)


def optional(name: str, kind: Any = sa.Text) -> sa.Column[Any]:
    return sa.Column(name, kind)


def among(column: sa.ColumnClause[Any], ids: Collection[Any]) -> sa.ColumnElement[bool]:
    """SQLAlchemy quotes the ids into the statement, because SQLite takes only so many parameters. Not for times."""
    return column.in_(sa.bindparam(None, list(ids), expanding=True, literal_execute=True)) if ids else sa.false()
