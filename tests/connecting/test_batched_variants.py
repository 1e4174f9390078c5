"""Variants that share one call of a module, as they do on a GPU, against whole passes."""

import numpy as np
import pytest
import torch
from torch.nn.functional import embedding
from torch_geometric import nn
from torch_geometric.utils import degree

from exes_connectors.pyg import batches, layers
from exes_connectors.pyg.bounds import CheckedBounds
from exes_core.edits import ADD_SKILL, COLLABORATIONS, SKILLS, EditSets, EditTable
from exes_core.inquiry import Inquiry, Keyword, Query
from exes_core.probes import Outcomes, Probes
from tests.connecting.modules import (
    IN_PART,
    INQUIRY,
    PEOPLE,
    TWINS,
    WHOLE,
    WIDTH,
    Asked,
    Net,
    assert_as_whole,
    assert_same,
    probes_of,
    sage,
    system_of,
)

SIZE = 8
NO_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
DEVICES = ["cpu", pytest.param("cuda", marks=NO_GPU)]
MODULES = (
    IN_PART
    | WHOLE
    | {
        "faint mean": lambda: Net(lambda x, e, one: (h := one(x, e)) + h.mean(0) / 1000, sage()),
        "max pooled": lambda: Net(
            lambda x, e, one: (h := one(x, e)) + nn.global_max_pool(h, None), sage()
        ),
        "top degree": lambda: Net(
            lambda x, e, one: one(x, e) + (d := degree(e[1], len(x))[:, None]) / (1 + d.max()),
            sage(),
        ),
        "softmax": lambda: Asked(lambda x, e, q, one: (one(x, e) @ q).softmax(0), sage()),
        "by id": lambda: Asked(
            lambda x, e, q, one, table: (
                one(x + table(torch.arange(len(x), device=x.device)), e) @ q
            ),
            sage(),
            torch.nn.Embedding(PEOPLE, WIDTH),
        ),
        "no layers": lambda: Net(lambda x, e, one: one(x), torch.nn.Linear(WIDTH, WIDTH)),
    }
)
APART = [
    "sage",
    "gat",
    "gcn",
    "one way",
    "by similarity",
    "query first",
    "then two hops",
    "two hops",
    "no layers",
]
MIXING = ["faint mean", "max pooled", "top degree", "softmax", "by id", "layer norm", "mean inside"]
EIGHT = Probes.about(
    [5],
    EditSets.from_rows(
        EditTable.of(ADD_SKILL, TWINS[0], 0, np.arange(1, 9)), np.arange(8)[:, None]
    ),
)


@pytest.fixture(autouse=True)
def batching_on_the_cpu(monkeypatch):
    monkeypatch.setitem(batches._LARGEST, "cpu", SIZE)


def watched(name, device="cpu", room=np.inf):
    """A system past its parity checks, and how many copies each later call of its module has."""
    system, copies = system_of(MODULES[name], device=device), []

    def note(_, given):
        if len(given[0]) >= PEOPLE:
            copies.append(len(given[0]) // PEOPLE)
        if len(given[0]) > room * PEOPLE:
            raise torch.OutOfMemoryError

    for family in (SKILLS, COLLABORATIONS):
        system.probe(INQUIRY, probes_of(0, 2, family.operations))
    system.loaded.register_forward_pre_hook(note)
    return system, copies


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", [*APART, *MIXING])
def test_ranks_are_those_of_whole_passes_and_only_local_modules_are_batched(name, device):
    system, copies = watched(name, device)
    for operations in (SKILLS.operations, COLLABORATIONS.operations, None):
        copies.clear()
        assert_as_whole(system, probes_of(1, 12, operations))
        assert not operations or (max(copies) > 1) == (name in APART)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("name", ["gcn", "query last"])
def test_an_outcome_does_not_depend_on_the_rest_of_its_batch(name, device):
    inquiry = Inquiry(Query((Keyword(1, least=3), Keyword(2))))
    system = system_of(MODULES[name], device=device)
    probes, order = probes_of(3, 30, inquiry=inquiry), np.random.default_rng(0).permutation(30)
    alone = Outcomes.join([system.probe(inquiry, probes.take(order[[n]])) for n in range(30)])
    assert_same(system.probe(inquiry, probes.take(order)), alone)


def test_a_batch_is_one_call_in_which_layers_see_only_changed_rows():
    (system, copies), rows = watched("gcn"), []
    system.loaded.convs[0].lin.register_forward_pre_hook(lambda _, x: rows.append(len(x[0])))
    system.probe(INQUIRY, EIGHT)
    assert copies == [SIZE]
    assert max(rows) == layers._FEWEST_ROWS


@pytest.mark.parametrize("name", ["gcn", "no layers"])
def test_rounding_in_a_batch_breaks_no_tie(name):
    system, copies = watched(name)

    def rounded_otherwise(_, given, output):
        if len(output) > 3 * PEOPLE:
            output[TWINS[-1] :: PEOPLE, ::2] *= 1 + 1.5e-6

    system.loaded.register_forward_hook(rounded_otherwise)
    assert_as_whole(system, Probes.about(TWINS, EIGHT.sets))
    assert copies[0] == SIZE


def test_a_batch_is_halved_when_memory_runs_out_and_then_grows_again():
    system, copies = watched("gcn", room=3)
    found = system.probe(INQUIRY, EIGHT)
    assert copies == [8, 4, 2, 2, 2, 2]
    copies.clear()
    assert_same(system.probe(INQUIRY, EIGHT), found)
    assert copies == [3, 3, 2]
    assert_as_whole(watched("gcn", room=1)[0], EIGHT)


def test_free_memory_decides_the_size(monkeypatch):
    monkeypatch.setattr(batches, "_free_bytes", lambda device: 3500 * batches._HEADROOM)
    sized = batches.Batches(torch.device("cuda"))
    found = sized.run(range(7), lambda batch: [len(batch)] * len(batch), nbytes=1000)
    assert list(found) == [3, 3, 3, 3, 3, 3, None]


def test_a_cpu_runs_one_variant_at_a_time(monkeypatch):
    monkeypatch.undo()
    system, copies = watched("gcn")
    system.probe(INQUIRY, EIGHT)
    assert copies == [1] * 8


@pytest.mark.parametrize(
    "look_up",
    [
        lambda table, index: table[index],
        lambda table, index: table.T[:, index].T,
        lambda table, index: table.index_select(dim=0, index=index),
        lambda table, index: torch.gather(table, 0, index[:, None].expand(-1, 2)),
        lambda table, index: embedding(index, table),
    ],
)
def test_an_index_out_of_range_is_refused_before_it_reaches_the_device(look_up):
    table = torch.arange(6.0).reshape(3, 2)
    with CheckedBounds():
        assert look_up(table, torch.tensor([2])).tolist() == [[4, 5]]
        with pytest.raises(IndexError, match="beyond the 3 rows"):
            look_up(table, torch.tensor([3]))
