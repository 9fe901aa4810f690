"""The terms that searches look through, and enough on each stored sighting to rank and caption its day.

`search_index.fill` adds the terms of the events already stored.
"""

import sqlalchemy as sa
from alembic import op

from eventdetect.store.tables.columns import key, required

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "event_terms",
        key("stream"),
        key("kind"),
        key("event_id"),
        required("language"),
        required("subject"),
        required("mentions"),
        sa.Index("event_terms_by_event_id", "event_id"),
        sqlite_with_rowid=False,
    )
    if op.get_bind().dialect.name == "postgresql":
        op.execute("CREATE INDEX event_terms_by_term ON event_terms USING gin (string_to_array(mentions, ' '))")
    op.execute(
        """
        UPDATE profiles SET
            volume = (
                SELECT MAX(q.volume) FROM queries AS q
                WHERE q.stream = profiles.stream AND q.slot = profiles.slot AND q.query = profiles.query
            ),
            attention = 100.0 * core / ((span_hours + 12) * CASE WHEN rank > 0 THEN rank ELSE 10 END),
            (headline_id, headline_fit) = (
                SELECT d.id, held.relevance FROM event_documents AS held JOIN documents AS d ON d.id = held.document_id
                WHERE held.event_id = profiles.event_id AND d.slot <= profiles.slot
                ORDER BY held.relevance DESC, d.id LIMIT 1
            )
        WHERE attention IS NULL AND event_id IS NOT NULL
        """
    )
    op.execute("UPDATE profiles SET label_fit = attention WHERE label_fit IS NULL AND event_id IS NOT NULL")
