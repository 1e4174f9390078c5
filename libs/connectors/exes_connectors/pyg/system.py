"""A user's own PyG module as a system, run unchanged on the CPU or a GPU."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from exes_client.errors import BadInput
from exes_client.schemas.connections import Code
from exes_connectors.code_system import CodeSystem
from exes_connectors.views import NetworkView
from exes_core.arrays import Floats
from exes_core.definitions import SystemInputs
from exes_core.edits import COLLABORATIONS, SKILLS, EditTable
from exes_core.edits.dispatch import edited_network, edited_query
from exes_core.inquiry import Inquiry, Query
from exes_core.network import Network
from exes_core.systems import Traits


class ModuleSystem(CodeSystem):
    """Wraps `forward(x, edge_index)`, which embeds nodes, or `forward(x, edge_index, query)`.

    In the first form the query is embedded as a person without collaborators, and people score
    their cosine to it. The second form returns the scores itself or, for a team, a mask.
    """

    def __init__(self, name: str, code: Code, loaded: object, inputs: SystemInputs) -> None:
        super().__init__(name, code, loaded, inputs)
        network, module, device = self.network, self.loaded, code.device
        if not isinstance(module, torch.nn.Module):
            module = self.call(partial(module, NetworkView(network, self.roster)))
        self._module = self.call(lambda: module.to(device).eval())
        self._takes_query = "query" in inspect.signature(module.forward).parameters
        if code.forms_teams and not self._takes_query:
            raise BadInput(f"To form teams, {name!r} needs forward(x, edge_index, query).")
        dtype = next((parameter.dtype for parameter in module.parameters()), torch.float32)
        self._features = torch.from_numpy(network.skills.toarray()).to(device, dtype)
        self._edges = self._edge_index(network)
        self._embedded: Tensor | None = None
        self.traits = replace(self.traits, families=self.traits.families & Traits.families)

    def can_score(self, query: Query) -> bool:
        return bool(len(query.known_skills(self.network)))

    def answers(
        self, inquiry: Inquiry, variants: list[EditTable], reference: bool
    ) -> Iterator[Any]:
        for edits in variants:
            query = edited_query(inquiry.query, edits)
            answer: Any = self.call(partial(self._run, edits, query, reference))
            if self.traits.forms_teams:
                picked = (answer > 0) & inquiry.eligible(self.network.n_people)
                answer = [self.roster.people[person] for person in np.flatnonzero(picked)]
            yield answer

    @torch.inference_mode()
    def _run(self, edits: EditTable, query: Query, afresh: bool) -> Floats:
        wanted = self._features.new_zeros(self.network.n_skills)
        for keyword in query.keywords:
            if keyword.skill < len(wanted):
                wanted[keyword.skill] = keyword.weight
        links = edits.take(edits.among(COLLABORATIONS.operations))
        edges = self._edge_index(edited_network(self.network, links)) if len(links) else self._edges
        skills = edits.take(edits.among(SKILLS.operations))
        with _deterministic(), self._edited_features(skills, query) as changed:
            if self._takes_query:
                scores = self._module(self._features, edges, query=wanted).squeeze(-1)
            else:
                people = self._embed(edges, reusable=not (changed or len(links) or afresh))
                scores = people @ normalize(self._module(wanted[None], edges[:, :0]))[0]
        return np.asarray(scores.double().cpu())

    def _embed(self, edges: Tensor, reusable: bool) -> Tensor:
        """Keyword edits leave people's embeddings as they are."""
        if reusable and self._embedded is not None:
            return self._embedded
        people = normalize(self._module(self._features, edges))
        if reusable:
            self._embedded = people
        return people

    @contextmanager
    def _edited_features(self, edits: EditTable, query: Query) -> Iterator[bool]:
        """Edits the feature matrix in place, which is far cheaper than a copy. Yields if it did."""
        leasts = [k for k in query.keywords if k.least and k.skill < self.network.n_skills]
        columns = sorted({*edits.target.tolist(), *(keyword.skill for keyword in leasts)})
        saved = self._features[:, columns]
        try:
            cells = (edits.person.tolist(), edits.target.tolist())
            self._features[cells] = self._features.new_tensor(edits.weight)
            for keyword in leasts:
                column = self._features[:, keyword.skill]
                column[column < keyword.least] = 0
            yield bool(columns)
        finally:
            self._features[:, columns] = saved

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
