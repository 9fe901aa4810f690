"""The record of asking sources."""

import sqlalchemy as sa

from eventdetect.store.tables.columns import Moment, key, metadata, optional, required

# How each source that has ever been asked is doing now.
sources = sa.Table(
    "sources",
    metadata,
    key("stream"),
    key("source"),
    required("gives"),  # queries, documents or searches
    required("first_asked_at", Moment),
    required("last_asked_at", Moment),
    optional("last_answered_at", Moment),
    required("failures", sa.Integer),  # In a row, up to now. A healthy source has none.
    optional("message"),  # Why it did not answer last time.
    optional("validators", sa.JSON),  # Headers that let a feed say that nothing has changed.
)

# Each time that a source was asked for its queries or its documents.
polls = sa.Table(
    "polls",
    metadata,
    key("stream"),
    key("slot", Moment),
    key("source"),
    key("polled_at", Moment),
    required("status"),  # ok, failed, or waiting when the source does not have the slot yet
    optional("items", sa.Integer),
    optional("message"),
)

# What became of each query at each search source. A later try replaces an earlier one.
searches = sa.Table(
    "searches",
    metadata,
    key("stream"),
    key("slot", Moment),
    key("source"),
    key("query"),
    required("searched_at", Moment),
    required("status"),  # ok, failed, rejected (the source will never take it) or skipped (it was not sent)
    optional("items", sa.Integer),
    required("capped", sa.Boolean),  # There were more matches, so `items` is no measure of volume.
    optional("message"),
    optional("body"),  # A reply that had to be repaired or could not be read.
)

# When each host may next be asked, by any process.
rate_limits = sa.Table("rate_limits", metadata, key("host"), required("free_at", sa.Double))  # Seconds since 1970.
