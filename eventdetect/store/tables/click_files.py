"""The ledger of imported files, and the users whom no import may bring back."""

import sqlalchemy as sa

from eventdetect.store.tables.columns import Moment, key, metadata, optional, required

imported_files = sa.Table(
    "imported_files",
    metadata,
    key("stream"),
    key("kind"),  # What followed `eventdetect import`.
    key("digest"),  # Of the file's bytes.
    required("options"),  # How it was read.
    required("name"),
    required("signature"),  # Its size and time of change, by which the inbox knows it without reading it.
    required("imported_at", Moment),
    required("rows_read", sa.BigInteger),
    required("rows_set_aside", sa.BigInteger),
    sa.Column("state", sa.Text, nullable=False, server_default="whole"),  # See `ledger.State`.
    sa.Column("traced", sa.Boolean, nullable=False, server_default=sa.true()),  # Its rows have it as their origin.
    optional("part_of"),  # For one file of a UBI export, the digest under which the whole is entered.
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
    # Retention has deleted the file. Its month keeps the events that it had.
    sa.Column("retired", sa.Boolean, nullable=False, server_default=sa.false()),
)

EVERY_STREAM = "*"
erased_users = sa.Table(
    "erased_users",
    metadata,
    key("stream"),  # Or EVERY_STREAM.
    key("user_hash"),  # The keyed hash, in decimal: it is unsigned, and too large for a BIGINT.
    info={"outlives_stream": True},
)
