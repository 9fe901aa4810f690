"""The four measures of section 4.1."""

from collections.abc import Sequence, Set
from itertools import filterfalse

import numpy as np

from eventdetect.arrays import Floats, ratio
from eventdetect.news.online.profiles import Profiles


def cohesiveness(profiles: Profiles) -> Floats:
    """Equation 2: the mean cosine between documents and their centroid. For unit vectors, the centroid's length."""
    centroids = profiles.centroids(np.ones(len(profiles.documents)))
    return np.sqrt(profiles.cells.sum(centroids**2))


def corrected_cohesiveness(profiles: Profiles, weights: Floats) -> Floats:
    """The mean cosine between different documents, without the query's words.

    Equation 2 gives n unrelated documents 1/sqrt(n), and more for the words they must share. This gives them 0.
    """
    rows = profiles.rows
    return ratio(rows.sum(weights * (profiles.cosines @ weights)), rows.sum(weights) ** 2 - rows.sum(weights**2))


def time_span(profiles: Profiles) -> Floats:
    """Equation 3, in hours."""
    hours = profiles.index.hours[profiles.match_documents]
    return profiles.matches.max(hours) - profiles.matches.min(hours)


def novelty(documents: Set[int], earlier_profiles: Sequence[Set[int]]) -> float:
    """Equations 5 and 6: the share of a profile's documents that the most alike earlier profile lacks.

    The paper divides by the earlier profile's size, which can give more than 1 when the sizes differ.
    """
    if earlier_profiles and documents <= earlier_profiles[-1]:  # As is usual for a query that stays on the chart.
        return 0.0
    overlapping = filterfalse(documents.isdisjoint, earlier_profiles)
    return min((len(documents - earlier) / len(documents) for earlier in overlapping), default=1.0)
