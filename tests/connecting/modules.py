"""PyG modules such as customers write, and a network small enough to probe them on."""

from dataclasses import replace

import numpy as np
import torch
from torch.nn.functional import cosine_similarity
from torch_geometric import nn

from exes_client.schemas.connections import Code
from exes_connectors.pyg.system import ModuleSystem
from exes_core.definitions import SystemInputs
from exes_core.probes import Probes
from tests.support.networks import inquiry_for, network_of, random_edit_sets

PEOPLE, WIDTH, HUB = 200, 8, 0
TWINS = [PEOPLE - 3, PEOPLE - 2, PEOPLE - 1]
INQUIRY = inquiry_for(1, 2)


def sparse_network(hub=False):
    """The last three people are alike, and collaborate only with each other."""
    rng = np.random.default_rng(0)
    skills = rng.integers(1, 9, (PEOPLE, WIDTH)) * (rng.random((PEOPLE, WIDTH)) < 0.6)
    skills[TWINS] = [0, 3, 1, 0, 2, 0, 5, 7]
    pairs = [(a, b) for a, b in rng.integers(0, TWINS[0], (260, 2)) if a != b]
    pairs += [(a, b) for a in TWINS for b in TWINS if a < b]
    return network_of(skills, pairs + [(HUB, other) for other in range(1, TWINS[0]) if hub])


NETWORK = sparse_network()


class Net(torch.nn.Module):
    def __init__(self, run, *parts):
        super().__init__()
        self.run, self.parts = run, torch.nn.ModuleList(parts)

    def forward(self, x, edge_index):
        return self.run(x, edge_index, *self.parts)


class Asked(Net):
    def forward(self, x, edge_index, query):
        return self.run(x, edge_index, query, *self.parts)


class Centred(nn.SAGEConv):
    def forward(self, x, edge_index):
        return super().forward(x - x.mean(0) / 2, edge_index)


class Positional(nn.SAGEConv):
    def forward(self, x, edge_index):
        return super().forward(x, edge_index) + (torch.arange(len(x)) % 7)[:, None]


class ByDegree(nn.SAGEConv):
    def forward(self, x, edge_index):
        degrees = torch.bincount(edge_index[1], minlength=len(x))
        return super().forward(x / (1 + degrees[:, None]), edge_index)


class Remembering(nn.SAGEConv):
    def forward(self, x, edge_index):
        self.mean = x.mean(0)
        return super().forward(x, edge_index)


class ByMaximum(nn.SAGEConv):
    def forward(self, x, edge_index):
        return super().forward(x / x.max(), edge_index)


def sage(kind=nn.SAGEConv, **options):
    return kind(WIDTH, WIDTH, **options)


def stacked(x, edges, first, second):
    return second(first(x, edges).relu_(), edges)


def weighted(x, edges, layer):
    return layer(x, edges, edge_weight=1 + x[edges[0], 1])


def by_similarity(x, edges, first, second):
    weights = 1 + cosine_similarity(x[edges[0]], x[edges[1]])
    return second(first(x, edges, weights), edges, weights)


IN_PART = {
    "sage": lambda: nn.GraphSAGE(WIDTH, 16, 2, aggr="max"),
    "gat": lambda: nn.GAT(WIDTH, 16, 2, heads=2),
    "gcn": lambda: nn.GCN(WIDTH, 16, 2, norm="batch_norm", jk="cat"),
    "gin": lambda: nn.GIN(WIDTH, 16, 2, act="tanh"),
    "cached": lambda: nn.GCN(WIDTH, 16, 2, cached=True, improved=True),
    "no loops": lambda: nn.GCN(WIDTH, 16, 2, add_self_loops=False),
    "gated": lambda: Net(stacked, sage(nn.ResGatedGraphConv), sage(nn.TransformerConv)),
    "called twice": lambda: Net(lambda x, e, one: stacked(x, e, one, one), sage()),
    "one way": lambda: Net(
        lambda x, e, one: one(x, e[:, e[0] < e[1]]), sage(nn.GCNConv, flow="target_to_source")
    ),
    "edge weights": lambda: Net(weighted, sage(nn.GCNConv)),
    "pooled": lambda: Net(lambda x, e, one: (h := one(x, e)) + h.mean(0), sage()),
    "then two hops": lambda: Net(stacked, sage(), nn.APPNP(2, 0.1, cached=True)),
    "graph norm": lambda: nn.GraphSAGE(WIDTH, 16, 2, norm="graph_norm"),
    "layer norm": lambda: nn.GraphSAGE(WIDTH, 16, 2, norm="layer_norm"),
    "gatv2": lambda: nn.GAT(WIDTH, 16, 2, v2=True, heads=2, jk="max", dropout=0.5),
    "residual": lambda: Net(lambda x, e, a, b: (h := x + a(x, e)) + b(h, e), sage(), sage()),
    "by similarity": lambda: Net(by_similarity, sage(nn.GCNConv), sage(nn.GraphConv)),
    "query first": lambda: Asked(lambda x, e, q, one: one(x * q, e).sum(1), sage()),
    "query last": lambda: Asked(lambda x, e, q, one: one(x, e) @ q, sage()),
}
WHOLE = {
    "two hops": lambda: Net(lambda x, e, one: one(x, e), sage(nn.SGConv, K=2, cached=True)),
    "mean inside": lambda: Net(lambda x, e, one: one(x, e), sage(Centred)),
    "own degrees": lambda: Net(lambda x, e, one: one(x, e), sage(ByDegree)),
    "by position": lambda: Net(lambda x, e, one: one(x, e), sage(Positional)),
    "side effect": lambda: Net(lambda x, e, one: one(x, e) + one.mean, sage(Remembering)),
    "two results": lambda: Net(
        lambda x, e, one: one(x, e, return_attention_weights=True)[0], sage(nn.GATConv)
    ),
}


def system_of(make, network=NETWORK, device="cpu"):
    torch.manual_seed(0)
    code = Code(module="my:model", device=device)
    return ModuleSystem("mine", code, make(), SystemInputs(network))


def probes_of(seed, count, ops=None, inquiry=INQUIRY):
    sets = random_edit_sets(seed, NETWORK, inquiry.query, count, 3, ops)
    people = [[*sets.edits(n).person, 5, 6, 7][:3] for n in range(count)]
    return Probes(sets, np.array(people, np.int32), top=5)


def assert_as_whole(system, probes, inquiry=INQUIRY):
    assert_same(*(system.probe(inquiry, replace(probes, reference=r)) for r in (False, True)))


def assert_same(found, true):
    for name in ("ranks", "ties", "listed"):
        np.testing.assert_array_equal(getattr(found, name), getattr(true, name), name)
    np.testing.assert_allclose(found.scores, true.scores, 1e-5, 1e-5)
