"""Query sessions (section 4): what else is known of some searches, from the log's own rows."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eventdetect.arrays import Array, changes, encode, find, ranges
from eventdetect.clicks.eco.log import Month
from eventdetect.clicks.eco.window import Window
from eventdetect.personal import holds_email

DAY_SECONDS = 24 * 3600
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


@dataclass(frozen=True)
class Sessions:
    actions: Array  # Of `ACTION`, in order of search.
    ids: Array  # Their searches, as an array of its own, which is quicker to look up.
    pages: list[str]
    visits: Array  # To each page, by way of any query. A user counts once a day.
    spread: Array  # The days over which the middle half of each page's visits came.

    def of(self, searches: Array) -> tuple[Array, Array]:
        """The actions of some searches, and for each action the place of its search among them."""
        starts = self.ids.searchsorted(searches["id"])
        lengths = self.ids.searchsorted(searches["id"], "right") - starts
        return self.actions.take(ranges(starts, lengths)), np.arange(len(searches)).repeat(lengths)


def read_sessions(window: Window, searches: Array, session_minutes: float) -> Sessions:
    """One user's actions are one session until two of them are more than `session_minutes` apart."""
    parts, names = zip(*(_days_of(*some) for some in window.by_month(np.sort(searches["id"]))), strict=True)
    actions = np.concatenate(parts)
    actions["page"], pages = encode(pa.chunked_array(names))

    order = np.lexsort((actions["time"], actions["user"]))
    is_cut = changes(actions["user"][order])
    is_cut[1:] |= np.diff(actions["time"][order]).astype(np.int64) > session_minutes * 60
    actions["session"][order] = is_cut.cumsum()
    actions = actions.compress(actions["search"] >= 0)
    # Repeated rows are one action, with the best of their ranks and the largest of their weights.
    order = np.lexsort((-actions["weight"], actions["rank"], actions["page"], actions["time"], actions["search"]))
    actions = actions.take(order[changes(*(actions[name][order] for name in ("search", "time", "page")))])
    actions["page"][np.isin(actions["page"], np.flatnonzero(holds_email(pages)))] = -1
    return Sessions(actions, actions["search"].copy(), pages.to_pylist(), *_visits(window, pages))


def _days_of(month: Month, first_id: int, chosen: Array) -> tuple[Array, pa.Array]:
    """All that the users of some searches did on the same days, and the pages that those searches led to.

    The actions of other searches only keep sessions going, and their `search` is -1.
    """
    rows, shape = month.rows, (len(month.queries), len(month.rows.users), len(month.day_users))
    user, day = month.user[chosen], month.day[chosen]
    is_wanted = np.zeros(shape[1:], bool)
    is_wanted[user, day] = True
    near = np.flatnonzero(is_wanted.any(axis=1).take(rows.user))
    near = near[is_wanted[rows.user[near], rows.second[near] // DAY_SECONDS]]
    is_chosen, places = find(
        np.ravel_multi_index((month.query[chosen], user, day), shape),
        np.ravel_multi_index((rows.query[near], rows.user[near], rows.second[near] // DAY_SECONDS), shape),
    )
    actions, page = np.zeros(len(near), ACTION), rows.page[near]
    actions["search"][is_chosen], actions["search"][~is_chosen] = first_id + chosen[places], -1
    actions["user"] = rows.users[rows.user[near]]
    actions["weight"], actions["rank"] = np.maximum(rows.clicks[near], 1), rows.rank[near]
    actions["time"] = np.datetime64(month.first_day, "s") + rows.second[near]
    return actions, rows.pages.take(pa.array(page, mask=(page < 0) | ~is_chosen))


def _visits(window: Window, pages: pa.Array) -> tuple[Array, Array]:
    """The `visits` and the `spread` of some pages."""
    visits, days, page_days = np.zeros(len(pages)), len(window.traffic), []
    for month in window.months:
        rows = month.rows
        numbers = np.append(pc.index_in(rows.pages, pages).fill_null(-1), -1).astype(int)  # The last is for no click.
        clicked = np.flatnonzero((numbers >= 0).take(rows.page))
        page_day = numbers[rows.page[clicked]] * days + rows.second[clicked] // DAY_SECONDS
        visit = page_day * len(rows.users) + rows.user[clicked]
        order = visit.argsort()
        distinct = order[changes(visit[order])]
        visits += np.bincount(page_day[distinct] // days, rows.clicks[clicked[distinct]], len(pages))
        page_days.append(page_day[distinct] + window.number(month.first_day))
    page_day = np.sort(np.concatenate(page_days))
    bounds = page_day.searchsorted(np.arange(len(pages) + 1) * days)
    early, late = (page_day[bounds[:-1] + np.ceil(share * np.diff(bounds)).astype(int) - 1] for share in (0.25, 0.75))
    return visits, late - early
