"""Exports of OpenSearch's User Behavior Insights: searches and events in one file or several, joined by query id."""

import re
from dataclasses import replace
from pathlib import Path

from eventdetect.files import limits, opening
from eventdetect.files.layouts import Layout, optional, spelling
from eventdetect.files.log_layouts import PAGE
from eventdetect.settings.files import ReadOptions

# Before UBI 1.2 a search has no time, and takes that of its first event.
_JOIN = """
WITH searches AS (FROM records WHERE action_name IS NULL AND coalesce(query, query_id, time::TEXT) IS NOT NULL),
    events AS (FROM records WHERE action_name IS NOT NULL),
    clicks AS (
        FROM events WHERE lower(action_name) IN ('click', 'click_through', 'item_click', 'product_click')
            AND page IS NOT NULL
    ),
    named AS (SELECT query_id, min(query) AS query, min("user") AS "user" FROM searches GROUP BY query_id),
    first AS (SELECT query_id, min(time) AS time, min("user") AS "user" FROM events GROUP BY query_id)
SELECT coalesce(clicks."user", named."user") AS "user", coalesce(clicks.query, named.query) AS query, time, page, rank
FROM clicks LEFT JOIN named USING (query_id)
UNION ALL
SELECT coalesce(searches."user", first."user"), query, coalesce(searches.time, first.time), NULL, NULL
FROM searches ANTI JOIN clicks USING (query_id) LEFT JOIN first USING (query_id)
"""
# Every column may be blank, because the bulk format puts a line that names the index before each record.
LAYOUT = Layout(
    [
        optional("user", "client_id", kind="id"),
        optional("query", "user_query query", limits.QUERY_CHARACTERS),
        optional("time", "timestamp", kind="time"),
        optional("page", "event_attributes.object.object_id", kind="id"),
        replace(optional("rank", "event_attributes.position.ordinal", limits.RANK, "number"), part="index"),
        optional("query_id"),
        optional("action_name"),
    ],
    private=True,
    join=_JOIN,
)


def is_export(path: Path, options: ReadOptions) -> bool:
    keys = set(re.findall(r'"([^"\\]+)"\s*:', opening.first_text(path, options.encoding)))
    if "action_name" in keys and ("event_attributes" in keys or {"client_id", "query_id"} <= keys):
        return True
    has_pages = set(map(spelling, keys)) & set(map(spelling, PAGE.names(options.columns)))
    return {"query_id", "user_query"} <= keys and ("query_attributes" in keys or not has_pages)
