"""Build a module's `x` and `edge_index` from edits. A batch is one graph of disjoint copies."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from exes_connectors.pyg.graphs import tiled_edges, tiled_rows
from exes_core.arrays import Ints
from exes_core.edits import COLLABORATIONS, SKILLS, EditTable
from exes_core.edits.dispatch import edited_network
from exes_core.inquiry import Keyword, Query
from exes_core.network import Network


class Features(NamedTuple):
    """The feature matrix, which is too large to copy or compare, and the rows edited in it."""

    matrix: Tensor
    version: int
    edited: Tensor

    def are(self, tensor: object) -> bool:
        return tensor is self.matrix and self.matrix._version == self.version


class Inputs:
    def __init__(self, network: Network, device: str, dtype: torch.dtype) -> None:
        self._network, self.device, self._dtype = network, torch.device(device), dtype
        self._features = self._unedited_features()
        self._edges = self._unedited_edges()

    @property
    def nbytes(self) -> int:
        return self._features.nbytes + self._edges.nbytes

    def edge_index(self, variants: Sequence[EditTable]) -> Tensor:
        network = self._network
        links = [edits.take(edits.among(COLLABORATIONS.operations)) for edits in variants]
        if not any(map(len, links)):
            if self._edges._version:  # The module changed them in place.
                self._edges = self._unedited_edges()
            edges, copies = self._edges, len(variants)
            return edges if copies == 1 else tiled_edges(edges, network.n_people, copies)
        pairs = [
            _pairs(edited_network(network, edits)) + copy * network.n_people
            for copy, edits in enumerate(links)
        ]
        return torch.from_numpy(np.concatenate(pairs, axis=1)).to(self.device).long()

    @contextmanager
    def features(self, variants: Sequence[EditTable], query: Query) -> Iterator[Features]:
        """The edited features. One variant edits the cached matrix in place, to avoid a copy."""
        with torch.inference_mode(False):
            kept = self._features
            matrix = kept if len(variants) == 1 else tiled_rows(kept, len(variants))
        skills = [edits.take(edits.among(SKILLS.operations)) for edits in variants]
        joined, leasts = EditTable.join(skills), self.leasts(query)
        starts = np.arange(len(skills)) * self._network.n_people
        people = joined.person + np.repeat(starts, [len(edits) for edits in skills])
        rows, targets = torch.as_tensor(np.stack([people, joined.target]), device=self.device)
        columns = [keyword.skill for keyword in leasts]
        saved_cells, saved_columns = matrix[rows, targets], matrix[:, columns]
        edited = matrix.new_zeros(len(matrix), dtype=torch.bool).index_fill_(0, rows, True)
        matrix[rows, targets] = matrix.new_tensor(joined.weight)
        for keyword in leasts:
            column = matrix[:, keyword.skill]
            column.masked_fill_(column < keyword.least, 0)
        features = Features(matrix, matrix._version, edited)
        try:
            yield features
        finally:
            if matrix is kept and features.are(matrix):
                matrix[rows, targets], matrix[:, columns] = saved_cells, saved_columns
            elif matrix is kept:  # The module changed it in place, as `x.log1p_()` does.
                self._features = self._unedited_features()

    def wanted(self, query: Query) -> Tensor:
        weights = np.zeros(self._network.n_skills)
        for keyword in query.keywords:
            if keyword.skill < len(weights):
                weights[keyword.skill] = keyword.weight
        return self._features.new_tensor(weights)

    def leasts(self, query: Query) -> list[Keyword]:
        return [k for k in query.keywords if k.least and k.skill < self._network.n_skills]

    def _unedited_features(self) -> Tensor:
        with torch.inference_mode(False):  # Inference tensors have no version counter.
            return torch.from_numpy(self._network.skills.toarray()).to(self.device, self._dtype)

    def _unedited_edges(self) -> Tensor:
        with torch.inference_mode(False):
            return torch.from_numpy(_pairs(self._network).astype(np.int64)).to(self.device)


def _pairs(network: Network) -> Ints:
    return np.stack(network.collaborations.nonzero())
