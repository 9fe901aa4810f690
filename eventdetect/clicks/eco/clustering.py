"""Clustering (section 6): connected components of the edges whose queries rise and fall together."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.sparse.csgraph import connected_components

from eventdetect.arrays import Array, changes, incidence, ratio
from eventdetect.settings.clicks import ClickSettings

SMOOTHING_DAYS = 2.0


def evolution(daily: Array, traffic: Array, first: Array, second: Array) -> Array:
    """The evolutionary-pattern check: the correlation of two queries' shares of traffic, smoothed over a few days."""
    seen = traffic > 0
    users, everyone = (gaussian_filter1d(series[..., seen], SMOOTHING_DAYS) for series in (daily, traffic))
    patterns = users / everyone
    patterns -= patterns.mean(axis=1, keepdims=True)
    patterns = ratio(patterns, np.linalg.norm(patterns, axis=1, keepdims=True))
    parts = np.array_split(np.arange(len(first)), len(first) // 100_000 + 1)
    return np.concatenate([np.einsum("ij,ij->i", patterns[first[n]], patterns[second[n]]) for n in parts]).round(6)


def clusters(edges: Array, daily: Array, traffic: Array, settings: ClickSettings) -> tuple[Array, Array]:
    """The cluster of each node, and the edges that made them. `daily` has a row for each node, the biggest first."""
    edges = edges[(edges["kind"] != "cover") | (edges["weight"] > settings.cover_min)]
    edges = edges[evolution(daily, traffic, edges["first"], edges["second"]) >= settings.evolution_min]
    if not settings.single_linkage:
        # A node follows only its nearest bigger neighbour, so a small one cannot weld two big topics together.
        edges = edges[np.lexsort((edges["first"], -edges["weight"], edges["second"]))]
        edges = edges[changes(edges["second"])]
    graph = incidence(edges["first"], edges["second"], (len(daily), len(daily)))
    return np.asarray(connected_components(graph, directed=False)[1]), edges
