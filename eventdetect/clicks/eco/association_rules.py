"""Association rules (section 5.2): queries that are asked in the same sessions."""

import numpy as np

from eventdetect.arrays import Array, count_users, incidence, ranges, users_of


def rules(queries: Array, actions: Array, count: int, support: int, confidence: float) -> tuple[Array, Array, Array]:
    """The pairs of queries with a rule in either direction, and its confidence.

    Support and confidence count users, not sessions, so one person's habit is no rule.
    """
    sessions, firsts, numbers = np.unique(actions["session"], return_index=True, return_inverse=True)
    asked = incidence(numbers, queries, (len(sessions), count)).tocoo()
    # Pair each query of a session with those after it. A session holds few, since robots are gone.
    stops = np.searchsorted(asked.row, asked.row, side="right")
    starts = np.arange(asked.nnz) + 1
    one, other = np.repeat(starts - 1, stops - starts), ranges(starts, stops - starts)
    together = count_users(asked.col[one], asked.col[other], actions[firsts[asked.row[one]]], (count, count)).tocoo()
    users = users_of(queries, actions, count)
    confidences = together.data / np.minimum(users[together.row], users[together.col])
    kept = (together.data >= support) & (confidences >= confidence)
    return together.row[kept], together.col[kept], confidences[kept]
