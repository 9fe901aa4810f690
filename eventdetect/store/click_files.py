"""Which Parquet files hold the cleaned clicks. A file that is not named here is never read."""

from collections import defaultdict
from datetime import date, timedelta
from typing import Any

import sqlalchemy as sa

from eventdetect.store.tables.click_files import click_files
from eventdetect.store.upsert import upsert


def by_month(connection: sa.Connection, stream: str, retired_too: bool = False) -> dict[date, list[str]]:
    """For each month in order, the sorted paths of its cleaned clicks, relative to the home folder."""
    months = defaultdict(list)
    files = sa.select(click_files.c.month, click_files.c.path).filter_by(stream=stream)
    found = connection.execute(files if retired_too else files.filter_by(retired=False))
    for month, path in sorted(map(tuple, found)):
        months[month].append(path)
    return dict(months)


def next_month(month: date) -> date:
    return (month + timedelta(days=31)).replace(day=1)


def retired_months(connection: sa.Connection, stream: str) -> set[date]:
    """The months whose clicks retention has deleted."""
    return set(connection.scalars(sa.select(click_files.c.month).filter_by(stream=stream, retired=True)))


def paths_of(connection: sa.Connection, stream: str, digest: str) -> set[str]:
    kept = sa.select(click_files.c.path).filter_by(stream=stream, digest=digest, retired=False)
    return set(connection.scalars(kept))


def replace_months(connection: sa.Connection, stream: str, digest: str, months: list[dict[str, Any]]) -> None:
    """Name the Parquet files of an imported file."""
    connection.execute(click_files.delete().filter_by(stream=stream, digest=digest))
    upsert(connection, click_files, [{"stream": stream, "digest": digest, **month} for month in months])
