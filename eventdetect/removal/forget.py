"""Forgetting: inputs go and events are found again in one transaction, and then the traces are cleared."""

import shutil
from collections.abc import Sequence

import sqlalchemy as sa

from eventdetect.clicks import click_store, monthly
from eventdetect.collection import inputs, polling, slots
from eventdetect.garbage import seldom_collected
from eventdetect.news import forgetting
from eventdetect.progress import Progress, silent
from eventdetect.removal import inbox, moving, rising, traces
from eventdetect.removal.targets import Everything, Import, Target
from eventdetect.slots import first_of
from eventdetect.store import click_files, corrections, event_rows, search_index, versions
from eventdetect.store.database import hold
from eventdetect.store.tables import metadata
from eventdetect.store.tables.click_files import imported_files
from eventdetect.store.tables.inputs import changes
from eventdetect.store.tables.records import event_versions, facts
from eventdetect.workspace import Stream


def describe(streams: Sequence[Stream], target: Target) -> list[str]:
    """What would go, in sentences. There are none if nothing would."""
    with streams[0].database.read() as connection:
        return [line for stream in streams for line in target.describe(connection, stream)]


@seldom_collected()
def forget(streams: Sequence[Stream], target: Target, progress: Progress = silent) -> None:
    moving.check_not_moved(streams[0].database)
    with streams[0].database.write() as connection:
        for name in sorted(stream.name for stream in streams):
            _lock(connection, name)
        for stream in streams:
            _forget(connection, stream, target, progress)
        traces.note_free_space(connection)
    for stream in streams if isinstance(target, Everything) else ():
        shutil.rmtree(polling.pending_folder(stream), ignore_errors=True)
    traces.clear(streams)


def _lock(connection: sa.Connection, stream: str) -> None:
    """Every lock of a stream, in the order in which other jobs take them."""
    hold(connection, inputs.lock(stream))
    hold(connection, event_rows.lock(stream, "news"))
    hold(connection, click_store.lock(stream))
    hold(connection, event_rows.lock(stream, "clicks"))


def _forget(connection: sa.Connection, stream: Stream, target: Target, progress: Progress) -> None:
    name = stream.name
    last_mark = connection.scalar(sa.select(sa.func.max(changes.c.id))) or 0
    requested, files = slots.requested(connection, name), click_files.by_month(connection, name, retired_too=True)
    with slots.refitting(connection, name):
        target.remove(connection, stream)
        left = click_files.by_month(connection, name, retired_too=True)
        if months := [month for month in files if left.get(month) != files[month]]:
            rising.list_again(connection, stream, first_of(months[0]))

    since = connection.scalar(
        sa.select(sa.func.min(changes.c.slot)).filter_by(stream=name).where(changes.c.id > last_mark)
    )
    is_everything = isinstance(target, Everything)
    if since or is_everything or slots.requested(connection, name) != requested:
        forgetting.rebuild(connection, stream, since, progress)
    if isinstance(target, Import) and target.entry.kind == "pages":
        search_index.write(connection, name, stream.settings.language, "clicks")  # Their pages have lost their titles.
        versions.touch_all(connection, name, "clicks")
    if months:
        monthly.refresh(connection, stream, progress)
        corrections.drop_orphans(connection, name, "clicks")
        traces.note_old_files(connection, stream)
    if is_everything:
        _empty_every_table(connection, stream)


def _empty_every_table(connection: sa.Connection, stream: Stream) -> None:
    """A table's rows belong to a stream by their `stream` column, or else by their `event_id`."""
    entries = connection.execute(imported_files.select().filter_by(stream=stream.name, part_of=None)).all()
    inbox.strike_off(connection, stream, entries)
    events = sa.select(event_versions.c.event_id).filter_by(stream=stream.name)
    for table in metadata.tables.values():
        if table is imported_files or table.info.get("outlives_stream"):
            continue
        if "stream" in table.c:
            connection.execute(table.delete().filter_by(stream=stream.name))
        elif "event_id" in table.c:
            connection.execute(table.delete().where(table.c.event_id.in_(events)))
    own = [name for name in connection.scalars(sa.select(facts.c.name)) if name.endswith(f" of {stream.name}")]
    connection.execute(facts.delete().where(facts.c.name.in_(own)))
