"""Editors' corrections and the change feed, in which every stored event begins as added."""

import sqlalchemy as sa
from alembic import op

from eventdetect.store.tables.columns import Moment, key, optional, required

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("streams", optional("sealed_slot", Moment))
    op.add_column("events", optional("given_label"))
    op.add_column("profiles", optional("outlets"))
    op.create_index("events_by_stream_status", "events", ["stream", "status"])
    op.create_index("announcements_by_channel_announced_at", "announcements", ["channel", "announced_at"])
    op.create_table(
        "corrections",
        key("sequence", sa.BigInteger),
        *map(required, ("stream", "kind", "action", "event_id")),
        optional("value"),
        required("made_at", Moment),
    )
    op.create_table(
        "uncorrected",
        key("event_id"),
        *map(required, ("stream", "kind")),
        optional("last_slot", Moment),
        required("outcome", sa.JSON),
        required("originals", sa.JSON),
    )
    op.create_table(
        "event_versions",
        key("event_id"),
        *map(required, ("stream", "kind", "change")),
        optional("successor_id"),
        required("sequence", sa.BigInteger),
        required("first_sequence", sa.BigInteger),
    )
    op.create_index("event_versions_by_stream_kind_sequence", "event_versions", ["stream", "kind", "sequence"])
    op.execute(
        """
        INSERT INTO event_versions (event_id, stream, kind, change, sequence, first_sequence)
        SELECT id, stream, kind, 'added', ROW_NUMBER() OVER (ORDER BY id), ROW_NUMBER() OVER (ORDER BY id)
        FROM (
            SELECT id, stream, 'news' AS kind FROM events UNION ALL SELECT id, stream, 'clicks' FROM click_events
        ) AS stored
        """
    )
    op.execute("INSERT INTO facts SELECT 'change cursor', CAST(COUNT(*) AS TEXT) FROM event_versions")
