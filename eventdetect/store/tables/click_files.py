"""The ledger of imported files."""

import sqlalchemy as sa

from eventdetect.store.tables.columns import Moment, key, metadata, required

imported_files = sa.Table(
    "imported_files",
    metadata,
    key("stream"),
    key("kind"),  # queries, documents or clicks
    key("digest"),  # Of the file's bytes.
    required("options"),  # How it was read.
    required("name"),
    required("signature"),  # Its size and time of change, by which the inbox knows it without reading it.
    required("imported_at", Moment),
    required("rows_read", sa.BigInteger),
    required("rows_set_aside", sa.BigInteger),
)

# The cleaned clicks of one imported file in one UTC month.
click_files = sa.Table(
    "click_files",
    metadata,
    key("stream"),
    key("digest"),
    key("month", sa.Date),
    required("path"),  # Relative to the home folder.
    required("clicks", sa.BigInteger),
)
