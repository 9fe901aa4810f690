"""The summarised bipartite graph (section 4): which queries lead to which pages, and when."""

import numpy as np
from scipy.sparse import csr_array

from eventdetect.arrays import Array, count_users, ratio
from eventdetect.settings.clicks import Granularity

_UNITS = {"hour": "h", "day": "D", "month": "M"}


def pair_users(queries: Array, actions: Array, shape: tuple[int, int]) -> csr_array:
    """The distinct users of each query-page pair."""
    clicked = actions["page"] >= 0
    return count_users(queries[clicked], actions["page"][clicked], actions[clicked], shape)


def collections(times: Array, granularity: Granularity) -> Array:
    """The start of the hour, day, week or month that each time falls in."""
    if granularity == "week":
        return np.busday_offset(times.astype("datetime64[D]"), 0, roll="backward", weekmask="Mon")
    return times.astype(f"datetime64[{_UNITS[granularity]}]")


def strengths(cooccurrences: Array) -> Array:
    """Definition 2: each pair's share of its own clicks in each collection. A row is a pair."""
    return ratio(cooccurrences, cooccurrences.sum(axis=1, keepdims=True))
