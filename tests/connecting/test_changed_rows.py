"""Probes that recompute only a module's changed rows, against whole passes."""

import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from torch.nn.functional import dropout

from exes_connectors.pyg import layers
from exes_core.edits import ADD_SKILL, COLLABORATIONS, SET_SKILL_LEVEL, SKILLS, EditSets, EditTable
from exes_core.inquiry import Inquiry, Keyword, Query
from exes_core.probes import Probes
from tests.connecting.modules import (
    HUB,
    IN_PART,
    INQUIRY,
    NETWORK,
    PEOPLE,
    TWINS,
    WHOLE,
    WIDTH,
    Asked,
    ByMaximum,
    Net,
    assert_as_whole,
    assert_same,
    probes_of,
    sage,
    sparse_network,
    system_of,
)
from tests.support.networks import network_of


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


def test_a_layer_that_scales_by_the_highest_level_sees_a_new_one():
    # The samples' people are far below the highest level, which every part has.
    skills = np.ones((PEOPLE, WIDTH))
    skills[:, 0] = 9
    network = network_of(skills, list(zip(*NETWORK.collaborations.nonzero(), strict=True)))
    system = system_of(lambda: Net(lambda x, e, one: one(x, e), sage(ByMaximum)), network)
    raised = EditSets.single(EditTable.of(SET_SKILL_LEVEL, 5, 1, 30))
    assert_as_whole(system, Probes.about([5, 6], raised))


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


@pytest.mark.parametrize(
    ("in_place", "plain"),
    [
        (lambda x, e, q, one: one(x.log1p_(), e) @ q, lambda x, e, q, one: one(x.log1p(), e) @ q),
        (
            lambda x, e, q, one: one(x, e.floor_divide_(2)) @ q,
            lambda x, e, q, one: one(x, e // 2) @ q,
        ),
    ],
    ids=["features", "edges"],
)
def test_a_module_that_changes_its_inputs_spoils_no_later_probe(in_place, plain):
    found, true = (
        system_of(lambda run=run: Asked(run, sage())).probe(INQUIRY, probes_of(4, 15))
        for run in (in_place, plain)
    )
    assert_same(found, true)


def test_dropout_that_ignores_eval_mode_takes_whole_passes(parts):
    system = system_of(lambda: Net(lambda x, e, one: dropout(one(x, e), 0.1), sage()))
    probes = probes_of(2, 8, SKILLS.operations)
    system.probe(INQUIRY, probes)
    parts.clear()
    first, second = (system.probe(INQUIRY, probes) for _ in range(2))
    assert not parts
    assert not np.array_equal(first.scores, second.scores)


def test_a_compiled_module_is_still_given_the_query():
    make, probes = IN_PART["query last"], probes_of(4, 8)
    # Only the wrapper matters here, and compiling takes seconds.
    with torch.compiler.set_stance("force_eager"):
        found = system_of(lambda: torch.compile(make(), backend="eager")).probe(INQUIRY, probes)
    assert_same(found, system_of(make).probe(INQUIRY, probes))
