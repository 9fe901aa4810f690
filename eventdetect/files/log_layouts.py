"""The columns of a search log, whose rows may belong to users or to sessions, or be totals."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

from eventdetect.errors import EventDetectError
from eventdetect.files import limits
from eventdetect.files.layouts import QUERY, RANK, TIME_NAMES, Column, Layout, is_numbered, named, optional

Counts = Literal["users", "sessions", "totals"]

USER_NAMES = (
    "user user_id anon_id uid visitor_id client_id user_pseudo_id customer_id anonymous_id distinct_id device_id"
)
SESSION_NAMES = "session session_id ga_session_id visit_id id_visit"
COUNT_NAMES = "impressions count searches search_count total_searches total_unique_searches event_count nb_visits"
CLICKED_NAMES = "click_url clicked_url result_url"

_QUERY = replace(QUERY, also=f"{QUERY.also} top_queries", blanks=True)
_TIME = Column("time", "time", f"query_time search_time click_time {TIME_NAMES}")
PAGE = Column("page", "id", f"{CLICKED_NAMES} page url page_url sku product_id item_id doc_id", blanks=True)


def _counts_no_people(header: Sequence[str], chosen: Mapping[str, str]) -> str | None:
    if chosen.keys() & {"user", "session"} or named(header, USER_NAMES):
        return None
    if session := named(header, SESSION_NAMES):
        return f"no column names the user. {advice('session', session)}"
    if count := named(header, COUNT_NAMES):
        return f"no column names the user. {advice('count', count)}"
    return None


def advice(ours: Literal["session", "count"], theirs: str) -> str:
    unit = "Sessions" if ours == "session" else "Totals"
    return (
        f"{unit} do not count people, so a search that one person repeated may be shown. "
        f"To accept that, add --column {shlex.quote(f'{ours}={theirs}')}"
    )


USERS = Layout(
    [
        Column("user", "id", USER_NAMES, blanks=True),
        # Analytics tools give a user id only to those who signed in, and a second id to everyone.
        optional("visitor", USER_NAMES, kind="id"),
        _QUERY,
        _TIME,
        PAGE,
        RANK,
    ],
    private=True,
    ragged=True,
    objection=_counts_no_people,
)
TOTALS = Layout(
    [
        _QUERY,
        replace(_TIME, blanks=True),  # The row that sums the others up has no day.
        Column("count", "number", most=limits.COUNT),
        optional("clicks", "click_count url_clicks", limits.COUNT, "number"),
        replace(PAGE, also=f"{PAGE.also} landing_page", required=False),
        optional("results", "nb_hits", limits.VOLUME, "number"),
    ],
    private=True,
    ragged=True,
)


def what_it_counts(chosen: Mapping[str, str]) -> Counts:
    """Sessions and totals are taken only when the user names their column."""
    given = [name for name in ("user", "session", "count") if chosen.get(name)]
    if len(given) > 1:
        raise EventDetectError(f"--column takes {given[0]} or {given[1]}, not both")
    return "totals" if "count" in given else "sessions" if "session" in given else "users"


def as_chosen(layout: Layout, chosen: Mapping[str, str]) -> Layout:
    """A layout of users, changed as --column asks."""
    counts = what_it_counts(chosen)
    if counts == "totals":
        return TOTALS
    if "clicks" in chosen:
        raise EventDetectError("--column clicks= is for totals: also give --column count=NAME")
    columns = {column.name: column for column in layout.columns}
    if counts == "sessions":
        columns["user"] = replace(columns["user"], name="session")
    if chosen.keys() & {"user", "session"} and "visitor" not in chosen:
        columns.pop("visitor", None)
    if is_numbered(chosen):  # With no header, a page that is not named is not there.
        columns["page"] = replace(columns["page"], required=False)
    return replace(layout, columns=list(columns.values()))
