"""The names of the pages or products that a click log knows only by id."""

import sqlalchemy as sa

from eventdetect.store.tables.columns import key, metadata, optional, required

# Each file keeps its own rows, so that forgetting it brings the earlier names back.
catalogue = sa.Table(
    "catalogue",
    metadata,
    key("stream"),
    key("page"),
    key("origin", sa.BigInteger),  # The imported file.
    required("edition", sa.Integer),  # Counts the stream's imports. Of a page's rows, the highest holds.
    required("title"),
    optional("url"),
)
