"""The edges that a layer is given, and which rows an edit reaches through them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from torch import Tensor

from exes_core.arrays import Bools, Ints, offsets_of


@dataclass(frozen=True, eq=False)
class Graph:
    nodes: int
    sources: Ints
    targets: Ints
    values: dict[str, Tensor]
    """Arguments with a row for each edge."""

    def reached_from(self, rows: Bools) -> Bools:
        """These rows, and those that they send to."""
        reached = rows.copy()
        reached[self.targets[rows.take(self.sources)]] = True
        return reached

    def edges_into(self, rows: Bools) -> Ints:
        """In their own order, so that messages are summed as in a whole pass."""
        return np.flatnonzero(rows.take(self.targets))

    def rewired_since(self, old: "Graph") -> Bools:
        """The rows whose incoming edges differ in source, order or value."""
        rewired: Bools = self._degrees != old._degrees
        now, before = (g._by_target[np.repeat(~rewired, g._degrees)] for g in (self, old))
        differs = self.sources[now] != old.sources[before]
        for name, values in self.values.items():
            differs |= differing_rows(values[now], old.values[name][before])
        rewired[self.targets[now[differs]]] = True
        return rewired

    @cached_property
    def _degrees(self) -> Ints:
        return np.bincount(self.targets, minlength=self.nodes)

    @cached_property
    def _by_target(self) -> Ints:
        """Transposing is a stable counting sort, which is far quicker than `argsort`."""
        count = len(self.targets)
        cells = np.ones(count, bool), self.targets, offsets_of(np.ones(count, np.int64))
        return np.asarray(csr_array(cells, shape=(count, self.nodes)).tocsc().indices)


def differing_rows(one: Tensor, other: Tensor) -> Bools:
    if (
        one.device.type == "cpu" and one.element_size() >= 4
    ):  # NumPy is quicker, but lacks bfloat16.
        differs = one.detach().numpy() != other.detach().numpy()
    else:
        differs = (one != other).cpu().numpy()
    return np.asarray(differs.any(axis=tuple(range(1, one.ndim))))
