"""Choose whom each published figure covers, so that none, and no difference of them, is about
fewer than `LEAST` people.

A small group is hidden. The total less the other groups would still give its figures, so a few
members of a large group are withheld with it.
"""

from collections.abc import Callable

import numpy as np

from exes_core.arrays import Bools, Ints

LEAST = 10
UNKNOWN, HIDDEN, ABSENT = -1, -2, -3
"""Codes of people with no value, of those in no published group, and of those never eligible."""

Shuffle = Callable[[Ints], Ints]
"""People in an order that outsiders cannot know, and that no review changes."""


def hide_small(codes: Ints, shuffle: Shuffle) -> Ints:
    """Groups are numbered from 0. Too few unknowns are covered as a small group is."""
    codes = np.where(_in_small_group(codes), HIDDEN, codes)
    rest = np.count_nonzero((codes == HIDDEN) | (codes == UNKNOWN))
    if 0 < rest < LEAST and (codes >= 0).any():
        _withhold(codes, codes >= 0, LEAST - int(rest), shuffle)
    return codes


def hide_in_table(rows: Ints, columns: Ints, width: int, shuffle: Shuffle) -> Ints:
    """The cells of two attributes, whose own groups are published, numbered row by row.

    Those in no published cell are the edges of a graph over the rows and columns. What can be
    worked out from the totals is a sum over a cut of that graph, so every cut must be large.
    """
    present = rows != ABSENT
    cells = np.where((rows >= 0) & (columns >= 0), rows * width + columns, HIDDEN)
    cells = np.where(present, np.where(_in_small_group(cells), HIDDEN, cells), ABSENT)
    # Even numbers for rows, and odd for columns. Unknown and hidden are one node.
    ends = np.stack([2 * np.maximum(rows, -1), 2 * np.maximum(columns, -1) + 1])
    while cut := _small_cut(ends[:, cells == HIDDEN]):
        size, side = cut
        crossing = (cells >= 0) & (np.isin(ends[0], side) != np.isin(ends[1], side))
        if not crossing.any():
            return np.where(present, HIDDEN, ABSENT)
        _withhold(cells, crossing, LEAST - size, shuffle)
    return cells


def _in_small_group(codes: Ints) -> Bools:
    sizes = np.bincount(codes[codes >= 0], minlength=1)
    return np.asarray((codes >= 0) & (sizes[np.maximum(codes, 0)] < LEAST))


def _withhold(codes: Ints, among: Bools, count: int, shuffle: Shuffle) -> None:
    """From the largest group, whose figures it moves least."""
    members = np.flatnonzero(codes == np.bincount(codes[among]).argmax())
    codes[members if len(members) - count < LEAST else shuffle(members)[:count]] = HIDDEN


def _small_cut(ends: Ints) -> tuple[int, list[int]] | None:
    import networkx  # Only intersections need it, and every server imports this module.

    pairs, counts = np.unique(ends, axis=1, return_counts=True)
    graph = networkx.Graph()
    graph.add_weighted_edges_from(zip(*pairs.tolist(), counts.tolist(), strict=True))
    for nodes in networkx.connected_components(graph):
        size, (side, _) = networkx.stoer_wagner(graph.subgraph(nodes))
        if size < LEAST:
            return size, list(side)
    return None
