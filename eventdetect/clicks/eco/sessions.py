"""Query sessions (section 4): what else is known of some searches, read from the log's files."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from eventdetect.arrays import Array, encode, ranges
from eventdetect.clicks.eco.parquet import log_view
from eventdetect.clicks.eco.window import Window
from eventdetect.personal import holds_email

ACTION = np.dtype(
    [
        ("search", np.int64),
        ("user", np.uint64),
        ("weight", np.int64),  # How many users it stands for: one, or a total's clicks.
        ("session", np.int64),
        ("time", "datetime64[s]"),
        ("page", np.int32),  # -1: no click.
        ("rank", np.float64),  # NaN: not known.
    ]
)

# A session is named by its number among all sessions. Repeated rows are one action.
_ACTIONS = """
WITH days AS (
    SELECT user, query, time, page, min(rank) AS rank, max(clicks) AS clicks FROM log
    SEMI JOIN wanted ON log.user = wanted.user AND log.time::DATE = wanted.day
    GROUP BY ALL
), cuts AS (
    SELECT *, coalesce(epoch(time - lag(time) OVER (PARTITION BY user ORDER BY time)) > $pause, true) AS cut FROM days
), sessions AS (
    SELECT *, (sum(cut::INTEGER) OVER (ORDER BY user, time))::BIGINT AS session FROM cuts
)
SELECT wanted.id AS search, wanted.user, greatest(clicks, 1) AS weight, session, time, page, rank::DOUBLE AS rank
FROM sessions
JOIN wanted ON sessions.user = wanted.user AND sessions.time::DATE = wanted.day AND sessions.query = wanted.query
ORDER BY search
"""
_VISITS = """
SELECT sum(clicks)::BIGINT AS visits, (quantile_disc(day, 0.75) - quantile_disc(day, 0.25))::BIGINT AS spread
FROM (SELECT DISTINCT number, user, time::DATE AS day, clicks FROM log JOIN pages USING (page))
GROUP BY number ORDER BY number
"""


@dataclass(frozen=True)
class Sessions:
    actions: Array  # Of `ACTION`, in order of search.
    pages: list[str]
    visits: Array  # To each page, by way of any query. A user counts once a day.
    spread: Array  # The days over which the middle half of each page's visits came.

    def of(self, searches: Array) -> tuple[Array, Array]:
        """The actions of some searches, and for each action the place of its search among them."""
        starts, stops = (np.searchsorted(self._searches, searches["id"], side) for side in ("left", "right"))
        return self.actions[ranges(starts, stops - starts)], np.repeat(np.arange(len(searches)), stops - starts)

    @cached_property
    def _searches(self) -> Array:
        return np.ascontiguousarray(self.actions["search"])


def read_sessions(window: Window, searches: Array, session_minutes: float) -> Sessions:
    """One user's actions are one session until two of them are more than `session_minutes` apart."""
    wanted = {
        "id": np.ascontiguousarray(searches["id"]),
        "user": np.ascontiguousarray(searches["user"]),
        "day": np.datetime64(window.first_day) + searches["day"].astype(np.int64),
        "query": window.texts(searches["query"]),
    }
    with log_view([file for month in window.months for file in month.files]) as connection:
        connection.register("wanted", pa.table(wanted))
        rows = connection.sql(_ACTIONS, params={"pause": session_minutes * 60}).to_arrow_table()
        actions = np.empty(len(rows), ACTION)
        for name in ("search", "user", "weight", "session", "time", "rank"):
            actions[name] = rows[name].to_numpy()
        actions["page"] = -1
        actions["page"][rows["page"].is_valid().to_numpy()], pages = encode(rows["page"].drop_null())
        connection.register("pages", pa.table({"page": pages, "number": np.arange(len(pages))}))
        visits = connection.sql(_VISITS).to_arrow_table()
    actions["page"][np.isin(actions["page"], np.flatnonzero(holds_email(pages)))] = -1
    return Sessions(actions, pages.to_pylist(), visits["visits"].to_numpy(), visits["spread"].to_numpy())
