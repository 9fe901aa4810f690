"""The ledger: which files have been imported, and which Parquet files hold their clicks."""

from collections import defaultdict
from datetime import date
from typing import Any

import sqlalchemy as sa

from eventdetect.store.tables.click_files import click_files, imported_files
from eventdetect.store.upsert import upsert


def by_month(connection: sa.Connection, stream: str) -> dict[date, list[str]]:
    """For each month in order, the sorted paths of its cleaned clicks, relative to the home folder."""
    months = defaultdict(list)
    found = connection.execute(sa.select(click_files.c.month, click_files.c.path).where(click_files.c.stream == stream))
    for month, path in sorted(map(tuple, found)):
        months[month].append(path)
    return dict(months)


def imported(connection: sa.Connection, stream: str, kind: str) -> dict[str, sa.Row[Any]]:
    """A stream's files of one kind, by digest."""
    entries = sa.select(imported_files).where(imported_files.c.stream == stream, imported_files.c.kind == kind)
    return {entry.digest: entry for entry in connection.execute(entries)}


def options_of(connection: sa.Connection, stream: str, kind: str, digest: str) -> str | None:
    """How a file was read, if it has been."""
    entry = sa.select(imported_files.c.options).filter_by(stream=stream, kind=kind, digest=digest)
    options: str | None = connection.scalar(entry)
    return options


def enter(connection: sa.Connection, **entry: Any) -> None:
    upsert(connection, imported_files, [entry])


def paths_of(connection: sa.Connection, stream: str, digest: str) -> set[str]:
    return set(connection.scalars(sa.select(click_files.c.path).filter_by(stream=stream, digest=digest)))


def replace_months(connection: sa.Connection, stream: str, digest: str, months: list[dict[str, Any]]) -> None:
    """Name the Parquet files of an imported file."""
    connection.execute(click_files.delete().filter_by(stream=stream, digest=digest))
    upsert(connection, click_files, [{"stream": stream, "digest": digest, **month} for month in months])
