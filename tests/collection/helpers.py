from datetime import UTC, datetime, timedelta

import pyarrow as pa

from eventdetect.collection import collect, inputs
from eventdetect.store.tables import metadata

SLOT = datetime(2024, 3, 5, 6, tzinfo=UTC)
MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)


def rows(stream, table, /, **where):
    table = metadata.tables[table]
    with stream.database.read() as connection:
        return connection.execute(table.select().filter_by(**where).order_by(*table.primary_key)).all()


def dump(stream):
    """Everything in the database, as text."""
    return repr([rows(stream, table) for table in metadata.tables])


def poll(stream, server, at=SLOT - 10 * MINUTE, **options):
    server.now = at
    return collect.poll(stream, now=at, **options)


def finish(stream, slot=SLOT, now=None):
    """The two tasks that follow a slot's end."""
    collect.pull_queries(stream, slot, now=now or slot)
    return collect.fetch_results(stream, slot, now=now or slot)


def import_queries(stream, *queries, at=SLOT - HOUR):
    listed = [{"observed_at": at, "query": query, "rank": rank} for rank, query in enumerate(queries, 1)]
    with stream.database.write() as connection:
        inputs.add_queries(connection, stream.name, inputs.IMPORTED, pa.Table.from_pylist(listed, inputs.QUERIES))


def search(stream_of, source, query="orsk ferry", slot=SLOT, **options):
    """Search one source for one query. Returns the stream and its record of the search."""
    stream = stream_of(source | {"private_queries": True})
    import_queries(stream, query, at=slot - HOUR)
    collect.pull_queries(stream, slot, now=slot)
    collect.fetch_results(stream, slot, now=slot, **options)
    (record,) = rows(stream, "searches", slot=slot)
    return stream, record
