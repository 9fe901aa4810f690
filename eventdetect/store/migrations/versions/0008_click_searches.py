"""What ECO keeps of single queries, and click events in plain words. The next `eco` fills them in."""

import sqlalchemy as sa
from alembic import op

from eventdetect.store.tables.columns import key, optional, required

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("click_months", optional("summary", sa.JSON))
    for name in ("times_usual", "evidence", "evidence_needed"):
        op.add_column("click_events", optional(name, sa.Double))
    op.add_column("click_events", sa.Column("counted", sa.Text, nullable=False, server_default="users"))
    op.add_column("click_events", sa.Column("campaign", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "click_month_queries",
        key("stream"),
        key("month", sa.Date),
        key("query"),
        required("last_day", sa.Date),
        required("users", sa.BigInteger),
        required("clicking_users", sa.BigInteger),
        required("left_out_users", sa.BigInteger),
        required("peak_day", sa.Date),
        required("peak_users", sa.BigInteger),
        required("verdict"),
        optional("evidence", sa.Double),
        optional("label"),
        required("tells_clicks", sa.Boolean),
    )
    op.create_table(
        "click_week_queries",
        key("stream"),
        key("query"),
        required("first_day", sa.Date),
        required("last_day", sa.Date),
        required("users", sa.BigInteger),
        optional("users_before", sa.BigInteger),
        optional("clicking_users", sa.BigInteger),
        optional("top_rank", sa.Integer),
        optional("rising_rank", sa.Integer),
    )
