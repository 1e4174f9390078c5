"""The `gcn` ranker as a PyG module. `exes_ranker.engine.weights` states its formula."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import embedding_bag
from torch_geometric.nn import GCNConv

from exes_core.arrays import Array, Floats
from exes_ranker.rankers.gcn.encoding import FIRST_GRID

_FIRST_SPREAD = 0.05
_FIRST_GAIN = 8.0


@dataclass(frozen=True)
class Batch:
    """Queries, and the candidates among whom each should find its members."""

    levels: Tensor
    """Sparse (people, skills)."""
    propagation: Tensor
    """Sparse (people, people): I + S."""
    candidates: Tensor
    asked: Tensor
    """The distinct skills that the queries name."""
    rarity: Tensor
    """(asked,)"""
    offsets: Tensor
    keywords: Tensor
    """Query q is `asked[keywords[offsets[q]:offsets[q + 1]]]`."""
    weights: Tensor
    own: Tensor
    """(asked, candidates): levels, scaled by focus."""
    nearby: Tensor
    """(asked, candidates): `own`, spread by S."""


class Gcn(torch.nn.Module):
    def __init__(self, skills: int, hidden: int, embedding: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.first = GCNConv(skills, hidden, normalize=False)
        self.second = GCNConv(hidden, embedding, normalize=False, bias=False)
        self.keywords = torch.nn.Parameter(torch.empty(skills, embedding))
        # These are logarithms. A skill's gain is gain * rarity ** power * its own factor.
        self.own_gains = torch.nn.Parameter(torch.zeros(skills))
        self.gain = torch.nn.Parameter(torch.tensor(_FIRST_GAIN).log())
        self.power = torch.nn.Parameter(torch.tensor(0.0))
        self.spread = torch.nn.Parameter(torch.tensor(0.0))
        spreads = (_FIRST_SPREAD, hidden**-0.5, _FIRST_SPREAD)
        for matrix, spread in zip(self.matrices(), spreads, strict=True):
            matrix.data = torch.from_numpy(rng.normal(0, spread, matrix.shape).astype(np.float32))

    def matrices(self) -> list[Tensor]:
        return [self.first.lin.weight, self.second.lin.weight, self.keywords]

    def forward(self, batch: Batch) -> Tensor:
        """(queries, candidates) scores."""

        def summed(table: Tensor, weights: Tensor) -> Tensor:
            return embedding_bag(
                batch.keywords, table, batch.offsets, mode="sum", per_sample_weights=weights
            )

        hidden = self.first(batch.levels, batch.propagation).relu_()
        people = self.second(hidden, batch.propagation)[batch.candidates]
        learnt = summed(self.keywords[batch.asked], batch.weights) @ people.T
        gains = self._gains(batch.rarity, self.own_gains[batch.asked])
        wanted = batch.weights * gains[batch.keywords]
        direct = summed(batch.own, wanted) + summed(batch.nearby, wanted * self.spread.exp())
        scores: Tensor = learnt + direct
        return scores

    def _gains(self, rarity: Tensor, own_gains: Tensor) -> Tensor:
        return (self.gain + own_gains).exp() * rarity ** self.power.exp()

    @torch.no_grad()
    def arrays(self, rarity: Floats) -> dict[str, Array]:
        """The `LEARNT` arrays, with the first layer rounded to the engine's grid."""
        tensors = {
            "first": (self.first.lin.weight.T * FIRST_GRID).round() / FIRST_GRID,
            "bias": self.first.bias,
            "second": self.second.lin.weight,
            "keywords": self.keywords,
            "gains": self._gains(torch.tensor(rarity, device=self.gain.device), self.own_gains),
            "spread": self.spread.exp().reshape(1),
        }
        return {name: np.array(tensor.cpu().numpy(), order="C") for name, tensor in tensors.items()}


def sparse_tensor(matrix: csr_array, device: torch.device) -> Tensor:
    offsets, columns, values = map(torch.from_numpy, (matrix.indptr, matrix.indices, matrix.data))
    tensor = torch.sparse_csr_tensor(offsets, columns, values, matrix.shape, check_invariants=False)
    return tensor.to(device)
