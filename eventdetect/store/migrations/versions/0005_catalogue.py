"""Titles of clicked pages."""

import sqlalchemy as sa
from alembic import op

from eventdetect.store.tables.columns import key, optional, required

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "catalogue",
        key("stream"),
        key("page"),
        key("origin", sa.BigInteger),
        required("edition", sa.Integer),
        required("title"),
        optional("url"),
    )
