"""A graph auto-encoder (Kipf and Welling, 2016) over people's features and collaborations."""

import numpy as np
import torch
from scipy.sparse import coo_array, csr_array, diags_array, eye_array, triu
from torch import Tensor
from torch.nn.functional import softplus
from torch_geometric.nn import GAE, GCNConv

from exes_core.arrays import Floats, Ints, canonical
from exes_core.network import Network
from exes_core.progress import Progress
from exes_core.torch_runtime import steady_torch
from exes_pruning.examples import LinkExamples, person_features

_RATE = 0.02
_DROPOUT = 0.2


class Encoder(torch.nn.Module):
    def __init__(self, n_features: int, dimensions: int) -> None:
        super().__init__()
        self.feature_vectors = torch.nn.Parameter(torch.randn(n_features, dimensions) * 0.02)
        self.first = GCNConv(dimensions, dimensions, normalize=False)
        self.second = GCNConv(dimensions, dimensions, normalize=False)

    def forward(self, features: Tensor, adjacency: Tensor, kept: Tensor | float = 1.0) -> Tensor:
        own = features @ self.feature_vectors
        own = (own - own.mean(dim=0)) * kept
        near: Tensor = self.first(own, adjacency) + own / 2
        further: Tensor = self.second(near.relu(), adjacency)
        return near + further


@steady_torch()
def fit(
    network: Network, dimensions: int, steps: int, seed: int, progress: Progress
) -> tuple[Floats, float]:
    """(people, dimensions) vectors, and the bias to add to their dot products."""
    rng = np.random.default_rng(seed)
    features, examples = person_features(network), LinkExamples(network)
    count = len(examples.people)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        model = GAE(Encoder(features.shape[1], dimensions))
    bias = torch.zeros((), requires_grad=True)
    optimiser = torch.optim.Adam([*model.parameters(), bias], lr=_RATE)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.05, steps)
    sampled = _tensor(features[examples.people])
    for step in range(steps):
        progress.report("learning likely collaborations", step / steps)
        seen, hidden, strangers = examples.draw(rng)
        # Use our own generator for dropout, since concurrent trainings share torch's.
        kept = torch.from_numpy(rng.random((count, dimensions), np.float32) > _DROPOUT)
        vectors = model.encode(sampled, _propagation(seen, count), kept / (1 - _DROPOUT))
        real, random = (_logits(vectors, pairs) + bias for pairs in (hidden, strangers))
        optimiser.zero_grad()
        (softplus(-real).mean() + softplus(random).mean()).backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        every_pair = np.stack(triu(network.collaborations).nonzero())
        vectors = model.encode(_tensor(features), _propagation(every_pair, network.n_people))
    return vectors.numpy(), bias.item()


def _logits(vectors: Tensor, pairs: Ints) -> Tensor:
    """GAE's inner-product decoder, by `index_select`, whose gradient is the same on every run."""
    one, other = (vectors.index_select(0, torch.from_numpy(ends)) for ends in pairs)
    return (one * other).sum(dim=1)


def _propagation(pairs: Ints, n_people: int) -> Tensor:
    """GCN's normalised adjacency, with self-loops."""
    upper = coo_array((np.ones(pairs.shape[1], np.float32), tuple(pairs)), (n_people, n_people))
    looped = (upper + upper.T + eye_array(n_people, dtype=np.float32)).tocsr()
    scale = diags_array(looped.sum(axis=1) ** -0.5)
    return _tensor(canonical(scale @ looped @ scale))


def _tensor(matrix: csr_array) -> Tensor:
    indptr, indices, data = map(torch.from_numpy, (matrix.indptr, matrix.indices, matrix.data))
    return torch.sparse_csr_tensor(indptr, indices, data, matrix.shape)
