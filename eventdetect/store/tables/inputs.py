"""What sources and files gave, and which slots are to be detected. News events can always be rebuilt from these."""

import sqlalchemy as sa

from eventdetect.store.tables.columns import Moment, key, metadata, optional, required

IMPORTED = "import"  # The source of queries that came from files.

# A row's `origin` is the id of the import that brought it, or one of these.
COLLECTED = 0  # By a source. Also rows that were imported before origins were recorded.
FOUND = -1  # By a source, for a query.
SHARED = -2  # By several origins, whose own versions are in the table's `shared_` twin.


def _origin() -> sa.Column[int]:
    return sa.Column("origin", sa.BigInteger, nullable=False, server_default=str(COLLECTED))


def _twin(table: sa.Table, *identity: str) -> sa.Table:
    """Each origin's own version of the rows that several brought."""
    keys = (*identity, "origin")
    columns = (sa.Column(c.name, c.type, nullable=c.nullable) for c in table.columns)
    return sa.Table(f"shared_{table.name}", metadata, *columns, sa.PrimaryKeyConstraint(*keys))


# Every slot that a run or a backfill has asked for. They are contiguous within a stream.
slots = sa.Table(
    "slots",
    metadata,
    key("stream"),
    key("slot", Moment),
    required("day", sa.Date),  # In the stream's time zone.
    required("status"),  # collecting, complete, partial or missing
    optional("reason"),
    optional("deadline", Moment),  # While collecting: when the cursor stops waiting.
    sa.Index(None, "stream", "day"),
)

# A slot pools its polls: one row for each query that a source listed.
queries = sa.Table(
    "queries",
    metadata,
    key("stream"),
    key("slot", Moment),
    key("source"),
    key("query"),
    required("observed_at", Moment),  # The earliest.
    optional("rank", sa.Integer),  # The best.
    optional("volume", sa.BigInteger),  # The largest.
    _origin(),
)

documents = sa.Table(
    "documents",
    metadata,
    required("id", sa.BigInteger),
    required("stream"),
    required("slot", Moment),  # The first that may see it.
    required("precedence", sa.BigInteger),  # Of two versions in one slot, the lower is kept.
    required("published_at", Moment),
    required("dated", sa.Boolean),  # False when published_at is only when it was first seen.
    required("url"),
    required("outlet"),
    required("title"),
    required("snippet"),
    # The source damaged its title, so it is evidence and no headline.
    sa.Column("mangled", sa.Boolean, nullable=False, server_default=sa.false()),
    _origin(),
    # No primary key: SQLite then keeps rows in order of arrival, and reading a range of slots is sequential.
    sa.Index(None, "id", unique=True),
    sa.Index(None, "stream", "slot"),
)

# What a source returned for a query. An engine may match text that it does not return.
hits = sa.Table(
    "hits",
    metadata,
    key("stream"),
    key("slot", Moment),
    key("query"),
    key("source"),
    key("document_id", sa.BigInteger),
    _origin(),
)

shared_queries = _twin(queries, "stream", "slot", "source", "query")
shared_documents = _twin(documents, "id")
shared_hits = _twin(hits, "stream", "slot", "query", "source", "document_id")

# Each write of input leaves the earliest slot it touched here. If the cursor is past it, the stream is stale.
changes = sa.Table(
    "changes",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    required("stream"),
    required("slot", Moment),
)
