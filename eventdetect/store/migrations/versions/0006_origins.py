"""Where each stored row came from, what is left of each import, and erased users."""

from collections import defaultdict
from datetime import timedelta
from typing import Any

import sqlalchemy as sa
from alembic import op

from eventdetect.store import ledger
from eventdetect.store.tables.columns import Moment, key, optional, required

revision = "0006"
down_revision = "0005"

KINDS_THAT_FILL = {"queries": ("queries", "polls"), "documents": ("documents", "polls")}


def upgrade() -> None:
    for table in ("queries", "documents", "hits"):
        op.add_column(table, sa.Column("origin", sa.BigInteger, nullable=False, server_default="0"))
    op.add_column("documents", sa.Column("mangled", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("imported_files", sa.Column("state", sa.Text, nullable=False, server_default="whole"))
    op.add_column("imported_files", sa.Column("traced", sa.Boolean, nullable=False, server_default=sa.true()))
    op.add_column("imported_files", optional("part_of"))
    op.add_column("click_files", sa.Column("retired", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table("erased_users", key("stream"), key("user_hash"))
    op.create_table(
        "shared_queries",
        key("stream"),
        key("slot", Moment),
        key("source"),
        key("query"),
        required("observed_at", Moment),
        optional("rank", sa.Integer),
        optional("volume", sa.BigInteger),
        key("origin", sa.BigInteger),
    )
    op.create_table(
        "shared_documents",
        key("id", sa.BigInteger),
        required("stream"),
        required("slot", Moment),
        required("precedence", sa.BigInteger),
        required("published_at", Moment),
        required("dated", sa.Boolean),
        *map(required, ("url", "outlet", "title", "snippet")),
        required("mangled", sa.Boolean),
        key("origin", sa.BigInteger),
    )
    op.create_table(
        "shared_hits",
        key("stream"),
        key("slot", Moment),
        key("query"),
        key("source"),
        key("document_id", sa.BigInteger),
        key("origin", sa.BigInteger),
    )
    names = ("stream", "kind", "digest", "signature", "rows_read", "traced", "part_of")
    files = sa.table("imported_files", *map(sa.column, names), sa.column("imported_at", Moment))
    by_stream = defaultdict(list)
    for entry in op.get_bind().execute(files.select()):
        by_stream[entry.stream].append(entry)
    op.execute(files.update().where(files.c.kind.in_(["queries", "documents", "polls"])).values(traced=False))
    for entries in by_stream.values():
        _trace_lone_files(files, entries)
        _link_parts(files, [entry for entry in entries if entry.kind == "clicks"])


def _trace_lone_files(files: sa.TableClause, entries: list[sa.Row[Any]]) -> None:
    """Where only one file can have brought a table's rows, they are its own."""
    stream = entries[0].stream
    sources = sa.table("sources", sa.column("stream"))
    has_collected = op.get_bind().scalar(sa.select(sa.exists().where(sources.c.stream == stream)))
    for name, kinds in KINDS_THAT_FILL.items():
        fillers = [entry for entry in entries if entry.kind in kinds]
        if [entry.kind for entry in fillers] != [name] or (name == "documents" and has_collected):
            continue
        table = sa.table(name, *map(sa.column, ("stream", "source", "origin")))
        imported = table.update().filter_by(stream=stream, **({"source": "import"} if name == "queries" else {}))
        op.execute(imported.values(origin=ledger.origin_of(fillers[0])))
        op.execute(files.update().filter_by(stream=stream, kind=name).values(traced=True))


def _link_parts(files: sa.TableClause, logs: list[sa.Row[Any]]) -> None:
    """The files of a UBI export were entered with no rows, and then the whole with the signature of the first."""
    parts = [entry for entry in logs if not entry.rows_read]
    signatures = {part.signature for part in parts}
    wholes = [entry for entry in logs if entry.rows_read and entry.signature in signatures]
    for part in parts:
        waits = [(whole.imported_at - part.imported_at, whole.digest) for whole in wholes]
        if soon := [(wait, digest) for wait, digest in waits if timedelta(0) <= wait <= timedelta(seconds=2)]:
            entry = files.update().filter_by(stream=part.stream, kind=part.kind, digest=part.digest)
            op.execute(entry.values(part_of=min(soon)[1]))
