"""What the online detector found."""

import sqlalchemy as sa

from eventdetect.store.tables.columns import Moment, key, metadata, optional, required

streams = sa.Table(
    "streams",
    metadata,
    key("stream"),
    required("first_slot", Moment),
    required("last_slot", Moment),  # The cursor.
    required("settings", sa.JSON),  # Those that shaped this history.
    required("revision", sa.BigInteger),  # Goes up with every write.
    optional("sealed_slot", Moment),  # Documents have expired, so history up to here is never rebuilt.
)

# One row for each sighting of a query in a slot.
profiles = sa.Table(
    "profiles",
    metadata,
    key("stream"),
    key("slot", Moment),
    key("query_key"),
    required("query"),
    optional("rank", sa.Integer),
    required("matches", sa.Integer),  # Documents in the profile.
    optional("own_matches", sa.Integer),  # Those from the stream's own_domains, if it has any.
    optional("outlets"),  # The outlet of each, a line apiece, so that other own_domains need no rebuild.
    required("usual_matches", sa.Double),  # How many the query's words usually match in as long a time.
    optional("burst", sa.Double),  # How many times more than usual is written, once a query has trended for long.
    required("core", sa.Integer),  # Those that tell one story, copies counted once.
    required("cohesiveness", sa.Double),
    required("span_hours", sa.Double),
    optional("confidence", sa.Double),  # The chance that it is event-related. The paper's presets have none.
    required("verdict"),  # dropped, new, joined or repeat
    optional("reason"),  # Why dropped: too few documents, cohesiveness, no burst, time span or confidence.
    optional("event_id"),  # The event that holds it now.
    optional("assigned_id"),  # The event that it went to, before any merge.
    optional("nearest_id"),
    optional("similarity", sa.Double),
    optional("novelty", sa.Double),
    optional("runner_up_id"),
    optional("runner_up_similarity", sa.Double),
    optional("volume", sa.BigInteger),  # Searches, if the source gives them.
    optional("attention", sa.Double),  # Its rank and its headlines in one number, for sources that give no volume.
    optional("label_fit", sa.Double),  # How well its query named its event at the time. A day's best is its label.
    optional("headline_id", sa.BigInteger),  # Its best document,
    optional("headline_fit", sa.Double),  # and how well that told its event at the time.
    optional("grounds"),  # The evidence that weighed most with each judge, as JSON.
    sa.Index(None, "event_id", "slot", "stream"),  # With the stream, SQLite prefers it to the primary key.
    sa.Index(None, "query_key", "stream", "slot"),
)

events = sa.Table(
    "events",
    metadata,
    key("id"),
    required("stream"),
    required("label"),  # Its best query.
    required("headline"),
    required("headline_url"),
    required("status"),  # active or archived
    required("first_slot", Moment),
    required("peak_slot", Moment),
    required("last_slot", Moment),
    required("days", sa.Double),  # From the start of the first slot to the end of the last.
    required("sightings", sa.Integer),
    required("queries", sa.Integer),
    required("documents", sa.Integer),
    required("burst_rate", sa.Double),
    required("strength", sa.Double),  # From 0 to 1.
    optional("searches", sa.BigInteger),  # The highest volume of each run of its queries, added up.
    optional("section"),
    optional("given_label"),  # The label, if an editor gave it. It then names each of the event's days too.
    sa.Index(None, "stream", "first_slot"),
    sa.Index(None, "stream", "last_slot"),
    sa.Index(None, "stream", "status"),
)

event_queries = sa.Table(
    "event_queries",
    metadata,
    key("event_id"),
    key("rank", sa.Integer),
    required("query"),
    required("query_key"),
    required("sightings", sa.Integer),
    required("first_slot", Moment),
    required("last_slot", Moment),
    sa.Index(None, "query_key"),
)

event_documents = sa.Table(
    "event_documents",
    metadata,
    key("event_id"),
    key("document_id", sa.BigInteger),
    required("relevance", sa.Double),  # From 0 to 1: how well it stands for the event.
    required("is_copy", sa.Boolean),  # An earlier document of the event has the same headline.
    sa.Index(None, "document_id"),
)

event_keywords = sa.Table(
    "event_keywords",
    metadata,
    key("event_id"),
    key("rank", sa.Integer),
    required("keyword"),
    required("weight", sa.Double),
)

# The detector's memory at the cursor and at the end of each batch, from which it resumes or rebuilds.
checkpoints = sa.Table("checkpoints", metadata, key("stream"), key("slot", Moment), required("state", sa.LargeBinary))
