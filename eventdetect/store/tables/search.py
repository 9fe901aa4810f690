"""What searches and beats look through."""

import sqlalchemy as sa

from eventdetect.store.tables.columns import key, metadata, required

# An event's texts as the analyser's terms, in order, with a bar between texts: " dam burst | valley evacu ".
event_terms = sa.Table(
    "event_terms",
    metadata,
    key("stream"),
    key("kind"),  # news or clicks
    key("event_id"),
    required("language"),  # A search must be analysed as these were.
    required("subject"),  # What it is called: its label, its queries and its main headline.
    required("mentions"),  # Those, and all its other headlines and keywords, or its pages and their titles.
    sa.Index(None, "event_id"),
    sqlite_with_rowid=False,  # Each stream's rows then lie together.
)
