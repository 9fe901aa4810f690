"""What happened in this database, which no rebuild can reproduce."""

import sqlalchemy as sa

from eventdetect.store.tables.columns import Moment, key, metadata, optional, required

# Ids that a merge or a rebuild superseded, for news and click events alike.
# `event_id` is itself an alias only while an editor's merge stands.
aliases = sa.Table("aliases", metadata, key("id"), required("event_id"), sa.Index(None, "event_id"))

announcements = sa.Table(
    "announcements",
    metadata,
    key("event_id"),
    key("channel"),
    required("announced_at", Moment),
    sa.Index(None, "channel", "announced_at"),
)

# The change feed: the latest change of each id that ever named an event. It holds no text.
event_versions = sa.Table(
    "event_versions",
    metadata,
    key("event_id"),
    required("stream"),
    required("kind"),  # news or clicks
    required("change"),  # added, changed, merged or removed
    optional("successor_id"),
    required("sequence", sa.BigInteger),  # Of this change. Changes are numbered in the order in which they commit.
    required("first_sequence", sa.BigInteger),
    sa.Index(None, "stream", "kind", "sequence"),
    info={"outlives_stream": True},  # Consumers must hear that a forgotten stream's events went.
)

# What editors asked for, in order.
corrections = sa.Table(
    "corrections",
    metadata,
    key("sequence", sa.BigInteger),
    required("stream"),
    required("kind"),
    required("action"),  # rename, merge or hide
    required("event_id"),
    optional("value"),  # The new label, or the id of the event that takes this one in.
    required("made_at", Moment),
)

# For each corrected event, the rows that the detector wrote for it and for those merged into it.
uncorrected = sa.Table(
    "uncorrected",
    metadata,
    key("event_id"),
    required("stream"),
    required("kind"),
    optional("last_slot", Moment),  # Of a news event.
    required("outcome", sa.JSON),  # What its corrections add up to.
    required("originals", sa.JSON),  # The rows, by table.
)

# Facts about the database itself, such as which views and which hash key it was set up with.
facts = sa.Table("facts", metadata, key("name"), required("value"))
