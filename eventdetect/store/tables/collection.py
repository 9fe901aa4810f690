"""The record of asking sources."""

import sqlalchemy as sa

from eventdetect.store.tables.columns import Moment, key, metadata, optional, required

polls = sa.Table(
    "polls",
    metadata,
    key("stream"),
    key("slot", Moment),
    key("source"),
    key("query"),  # Empty, but for searches.
    key("polled_at", Moment),
    required("status"),
    optional("items", sa.Integer),
    optional("message"),
)
