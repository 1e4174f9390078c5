"""Suppress small groups, so that no figure or difference covers fewer than `LEAST` people.

Hiding a small group is not enough, since subtracting the other groups from the total would reveal
it. So a few members of a large group are withheld too.
"""

from collections.abc import Callable

import numpy as np

from exes_core.arrays import Bools, Ints

LEAST = 10
UNKNOWN, HIDDEN, ABSENT = -1, -2, -3
"""Codes of people with no value, of those in no published group, and of those never eligible."""

Shuffle = Callable[[Ints], Ints]
"""Orders people in a way that is secret, and the same in every review."""


def hide_small(codes: Ints, shuffle: Shuffle) -> Ints:
    """Hide small groups, and withhold others until `LEAST` people are hidden or unknown."""
    codes = np.where(_in_small_group(codes), HIDDEN, codes)
    rest = np.count_nonzero((codes == HIDDEN) | (codes == UNKNOWN))
    if 0 < rest < LEAST and (codes >= 0).any():
        _withhold(codes, codes >= 0, LEAST - int(rest), shuffle)
    return codes


def hide_in_table(rows: Ints, columns: Ints, width: int, shuffle: Shuffle) -> Ints:
    """Each person's cell in the cross-table of two attributes, numbered row by row, or `HIDDEN`.

    People in no published cell form the edges of a graph over rows and columns. Anything derivable
    from the published totals is a sum over a cut of that graph, so every cut must be large.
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
    """Hide `count` people from the largest group, where that changes the figures least."""
    members = np.flatnonzero(codes == np.bincount(codes[among]).argmax())
    codes[members if len(members) - count < LEAST else shuffle(members)[:count]] = HIDDEN


def _small_cut(ends: Ints) -> tuple[int, list[int]] | None:
    import networkx  # Imported late: every server loads this module, and few need it.

    pairs, counts = np.unique(ends, axis=1, return_counts=True)
    graph = networkx.Graph()
    graph.add_weighted_edges_from(zip(*pairs.tolist(), counts.tolist(), strict=True))
    for nodes in networkx.connected_components(graph):
        size, (side, _) = networkx.stoer_wagner(graph.subgraph(nodes))
        if size < LEAST:
            return size, list(side)
    return None
