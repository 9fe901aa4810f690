"""A drawing of a click event's hybrid cover graph: its queries around a ring, with its edges as chords."""

from dataclasses import dataclass
from math import sqrt

from eventdetect.reading.reports import Row

MOST_NODES = 14
LABEL = 30  # Characters,
LETTER = 7  # each about this wide.
ROW = 46  # Queries are spaced evenly from top to bottom, so their labels never collide.
# How far each kind of chord bends aside, so that two queries can show all three.
BENDS = {"cover": 0, "similarity": 16, "session": -16}


@dataclass(frozen=True)
class Node:
    query: Row
    label: str
    x: float
    y: float
    radius: float


@dataclass(frozen=True)
class Graph:
    nodes: list[Node]
    chords: list[tuple[Row, str]]  # An edge and its path.
    width: float
    height: float


def draw(queries: list[Row], edges: list[Row]) -> Graph:
    """The origin is the ring's centre."""
    queries = queries[:MOST_NODES]
    rows = (len(queries) + 1) // 2
    half, most = rows * ROW / 2, max((query["users"] for query in queries), default=1)
    nodes = {}
    for number, query in enumerate(queries):
        row, side = divmod(number, 2)
        y = (row + 0.5) * ROW - half
        x = (-1, 1)[side] * 140 * sqrt(1 - (y / half) ** 2)
        label = query["query"][: LABEL - 1] + "…" if len(query["query"]) > LABEL else query["query"]
        nodes[query["query"]] = Node(query, label, round(x, 1), y, round(4 + 9 * sqrt(query["users"] / most), 1))
    chords = [
        (edge, _chord(nodes[edge["query"]], nodes[edge["other_query"]], BENDS[edge["kind"]]))
        for edge in edges
        if edge["query"] in nodes and edge["other_query"] in nodes and edge["query"] != edge["other_query"]
    ]
    reach = max((abs(node.x) + LETTER * len(node.label) for node in nodes.values()), default=0)
    return Graph(list(nodes.values()), chords, 2 * round(reach + 24), 2 * half)


def _chord(a: Node, b: Node, bend: float) -> str:
    aside = bend / sqrt((b.x - a.x) ** 2 + (b.y - a.y) ** 2)
    x, y = 0.3 * (a.x + b.x) - aside * (b.y - a.y), 0.4 * (a.y + b.y) + aside * (b.x - a.x)
    return f"M{a.x:g} {a.y:g}Q{x:.0f} {y:.0f} {b.x:g} {b.y:g}"
