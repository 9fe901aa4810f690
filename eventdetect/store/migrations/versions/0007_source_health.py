"""More of each source's state, GDELT's titles marked as mangled, and ids that ignore `traffic_source`."""

from collections import defaultdict

import sqlalchemy as sa
from alembic import op

from eventdetect.store.tables.columns import Moment, key, optional, required
from eventdetect.store.upsert import insert

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for name, kind in {"status": sa.Text, "memory": sa.JSON, "digest": sa.Text}.items():
        op.add_column("sources", optional(name, kind))
    for name in ("changed_at", "pruned_until"):
        op.add_column("sources", optional(name, Moment))
    op.add_column("searches", optional("doubts", sa.Integer))
    op.drop_table("rate_limits")  # A turn that a fast clock had put in the future goes with it.
    seconds = (required(name, sa.Double) for name in ("free_at", "seen_at", "spacing", "next_pause"))
    op.create_table("rate_limits", key("host"), *seconds)
    op.execute(
        "UPDATE documents SET mangled = TRUE WHERE dated AND snippet = ''"
        " AND id IN (SELECT document_id FROM hits WHERE source = 'gdelt')"
    )
    _renumber_documents(op.get_bind())


def _renumber_documents(connection: sa.Connection) -> None:
    """An id is a hash of the address without its tracking parameters, and there is now one more of those."""
    tracked = "SELECT stream, id, url FROM documents WHERE lower(url) LIKE '%traffic_source=%'"
    by_stream: dict[str, dict[int, str]] = defaultdict(dict)
    for stream, old, url in connection.execute(sa.text(tracked)):
        by_stream[stream][old] = url
    if not by_stream:
        return
    import pyarrow as pa

    from eventdetect.urls import document_ids

    moves = {
        (old, new)
        for stream, urls in by_stream.items()
        for old, new in zip(urls, document_ids(stream, pa.array(urls.values())).to_pylist(), strict=True)
    }
    moves |= {(new, new) for _, new in moves}  # The article may also be stored under its plain address.
    moved = op.create_table("moved", key("old_id", sa.BigInteger), required("new_id", sa.BigInteger))
    op.bulk_insert(moved, [{"old_id": old, "new_id": new} for old, new in moves])
    op.execute(
        "INSERT INTO changes (stream, slot)"
        " SELECT stream, MIN(slot) FROM documents JOIN moved ON old_id = id GROUP BY stream"
    )
    op.execute(  # Of an article's versions, the earliest stands.
        "DELETE FROM documents WHERE id IN (SELECT id FROM ("
        " SELECT id, ROW_NUMBER() OVER (PARTITION BY new_id ORDER BY slot, precedence, id) AS place"
        " FROM documents JOIN moved ON old_id = id) AS versions WHERE place > 1)"
    )
    outdated = "(SELECT old_id FROM moved WHERE old_id <> new_id)"
    op.execute(f"UPDATE documents SET id = (SELECT new_id FROM moved WHERE old_id = id) WHERE id IN {outdated}")
    for name in ("hits", "event_documents"):
        table = sa.Table(name, sa.MetaData(), autoload_with=connection)
        columns = (moved.c.new_id if column.name == "document_id" else column for column in table.c)
        rows = sa.select(*columns).where(table.c.document_id == moved.c.old_id)
        op.execute(insert(connection, table).from_select(table.c.keys(), rows).on_conflict_do_nothing())
        op.execute(f"DELETE FROM {name} WHERE document_id IN {outdated}")
    op.drop_table("moved")
