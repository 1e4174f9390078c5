"""Everyone's approximate score for single keywords, computed when first needed."""

import threading
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from exes_core.arrays import Floats, Ints
from exes_core.kernels import kernel
from exes_core.threads import for_spans
from exes_ranker.engine.encoding import Encoding, Graph

_CELLS_KEPT = 2**27  # 512 MB, of which only the columns asked for are ever touched.
ROUNDING = 2.0**-23
"""At least the relative error of one float32 operation."""


class Table(NamedTuple):
    row_of: Ints
    """(skills,): a row of `values`, or -1. A row, once filled, never changes."""
    values: Floats
    """float32 (rows, people), in grid steps."""
    size: Floats
    """(rows,): a bound on the absolute terms that make up any one value."""


class Columns:
    def __init__(self, encoding: Encoding) -> None:
        self._encoding, self._lock = encoding, threading.Lock()
        people, skills = encoding.levels.shape
        self.capacity = min(skills, _CELLS_KEPT // max(people, 1))
        self._table, self._filled = self._blank(0), 0

    def holding(self, skills: Ints) -> Table:
        """A table with these distinct skills. When it is full, a new one replaces it."""
        with self._lock:
            missing = skills[self._table.row_of[skills] < 0]
            if self._filled + len(missing) > len(self._table.size):
                self._table, self._filled = self._blank(max(self.capacity, len(skills))), 0
                missing = skills
            if len(missing):
                self._append(missing)
            return self._table

    def _blank(self, rows: int) -> Table:
        people, skills = self._encoding.levels.shape
        return Table(np.full(skills, -1), np.empty((rows, people), np.float32), np.empty(rows))

    def _append(self, skills: Ints) -> None:
        encoding, table = self._encoding, self._table
        parameters = encoding.weights.parameters
        rows = np.arange(self._filled, self._filled + len(skills))
        values = table.values[rows[0] : rows[-1] + 1]
        keywords = parameters.keywords[skills]
        np.matmul(keywords.astype(np.float32), encoding.embeddings.T, out=values)
        holders = self._holders[skills]
        gains, largest = parameters.gains[skills], np.zeros(len(skills))
        held = holders.indptr, holders.indices, holders.data
        add = partial(_add_direct, encoding.graph, *held, gains, parameters.spread, values, largest)
        for_spans(add, len(skills))
        table.size[rows] = largest + np.linalg.norm(keywords, axis=1) * self._longest_embedding
        table.row_of[skills] = rows
        self._filled += len(skills)

    @cached_property
    def _holders(self) -> csr_array:
        return self._encoding.levels.T.tocsr()

    @cached_property
    def _longest_embedding(self) -> float:
        embeddings = self._encoding.embeddings
        return float(np.sqrt(np.einsum("ij,ij->i", embeddings, embeddings).max(initial=0)))


@kernel
def _add_direct(
    graph: Graph,
    offsets: Ints,
    holders: Ints,
    levels: Floats,
    gains: Floats,
    spread: float,
    values: Floats,
    largest: Floats,
    start: int,
    stop: int,
) -> None:
    """Add each skill's direct match to its row, and note the largest amount added to each."""
    column = np.zeros(len(graph.reach))
    for row in range(start, stop):
        for at in range(offsets[row], offsets[row + 1]):
            holder = holders[at]
            own = levels[at] * gains[row] * graph.focus[holder]
            column[holder] += own / graph.reach[holder]
            sent = spread * graph.reach[holder] * own
            for other in graph.links[graph.link_offsets[holder] : graph.link_offsets[holder + 1]]:
                column[np.uint32(other)] += sent
        # The bits of floats without their sign compare as they do, and this maximum vectorises.
        most = np.int64(0)
        for person in range(len(column)):
            added = np.float64(column[person] * graph.reach[person])
            values[row, person] += added
            most = np.maximum(most, np.float64(abs(added)).view(np.int64))
            column[person] = 0.0
        largest[row] = np.int64(most).view(np.float64)
