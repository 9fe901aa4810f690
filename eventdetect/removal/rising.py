"""Queries that rose in a stream's own click log. They are stored as news inputs, and so must follow the clicks."""

from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

import sqlalchemy as sa

from eventdetect.collection import recording, work
from eventdetect.collection.asking import Asker, clock_from
from eventdetect.errors import EventDetectError
from eventdetect.slots import first_of
from eventdetect.sources import HistorySource
from eventdetect.sources.credentials import from_environment
from eventdetect.store import click_files, pools
from eventdetect.store.click_files import next_month
from eventdetect.store.tables.collection import polls
from eventdetect.store.tables.inputs import queries
from eventdetect.workspace import Stream


def list_again(connection: sa.Connection, stream: Stream, since: datetime) -> None:
    """Read the remaining clicks for each slot from this one on that had been read."""
    if retired := click_files.retired_months(connection, stream.name):  # What rose in them can no longer be told.
        since = max(since, first_of(next_month(max(retired))))
    months = click_files.by_month(connection, stream.name)
    files = {month: [stream.home / path for path in paths] for month, paths in months.items()}
    for source in work.sources_of(stream, HistorySource):
        if source.private:
            asker = Asker(stream, source, from_environment, clock_from(None))
            asker.context = replace(asker.context, click_files=files)
            _list_again(connection, asker, since)


def _list_again(connection: sa.Connection, asker: Asker[HistorySource], since: datetime) -> None:
    stream, source = asker.stream.name, asker.source.name
    read = (sa.select(table.c.slot).filter_by(stream=stream, source=source) for table in (queries, polls))
    slots = sorted(slot for slot in connection.scalars(sa.union(*read)) if slot >= since)
    pools.QUERIES.withdraw(connection, stream, lambda row: (row.source == source) & (row.slot >= since))
    answers = []
    for slot in slots:
        answer = asker.ask(partial(asker.source.queries, slot=slot))
        if answer.status == "failed":
            raise EventDetectError(f"{source} could not read the remaining clicks: {answer.message}")
        if answer.status != "ok":  # Its clicks have gone. Without a record, it is read again when others come.
            connection.execute(polls.delete().filter_by(stream=stream, source=source, slot=slot))
        answers.append((slot - timedelta(seconds=1), answer.found))
    recording.store_found(connection, stream, source, answers)
