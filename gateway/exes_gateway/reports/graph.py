"""A node-link diagram of a few people."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from exes_core.arrays import Floats
from exes_gateway.reports.canvas import INK, LINE, MUTED, PAPER, WIDE, Canvas

_APART = 2.0  # The layout distance, in links, between unconnected people.
_ROUNDS = 120
_FLAT = 0.15


@dataclass(frozen=True)
class Node:
    person: str
    name: str
    caption: str
    radius: float
    fill: str
    outline: str


@dataclass(frozen=True)
class Link:
    person: str
    other: str
    colour: str = LINE
    width: float = 2
    dashed: bool = False
    tip: str | None = None


def draw_graph(nodes: Sequence[Node], links: Sequence[Link], description: str, width: int) -> str:
    wide = width >= WIDE
    cell = np.array([140 if wide else 108, 82])
    rows = 1 if len(nodes) <= 2 else min(1.4 + len(nodes) * (0.28 if wide else 0.6), 12)
    room = np.array([width, cell[1] * rows]) - cell
    places = _separated(_layout(nodes, links, room) * room, cell, room)
    places += np.array([cell[0] / 2, 30 - places[:, 1].min()])
    canvas = Canvas(width, float(places[:, 1].max()) + 60, description)
    at = {node.person: (x, y) for node, (x, y) in zip(nodes, places.tolist(), strict=True)}
    for link in links:
        canvas.line(at[link.person], at[link.other], link.colour, link.width, link.dashed, link.tip)
    for node in nodes:
        x, y = at[node.person]
        paint = {"fill": node.fill, "stroke": node.outline, "stroke-width": "2"}
        canvas.shape("circle", {"cx": x, "cy": y, "r": node.radius + 3, "fill": PAPER})
        tip = f"{node.name}, {node.caption}" if node.caption else node.name
        canvas.shape("circle", {"cx": x, "cy": y, "r": node.radius, **paint}, tip)
        for text, drop, colour, size in ((node.name, 12, INK, 12), (node.caption, 26, MUTED, 11)):
            under = y + node.radius + drop
            canvas.text(
                x, under, text, anchor="middle", colour=colour, size=size, room=cell[0], backed=True
            )
    return canvas.to_svg()


def _layout(nodes: Sequence[Node], links: Sequence[Link], room: Floats) -> Floats:
    """Positions in the unit square, with the graph's long axis along the longer side of `room`."""
    import networkx as nx

    graph = nx.Graph()
    graph.add_nodes_from(node.person for node in nodes)
    graph.add_edges_from((link.person, link.other) for link in links)
    steps = dict(nx.shortest_path_length(graph))
    distances = {one: {other: steps[one].get(other, _APART) for other in graph} for one in graph}
    places = np.array(list(nx.kamada_kawai_layout(graph, dist=distances).values()))
    if len(places) > 1:
        places = places @ np.linalg.svd(places, full_matrices=False)[2].T
    if len(places) > 4 and np.ptp(places[:, 1]) < _FLAT:
        # A long chain zigzags, to make room for its names.
        places[np.argsort(places[:, 0])[::2], 1] += 0.3
    if room[1] > room[0]:
        places = places[:, ::-1]
    # A nearly straight chain stays nearly straight.
    spread = np.maximum(np.ptp(places, axis=0), np.ptp(places) * 0.3 + 1e-9)
    centred: Floats = places - (places.min(axis=0) + places.max(axis=0)) / 2
    return np.asarray(centred / spread + 0.5)


def _separated(places: Floats, cell: Floats, room: Floats) -> Floats:
    """Push apart nodes whose labels would overlap, along the axis that needs the smaller move."""
    order = np.arange(len(places))
    nudge = np.sign(order[:, None] - order)[..., None] * 1e-3
    for _ in range(_ROUNDS):
        gaps = places[:, None] - places + nudge
        overlap = np.maximum(cell - np.abs(gaps), 0)
        shorter = overlap / cell == (overlap / cell).min(axis=2, keepdims=True)
        push = (np.sign(gaps) * overlap * shorter).sum(axis=1)
        places = np.clip(places + push * 0.4, 0, room)
    return places
