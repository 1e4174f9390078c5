"""Give a user's module an edited network and a query as tensors, and read its scores."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from exes_connectors.pyg.layers import Features
from exes_connectors.pyg.overrides import uncached
from exes_connectors.pyg.passes import Runner, intercepted
from exes_core.edits import COLLABORATIONS, SKILLS, EditTable
from exes_core.edits.dispatch import edited_network
from exes_core.inquiry import Keyword, Query
from exes_core.network import Network


class Model:
    """Only the thread of the user's code may run it."""

    def __init__(self, module: torch.nn.Module, network: Network, device: str) -> None:
        self._module, self._network = module, network
        self.takes_query = "query" in inspect.signature(module.forward).parameters
        dtype = next((parameter.dtype for parameter in module.parameters()), torch.float32)
        with torch.inference_mode(False):  # Or it would not count the changes made to it.
            self._features = torch.from_numpy(network.skills.toarray()).to(device, dtype)
        self._edges = self._edge_index(network)

    def depends_on(self, query: Query) -> object:
        """Queries for which this is equal have the same `output`."""
        if self.takes_query:
            return query.keywords
        return frozenset((keyword.skill, keyword.least) for keyword in self._leasts(query))

    def output(self, edits: EditTable, query: Query, runner: Runner | None = None) -> Tensor:
        """People's scores, or their embeddings at length 1."""
        links = edits.take(edits.among(COLLABORATIONS.operations))
        edges = (
            self._edge_index(edited_network(self._network, links)) if len(links) else self._edges
        )
        with (
            self._running(),
            self._edited_features(edits.take(edits.among(SKILLS.operations)), query) as features,
            intercepted(self._module, runner, features) if runner else nullcontext(),
        ):
            if self.takes_query:
                scores: Tensor = self._module(self._features, edges, query=self._wanted(query))
                return scores.squeeze(-1).clone()  # It may be a view of the edited features.
            return normalize(self._module(self._features, edges))

    def scores(self, output: Tensor, query: Query) -> Tensor:
        if self.takes_query:
            return output
        with self._running():
            return (
                output @ normalize(self._module(self._wanted(query)[None], self._edges[:, :0]))[0]
            )

    @contextmanager
    def _running(self) -> Iterator[None]:
        with torch.inference_mode(), _deterministic(), uncached(self._module):
            yield

    def _wanted(self, query: Query) -> Tensor:
        wanted = self._features.new_zeros(self._network.n_skills)
        for keyword in query.keywords:
            if keyword.skill < len(wanted):
                wanted[keyword.skill] = keyword.weight
        return wanted

    def _leasts(self, query: Query) -> list[Keyword]:
        return [k for k in query.keywords if k.least and k.skill < self._network.n_skills]

    @contextmanager
    def _edited_features(self, edits: EditTable, query: Query) -> Iterator[Features]:
        """Edits the feature matrix in place, which is far cheaper than a copy."""
        matrix, leasts = self._features, self._leasts(query)
        cells, columns = (edits.person.tolist(), edits.target.tolist()), [k.skill for k in leasts]
        saved_cells, saved_columns = matrix[cells], matrix[:, columns]
        edited = np.zeros(len(matrix), bool)
        edited[edits.person] = True
        try:
            matrix[cells] = matrix.new_tensor(edits.weight)
            for keyword in leasts:
                column = matrix[:, keyword.skill]
                column[column < keyword.least] = 0
            yield Features(matrix, matrix._version, edited)
        finally:
            matrix[cells], matrix[:, columns] = saved_cells, saved_columns

    def _edge_index(self, network: Network) -> Tensor:
        pairs = np.stack(network.collaborations.nonzero())
        return torch.from_numpy(pairs).to(self._features.device, torch.long)


@contextmanager
def _deterministic() -> Iterator[None]:
    """CUDA otherwise sums messages in any order, so one probe could rank two ways."""
    before = torch.are_deterministic_algorithms_enabled()
    warn_only = torch.is_deterministic_algorithms_warn_only_enabled()
    torch.use_deterministic_algorithms(True, warn_only=warn_only or not before)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(before, warn_only=warn_only)
