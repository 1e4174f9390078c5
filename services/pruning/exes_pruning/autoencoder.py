"""A graph auto-encoder (Kipf and Welling, 2016) over people's skills and collaborations."""

import warnings

import numpy as np
import torch
from scipy.sparse import coo_array, csr_array, diags_array, eye_array, triu
from scipy.sparse.csgraph import breadth_first_order
from torch import Tensor
from torch.nn.functional import softplus
from torch_geometric.nn import GAE, GCNConv

from exes_core.arrays import Floats, Ints, canonical
from exes_core.network import Network
from exes_core.progress import Progress
from exes_pruning.vectors import held, unit_rows

_MOST_PEOPLE = 50_000
"""Beyond this, train on a connected part of the network; the encoder then serves for all of it."""
_HIDDEN_SHARE = 0.2
_MOST_PAIRS = 16_384


class Encoder(torch.nn.Module):
    def __init__(self, n_skills: int, dimensions: int) -> None:
        super().__init__()
        self.skill_vectors = torch.nn.Parameter(torch.randn(n_skills, dimensions) * 0.3)
        self.first = GCNConv(dimensions, dimensions, normalize=False)
        self.second = GCNConv(dimensions, dimensions, normalize=False)

    def forward(self, profiles: Tensor, signatures: Tensor, adjacency: Tensor) -> Tensor:
        own = profiles @ self.skill_vectors + signatures
        near: Tensor = self.first(own, adjacency)
        return near + self.second(near.relu(), adjacency)  # type: ignore[no-any-return]


def fit(
    network: Network, dimensions: int, steps: int, seed: int, progress: Progress
) -> tuple[Floats, float]:
    """(people, dimensions) vectors, and the bias to add to their dot products."""
    rng = np.random.default_rng(seed)
    profiles = canonical(unit_rows(held(network.skills)))
    people = _training_people(network)
    pairs = np.stack(triu(network.collaborations[people][:, people]).nonzero())
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        model = GAE(Encoder(network.n_skills, dimensions))
    bias = torch.zeros((), requires_grad=True)
    # What is learnt of each person beyond their skills, such as which group they work in.
    signatures = torch.zeros(len(people), dimensions, requires_grad=True)
    optimiser = torch.optim.Adam([*model.parameters(), bias, signatures], lr=0.01)
    features = _tensor(profiles[people])
    for step in range(steps):
        progress.report("learning likely collaborations", step / steps)
        # The pairs to predict are hidden from the encoder, as future collaborations will be.
        shuffled = pairs[:, rng.permutation(pairs.shape[1])]
        count = int(np.clip(pairs.shape[1] * _HIDDEN_SHARE, 1, _MOST_PAIRS))
        hidden, seen = shuffled[:, :count], shuffled[:, count:]
        strangers = np.stack(
            [rng.permutation(hidden.ravel())[:count], rng.integers(len(people), size=count)]
        )
        vectors = model.encode(features, signatures, _propagation(seen, len(people)))
        real, random = (
            model.decode(vectors, torch.from_numpy(some).long(), sigmoid=False) + bias
            for some in (hidden, strangers)
        )
        optimiser.zero_grad()
        (softplus(-real).mean() + softplus(random).mean()).backward()
        optimiser.step()
    with torch.no_grad():
        everyone = torch.zeros(network.n_people, dimensions)
        everyone[people] = signatures
        every_pair = np.stack(triu(network.collaborations).nonzero())
        vectors = model.encode(
            _tensor(profiles), everyone, _propagation(every_pair, network.n_people)
        )
    return vectors.numpy(), bias.item()


def _training_people(network: Network) -> Ints:
    if network.n_people <= _MOST_PEOPLE:
        return np.arange(network.n_people)
    hub = np.diff(network.collaborations.indptr).argmax()
    reached = breadth_first_order(network.collaborations, hub, return_predecessors=False)
    return np.sort(reached[:_MOST_PEOPLE]).astype(np.int64)


def _propagation(pairs: Ints, n_people: int) -> Tensor:
    """GCN's normalised adjacency, with self-loops."""
    upper = coo_array((np.ones(pairs.shape[1], np.float32), tuple(pairs)), (n_people, n_people))
    looped = (upper + upper.T + eye_array(n_people, dtype=np.float32)).tocsr()
    scale = diags_array(looped.sum(axis=1) ** -0.5)
    return _tensor(canonical(scale @ looped @ scale))


def _tensor(matrix: csr_array) -> Tensor:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # "CSR is in beta"
        parts = (matrix.indptr, matrix.indices, matrix.data)
        indptr, indices, data = map(torch.from_numpy, parts)
        return torch.sparse_csr_tensor(indptr, indices, data, matrix.shape)
