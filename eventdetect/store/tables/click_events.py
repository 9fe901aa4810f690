"""What ECO found. Days are UTC days. Every text here was typed or clicked by at least three users."""

import sqlalchemy as sa

from eventdetect.store.tables.columns import key, metadata, optional, required

# One row for each month that ECO has read.
click_months = sa.Table(
    "click_months",
    metadata,
    key("stream"),
    key("month", sa.Date),  # Its first day.
    required("inputs"),  # A hash of the files in its window. Another hash means that the month is stale.
    required("settings", sa.JSON),  # Those that shaped its events.
    required("findings", sa.LargeBinary),  # Its events, before they are joined to those of other months.
    optional("summary", sa.JSON),  # Its size, and what pruning removed.
)

click_events = sa.Table(
    "click_events",
    metadata,
    key("id"),
    required("stream"),
    required("label"),
    required("first_day", sa.Date),
    required("peak_day", sa.Date),
    required("last_day", sa.Date),
    required("month", sa.Date),  # The first day of the peak's month.
    required("days", sa.Integer),
    required("length"),  # day, week or month
    required("period"),  # before, in or after: fading as the log starts, inside it, or growing as it ends.
    required("provisional", sa.Boolean),  # It touches the end of what has been read, so it may go on.
    required("users", sa.Integer),
    required("expected_users", sa.Double),  # The sum of its days' expected users.
    required("strength", sa.Double),  # From 0 to 1.
    required("reason"),  # How big it was and when it peaked, in plain words.
    optional("times_usual", sa.Double),  # Its daily users over the expected, unless under one was expected.
    optional("evidence", sa.Double),  # The burst test's.
    optional("evidence_needed", sa.Double),
    sa.Column("counted", sa.Text, nullable=False, server_default="users"),  # users, sessions or searches
    sa.Column("campaign", sa.Boolean, nullable=False, server_default=sa.false()),  # It behaves as a site's own link.
    sa.Index(None, "stream", "first_day"),
    sa.Index(None, "stream", "last_day"),
)

click_event_queries = sa.Table(
    "click_event_queries",
    metadata,
    key("event_id"),
    key("rank", sa.Integer),
    required("query"),
    required("is_phrase", sa.Boolean),  # It stands for the longer queries that hold it, which are too rare to show.
    required("users", sa.Integer),
    required("dominating", sa.Boolean),  # In the connected dominating set of the event's graph.
    required("closeness", sa.Double),  # From 0 to 1.
)

click_event_pages = sa.Table(
    "click_event_pages",
    metadata,
    key("event_id"),
    key("rank", sa.Integer),
    required("page"),
    required("users", sa.Integer),
    optional("result_rank", sa.Double),  # Its mean place among the search results, if the log has one.
)

# What brought the event's ranked queries together.
click_event_edges = sa.Table(
    "click_event_edges",
    metadata,
    key("event_id"),
    key("query"),
    key("other_query"),
    key("kind"),  # phrase, cover, similarity, session or name
    required("weight", sa.Double),  # From 0 to 1: shared pages, similarity, or the rule's confidence.
)

# The event's days and some on either side. Days that the log lacks have no row.
click_event_days = sa.Table(
    "click_event_days",
    metadata,
    key("event_id"),
    key("day", sa.Date),
    required("users", sa.Integer),
    required("expected_users", sa.Double),
)

# The strength vectors of the event's top query-page pairs: each pair's strengths add up to 1.
click_event_strengths = sa.Table(
    "click_event_strengths",
    metadata,
    key("event_id"),
    key("rank", sa.Integer),  # The pair's.
    key("starts"),  # The start of the hour ("2024-03-12 15:00"), or of the day, week or month ("2024-03-12").
    required("query"),
    required("page"),
    required("strength", sa.Double),
)

# Searches that rose in a month and seldom led to a click.
click_unmet_searches = sa.Table(
    "click_unmet_searches",
    metadata,
    key("stream"),
    key("month", sa.Date),
    key("query"),
    required("first_day", sa.Date),
    required("last_day", sa.Date),
    required("users", sa.Integer),
    required("expected_users", sa.Double),
    required("clicking_users", sa.Integer),
)

# Each month's commonest queries, and what became of them.
click_month_queries = sa.Table(
    "click_month_queries",
    metadata,
    key("stream"),
    key("month", sa.Date),
    key("query"),
    required("last_day", sa.Date),  # Of the month, in the log.
    required("users", sa.BigInteger),
    required("clicking_users", sa.BigInteger),
    required("left_out_users", sa.BigInteger),  # Robots and crawlers, which `users` does not count.
    required("peak_day", sa.Date),
    required("peak_users", sa.BigInteger),
    required("verdict"),  # See reading/click_searches.py.
    optional("evidence", sa.Double),  # Of its topic's burst.
    optional("label"),  # Of the event that holds it.
    required("tells_clicks", sa.Boolean),  # The month has searches both with a click and without.
)

# The top and rising queries of the log's last seven days. sql/rising_searches.sql explains the columns.
click_week_queries = sa.Table(
    "click_week_queries",
    metadata,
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
