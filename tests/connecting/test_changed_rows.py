"""Probes that recompute only a module's changed rows, against whole passes."""

import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch_geometric import nn

from exes_client.schemas.connections import Code
from exes_connectors.pyg import layers
from exes_connectors.pyg.system import ModuleSystem
from exes_core.definitions import SystemInputs
from exes_core.edits import ADD_SKILL, COLLABORATIONS, SKILLS, EditSets, EditTable
from exes_core.inquiry import Inquiry, Keyword, Query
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


def sage(kind=nn.SAGEConv, **options):
    return kind(WIDTH, WIDTH, **options)


def stacked(x, edges, first, second):
    return second(first(x, edges).relu_(), edges)


def weighted(x, edges, layer):
    return layer(x, edges, edge_weight=1 + x[edges[0], 1])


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


def system_of(make, network=NETWORK):
    torch.manual_seed(0)
    return ModuleSystem("mine", Code(module="my:model"), make(), SystemInputs(network))


def probes_of(seed, count, ops=None, inquiry=INQUIRY):
    sets = random_edit_sets(seed, NETWORK, inquiry.query, count, 3, ops)
    people = [[*sets.edits(n).person, 5, 6, 7][:3] for n in range(count)]
    return Probes(sets, np.array(people, np.int32), top=5)


def assert_as_whole(system, probes, inquiry=INQUIRY):
    found, true = (system.probe(inquiry, replace(probes, reference=r)) for r in (False, True))
    for name in ("ranks", "ties", "listed"):
        np.testing.assert_array_equal(getattr(found, name), getattr(true, name), name)
    np.testing.assert_allclose(found.scores, true.scores, 1e-5, 1e-5)


@pytest.fixture
def parts(monkeypatch):
    """The outputs that were patched from a part of the network."""
    made, patch = [], layers.Call.patch

    def noting(*given):
        if (output := patch(*given)) is not None:
            made.append(output)
        return output

    monkeypatch.setattr(layers.Call, "patch", noting)
    return made


@pytest.mark.parametrize("name", [*IN_PART, *WHOLE])
def test_ranks_are_those_of_whole_passes(name, parts):
    system = system_of((IN_PART | WHOLE)[name])
    assert_as_whole(system, probes_of(1, 20))
    for family in (SKILLS, COLLABORATIONS):
        parts.clear()
        assert_as_whole(system, probes_of(2, 8, family.operations))
        assert bool(parts) == (name in IN_PART)


@pytest.mark.parametrize("name", ["gcn", "query first"])
def test_least_levels_and_other_queries_have_their_own_record(name):
    system = system_of(IN_PART[name])
    for least in (0, 3, 6, 0):
        inquiry = Inquiry(Query((Keyword(1, least=least), Keyword(2 + least // 3))))
        assert_as_whole(system, probes_of(least, 15, inquiry=inquiry), inquiry)


@pytest.mark.parametrize("name", ["sage", "gat", "gcn", "gated"])
@pytest.mark.parametrize("fewest_rows", [1, layers._FEWEST_ROWS])
def test_rounding_breaks_no_tie(name, fewest_rows, monkeypatch):
    monkeypatch.setattr(layers, "_FEWEST_ROWS", fewest_rows)
    table = EditTable.of(ADD_SKILL, TWINS * 8, 0, np.repeat(np.arange(1, 9) / 3, 3))
    sets = EditSets.from_rows(table, np.arange(24).reshape(8, 3))
    assert_as_whole(system_of(IN_PART[name]), Probes.about(TWINS, sets))


def test_rounding_that_the_parity_check_missed_breaks_no_tie(monkeypatch):
    system, patch = system_of(IN_PART["gcn"]), layers.Call.patch
    assert_as_whole(system, probes_of(2, 8, SKILLS.operations))

    def rounded_otherwise(*given):
        output = patch(*given)
        output[TWINS[-1], ::2] *= 1 + 4e-7
        return output

    monkeypatch.setattr(layers.Call, "patch", rounded_otherwise)
    table = EditTable.of(ADD_SKILL, TWINS[0], 0, np.arange(1, 9))
    assert_as_whole(system, Probes.about(TWINS, EditSets.from_rows(table, np.arange(8)[:, None])))


def test_a_reference_and_an_edit_of_a_hub_take_whole_passes(parts):
    system = system_of(IN_PART["sage"], sparse_network(hub=True))
    skill = np.flatnonzero(system.network.skills[[HUB]].toarray()[0] == 0)[0]
    of_hub, of_twin = (
        Probes.about([5], EditSets.single(EditTable.of(ADD_SKILL, *cell, 99)))
        for cell in ((HUB, skill), (TWINS[0], 0))
    )
    system.probe(INQUIRY, of_twin)
    parts.clear()
    assert_as_whole(system, of_hub)
    system.probe(INQUIRY, replace(of_twin, reference=True))
    assert not parts
    system.probe(INQUIRY, of_twin)
    assert parts


def test_a_cache_is_neither_read_nor_changed_and_the_module_is_left_as_it_was():
    module = IN_PART["cached"]().eval()
    plain = copy.deepcopy(module)
    for layer in plain.convs:
        layer.cached = False
    module(torch.ones(2, WIDTH), torch.tensor([[0], [1]]))

    def state():
        return [{key: id(value) for key, value in vars(m).items()} for m in module.modules()]

    before, probes = state(), probes_of(3, 15)
    found, true = (system_of(lambda m=m: m).probe(INQUIRY, probes) for m in (module, plain))
    np.testing.assert_array_equal(found.ranks, true.ranks)
    assert state() == before
