"""Search volume, sections, and each sighting's own headline. The next detection rebuilds history and fills them."""

import sqlalchemy as sa
from alembic import op

from eventdetect.store.tables.columns import optional

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("events", optional("searches", sa.BigInteger))
    op.add_column("events", optional("section"))
    op.add_column("profiles", optional("volume", sa.BigInteger))
    op.add_column("profiles", optional("attention", sa.Double))
    op.add_column("profiles", optional("label_fit", sa.Double))
    op.add_column("profiles", optional("headline_id", sa.BigInteger))
    op.add_column("profiles", optional("headline_fit", sa.Double))
    op.add_column("profiles", optional("grounds", sa.Text))
