"""The first tables. `store/tables/` says what their columns mean."""

import sqlalchemy as sa
from alembic import op

from eventdetect.store.tables.columns import Moment, key, optional, required

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table("aliases", key("id"), required("event_id"), sa.Index("aliases_by_event_id", "event_id"))
    op.create_table("announcements", key("event_id"), key("channel"), required("announced_at", Moment))
    op.create_table(
        "changes",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        required("stream"),
        required("slot", Moment),
    )
    op.create_table("checkpoints", key("stream"), key("slot", Moment), required("state", sa.LargeBinary))
    op.create_table(
        "click_event_days",
        key("event_id"),
        key("day", sa.Date),
        required("users", sa.Integer),
        required("expected_users", sa.Double),
    )
    op.create_table(
        "click_event_edges",
        key("event_id"),
        key("query"),
        key("other_query"),
        key("kind"),
        required("weight", sa.Double),
    )
    op.create_table(
        "click_event_pages",
        key("event_id"),
        key("rank", sa.Integer),
        required("page"),
        required("users", sa.Integer),
        optional("result_rank", sa.Double),
    )
    op.create_table(
        "click_event_queries",
        key("event_id"),
        key("rank", sa.Integer),
        required("query"),
        required("is_phrase", sa.Boolean),
        required("users", sa.Integer),
        required("dominating", sa.Boolean),
        required("closeness", sa.Double),
    )
    op.create_table(
        "click_event_strengths",
        key("event_id"),
        key("rank", sa.Integer),
        key("starts"),
        required("query"),
        required("page"),
        required("strength", sa.Double),
    )
    op.create_table(
        "click_events",
        key("id"),
        required("stream"),
        required("label"),
        required("first_day", sa.Date),
        required("peak_day", sa.Date),
        required("last_day", sa.Date),
        required("month", sa.Date),
        required("days", sa.Integer),
        required("length"),
        required("period"),
        required("provisional", sa.Boolean),
        required("users", sa.Integer),
        required("expected_users", sa.Double),
        required("strength", sa.Double),
        required("reason"),
        sa.Index("click_events_by_stream_first_day", "stream", "first_day"),
        sa.Index("click_events_by_stream_last_day", "stream", "last_day"),
    )
    op.create_table(
        "click_files",
        key("stream"),
        key("digest"),
        key("month", sa.Date),
        required("path"),
        required("clicks", sa.BigInteger),
    )
    op.create_table(
        "click_months",
        key("stream"),
        key("month", sa.Date),
        required("inputs"),
        required("settings", sa.JSON),
        required("findings", sa.LargeBinary),
    )
    op.create_table(
        "click_unmet_searches",
        key("stream"),
        key("month", sa.Date),
        key("query"),
        required("first_day", sa.Date),
        required("last_day", sa.Date),
        required("users", sa.Integer),
        required("expected_users", sa.Double),
        required("clicking_users", sa.Integer),
    )
    op.create_table(
        "documents",
        required("id", sa.BigInteger),
        required("stream"),
        required("slot", Moment),
        required("precedence", sa.BigInteger),
        required("published_at", Moment),
        required("dated", sa.Boolean),
        required("url"),
        required("outlet"),
        required("title"),
        required("snippet"),
        sa.Index("documents_by_id", "id", unique=True),
        sa.Index("documents_by_stream_slot", "stream", "slot"),
    )
    op.create_table(
        "event_documents",
        key("event_id"),
        key("document_id", sa.BigInteger),
        required("relevance", sa.Double),
        required("is_copy", sa.Boolean),
        sa.Index("event_documents_by_document_id", "document_id"),
    )
    op.create_table(
        "event_keywords", key("event_id"), key("rank", sa.Integer), required("keyword"), required("weight", sa.Double)
    )
    op.create_table(
        "event_queries",
        key("event_id"),
        key("rank", sa.Integer),
        required("query"),
        required("query_key"),
        required("sightings", sa.Integer),
        required("first_slot", Moment),
        required("last_slot", Moment),
        sa.Index("event_queries_by_query_key", "query_key"),
    )
    op.create_table(
        "events",
        key("id"),
        required("stream"),
        required("label"),
        required("headline"),
        required("headline_url"),
        required("status"),
        required("first_slot", Moment),
        required("peak_slot", Moment),
        required("last_slot", Moment),
        required("days", sa.Double),
        required("sightings", sa.Integer),
        required("queries", sa.Integer),
        required("documents", sa.Integer),
        required("burst_rate", sa.Double),
        required("strength", sa.Double),
        sa.Index("events_by_stream_first_slot", "stream", "first_slot"),
        sa.Index("events_by_stream_last_slot", "stream", "last_slot"),
    )
    op.create_table("facts", key("name"), required("value"))
    op.create_table(
        "hits", key("stream"), key("slot", Moment), key("query"), key("source"), key("document_id", sa.BigInteger)
    )
    op.create_table(
        "imported_files",
        key("stream"),
        key("kind"),
        key("digest"),
        required("options"),
        required("name"),
        required("signature"),
        required("imported_at", Moment),
        required("rows_read", sa.BigInteger),
        required("rows_set_aside", sa.BigInteger),
    )
    op.create_table(
        "polls",
        key("stream"),
        key("slot", Moment),
        key("source"),
        key("polled_at", Moment),
        required("status"),
        optional("items", sa.Integer),
        optional("message"),
    )
    op.create_table(
        "profiles",
        key("stream"),
        key("slot", Moment),
        key("query_key"),
        required("query"),
        optional("rank", sa.Integer),
        required("matches", sa.Integer),
        optional("own_matches", sa.Integer),
        required("usual_matches", sa.Double),
        optional("burst", sa.Double),
        required("core", sa.Integer),
        required("cohesiveness", sa.Double),
        required("span_hours", sa.Double),
        optional("confidence", sa.Double),
        required("verdict"),
        optional("reason"),
        optional("event_id"),
        optional("assigned_id"),
        optional("nearest_id"),
        optional("similarity", sa.Double),
        optional("novelty", sa.Double),
        optional("runner_up_id"),
        optional("runner_up_similarity", sa.Double),
        sa.Index("profiles_by_event_id_slot_stream", "event_id", "slot", "stream"),
        sa.Index("profiles_by_query_key_stream_slot", "query_key", "stream", "slot"),
    )
    op.create_table(
        "queries",
        key("stream"),
        key("slot", Moment),
        key("source"),
        key("query"),
        required("observed_at", Moment),
        optional("rank", sa.Integer),
        optional("volume", sa.BigInteger),
    )
    op.create_table("rate_limits", key("host"), required("free_at", sa.Double))
    op.create_table(
        "searches",
        key("stream"),
        key("slot", Moment),
        key("source"),
        key("query"),
        required("searched_at", Moment),
        required("status"),
        optional("items", sa.Integer),
        required("capped", sa.Boolean),
        optional("message"),
        optional("body"),
    )
    op.create_table(
        "slots",
        key("stream"),
        key("slot", Moment),
        required("day", sa.Date),
        required("status"),
        optional("reason"),
        optional("deadline", Moment),
        sa.Index("slots_by_stream_day", "stream", "day"),
    )
    op.create_table(
        "sources",
        key("stream"),
        key("source"),
        required("gives"),
        required("first_asked_at", Moment),
        required("last_asked_at", Moment),
        optional("last_answered_at", Moment),
        required("failures", sa.Integer),
        optional("message"),
        optional("validators", sa.JSON),
    )
    op.create_table(
        "streams",
        key("stream"),
        required("first_slot", Moment),
        required("last_slot", Moment),
        required("settings", sa.JSON),
        required("revision", sa.BigInteger),
    )
