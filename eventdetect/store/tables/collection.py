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
    optional("status"),  # Of its last request, as in `polls` and `searches`.
    optional("message"),  # What was wrong with that.
    optional("validators", sa.JSON),  # Headers that let a feed say that nothing has changed.
    optional("memory", sa.JSON),  # What a live source keeps from poll to poll.
    optional("digest"),  # Of what a live source listed last,
    optional("changed_at", Moment),  # and since when it has listed that.
    optional("pruned_until", Moment),  # The last slot whose polls have been deleted.
)

# Each time that a source was asked for its queries or its documents.
polls = sa.Table(
    "polls",
    metadata,
    key("stream"),
    key("slot", Moment),
    key("source"),
    key("polled_at", Moment),
    # ok, failed, partial (read only in part), frozen (the same for too long) or waiting (it lacks the slot as yet)
    required("status"),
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
    required("status"),  # ok, failed, partial, rejected (the source will never take it) or skipped (it was not sent)
    optional("items", sa.Integer),
    required("capped", sa.Boolean),  # There were more matches, so `items` is no measure of volume.
    optional("message"),
    optional("body"),  # A reply that had to be repaired or could not be read.
    optional("doubts", sa.Integer),  # How many answers in a row were empty or otherwise not to be trusted.
)

# When each host may next be asked, by any process. All in seconds, and times since 1970.
rate_limits = sa.Table(
    "rate_limits",
    metadata,
    key("host"),
    required("free_at", sa.Double),
    required("seen_at", sa.Double),  # The clock of the last process that looked.
    required("spacing", sa.Double),  # Between turns, at a host that has been refusing.
    required("next_pause", sa.Double),  # Should it refuse again.
)
