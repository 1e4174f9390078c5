"""A layer's edges, and the rows that an edit reaches through them.

All of it stays on the module's device. A set of rows is a mask with a value for each node.
"""

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor


@dataclass(frozen=True, eq=False)
class Graph:
    nodes: int
    ends: Tensor
    """(2, edges): sources and targets."""
    values: dict[str, Tensor]
    """Arguments with a row for each edge."""

    def reached_from(self, rows: Tensor) -> Tensor:
        """These rows and the targets of their outgoing edges."""
        sources, targets = self.ends
        return rows.index_fill(0, targets[rows.index_select(0, sources)], True)

    def edges_into(self, rows: Tensor) -> Tensor:
        """Edges into these rows, in their original order, so that sums round as in a full pass."""
        return numbers_of(rows.index_select(0, self.ends[1]))

    def rewired_since(self, old: Graph) -> Tensor:
        """The rows whose incoming edges differ in source, order or value."""
        rewired = self._degrees != old._degrees
        now, before = self._grouped_into(~rewired), old._grouped_into(~rewired)
        pairs = [(self.ends[0], old.ends[0]), *((v, old.values[n]) for n, v in self.values.items())]
        for ours, theirs in pairs:
            differs = differing_rows(ours.index_select(0, now), theirs.index_select(0, before))
            rewired.index_fill_(0, self.ends[1][now[differs]], True)
        return rewired

    def tiled(self, copies: int) -> Graph:
        values = {name: tiled_rows(each, copies) for name, each in self.values.items()}
        return Graph(self.nodes * copies, tiled_edges(self.ends, self.nodes, copies), values)

    def _grouped_into(self, rows: Tensor) -> Tensor:
        targets, edges = self._by_target
        return edges.index_select(0, numbers_of(rows.index_select(0, targets)))

    @cached_property
    def _degrees(self) -> Tensor:
        return torch.bincount(self.ends[1], minlength=self.nodes)

    @cached_property
    def _by_target(self) -> tuple[Tensor, Tensor]:
        return self.ends[1].int().sort(stable=True)  # Sorting int32 is twice as fast as int64.


def tiled_rows(rows: Tensor, copies: int) -> Tensor:
    return torch.cat([rows] * copies)


def tiled_edges(index: Tensor, nodes: int, copies: int) -> Tensor:
    """The edges of disjoint copies of a graph."""
    starts = torch.arange(copies, device=index.device) * nodes
    return (index[:, None] + starts[:, None]).flatten(1)


def numbers_of(mask: Tensor) -> Tensor:
    return mask.nonzero()[:, 0]


def differing_rows(one: Tensor, other: Tensor) -> Tensor:
    if one.is_cpu and one.element_size() >= 4:  # NumPy is quicker, but lacks bfloat16.
        differs = one.detach().numpy() != other.detach().numpy()
        return torch.as_tensor(differs.any(axis=tuple(range(1, one.ndim))))
    return (one != other)[..., None].flatten(1).any(1)
