"""A drawing of the edges that made a click event: a tree, with each query below the one that it was joined to."""

from dataclasses import dataclass
from math import sqrt

from eventdetect.reading.reports import Row

LABEL = 40  # Characters,
LETTER = 8  # each at most about this wide.
ROW = 28  # Each query has a row of its own, so labels never collide.
INDENT = 28
SMALLEST_RADIUS, LARGEST_RADIUS = 3, 10
REASONS = {
    "phrase": "holds the same rising words",
    "name": "writes the same name another way",
    "cover": "led to the same pages",
    "similarity": "is alike in words and pages",
    "session": "was searched in the same visits",
}


@dataclass(frozen=True)
class Node:
    label: str
    x: float
    y: float
    radius: float
    link: str  # The path to the query that it was joined to,
    reason: str  # and why.


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    width: float
    height: float


def draw(queries: list[Row], edges: list[Row]) -> Graph:
    waiting = {row["query"]: row["users"] for row in sorted(queries, key=lambda row: -row["users"])}
    most = max(waiting.values(), default=1)
    kinds = {frozenset((edge["query"], edge["other_query"])): edge["kind"] for edge in edges}
    nodes: list[Node] = []

    def place(query: str, parent: Node | None = None, reason: str = "") -> None:
        x, y = parent.x + INDENT if parent else INDENT / 2, (len(nodes) + 0.5) * ROW
        radius = SMALLEST_RADIUS + (LARGEST_RADIUS - SMALLEST_RADIUS) * sqrt(waiting.pop(query) / most)
        label = query[: LABEL - 1] + "…" if len(query) > LABEL else query
        link = f"M{parent.x:g} {parent.y:g}V{y:g}H{x:g}" if parent else ""
        nodes.append(node := Node(label, x, y, round(radius, 1), link, reason))
        for other in list(waiting):
            if other in waiting and (kind := kinds.get(frozenset((query, other)))):
                place(other, node, REASONS[kind])

    while waiting:
        place(next(iter(waiting)))
    width = max((node.x + INDENT + LETTER * len(node.label + node.reason) for node in nodes), default=0)
    return Graph(nodes, width, len(nodes) * ROW)
