"""The terms that searches and beats look through. `search_index.fill` adds those of the events already stored."""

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
