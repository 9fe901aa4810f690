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
    # SQLite scans a stream quickly, as its rows lie together. Postgres mixes the streams' rows, and needs an index.
    sa.Index("event_terms_by_term", sa.text("string_to_array(mentions, ' '::text)"), postgresql_using="gin").ddl_if(
        dialect="postgresql"
    ),
    sqlite_with_rowid=False,
)
