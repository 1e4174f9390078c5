"""What the explainer relies on, of every system. A new built-in one is tested without a change
here; a new connector needs a line in conftest.py."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from exes_client.errors import BadInput
from exes_core.edits import NOBODY, REMOVE_KEYWORD, EditSets, EditTable
from exes_core.edits.dispatch import edited_network, edited_query
from exes_core.probes import UNRANKED, Outcomes, Probes
from exes_platform.systems import CONNECTORS, definitions
from tests.support.networks import inquiry_for, random_edit_sets

TOP = 5


@pytest.fixture(params=["everyone", "most", "few"])
def inquiry(request, system, network):
    share = {"everyone": 1, "most": 0.8, "few": 0.3}[request.param]
    eligible = np.random.default_rng(1).random(network.n_people) < share
    eligible[3] = True
    bits = None if eligible.all() else np.packbits(eligible).tobytes()
    return inquiry_for(
        5, 12, 20, eligible_bits=bits, leader=3 if system.traits.needs_leader else None
    )


@pytest.fixture
def probes(system, network, inquiry):
    sets = random_edit_sets(2, network, inquiry.query, 14)
    people = [*range(network.n_people), NOBODY]
    return Probes.about(people, sets, top=0 if system.traits.forms_teams else TOP)


def assert_same(one, other):
    """Teams are padded to the longest of their batch, so join them first."""
    both = Outcomes.join([one, other])
    for name, values in vars(both).items():
        if values is not None:
            np.testing.assert_allclose(
                values[: len(one)], values[len(one) :], 1e-6, 1e-9, err_msg=name
            )


def test_every_connector_is_covered(workspace):
    offered = definitions(workspace.tenant, "net", workspace.tenant.store.catalogue("net"))
    connections = [each.connection for each in offered.values() if each.connection]
    names = set(CONNECTORS) - {"opensearch"}  # It needs a server: see tests/opensearch.
    assert all(any(getattr(each, name, None) for each in connections) for name in names)


def test_a_row_depends_on_neither_its_batch_nor_other_threads(system, inquiry, probes):
    backwards = [probes.take(np.array([row])) for row in reversed(range(len(probes)))]
    with ThreadPoolExecutor(3) as pool:
        alone = list(pool.map(lambda one: system.probe(inquiry, one), backwards))
    assert_same(system.probe(inquiry, probes), Outcomes.join(alone[::-1]))


def test_no_shortcut_changes_an_outcome(system, inquiry, probes):
    assert_same(
        system.probe(inquiry, probes), system.probe(inquiry, replace(probes, reference=True))
    )


def test_a_probe_equals_the_system_on_the_edited_network(build, system, network, inquiry, probes):
    found = system.probe(inquiry, probes)
    for row in range(0, len(probes), 2):
        edits = probes.sets.edits(row)
        asked = replace(inquiry, query=edited_query(inquiry.query, edits))
        unedited = Probes(EditSets.single(), probes.people[:1], probes.top)
        expected = build(edited_network(network, edits)).probe(asked, unedited)
        assert sorted(found.listed_for(row)) == sorted(expected.listed_for(0))
        if found.ranks is not None:
            np.testing.assert_array_equal(found.ranks[row], expected.ranks[0])


def test_only_the_eligible_are_picked_and_each_once(system, network, inquiry, probes):
    found, eligible = system.probe(inquiry, probes), inquiry.eligible(network.n_people)
    lists = [found.listed_for(row) for row in range(len(probes))]
    assert any(map(len, lists))
    assert all(eligible[each].all() and len(set(each)) == len(each) for each in lists)
    assert (found.ranks is None) == system.traits.forms_teams


def test_ranks_ties_and_the_list_follow_from_the_scores(system, network, inquiry, probes):
    found = system.probe(inquiry, probes)
    for row in range(0 if found.ranks is None else len(probes)):
        ranked = np.flatnonzero(found.ranks[row] != UNRANKED)
        order = ranked[np.argsort(found.ranks[row, ranked])]
        assert inquiry.eligible(network.n_people)[order].all()
        assert found.ranks[row, order].tolist() == list(range(1, len(order) + 1))
        assert found.listed_for(row).tolist() == order[:TOP].tolist()
        if found.scores is not None:
            scores = found.scores[row]
            assert order.tolist() == sorted(ranked, key=lambda person: (-scores[person], person))
            for person in ranked:
                equal = ranked[scores[ranked] == scores[person]]
                assert found.ties[row, person].tolist() == [
                    sum(equal < person),
                    sum(equal > person),
                ]


def test_asking_for_the_order_only_gives_the_true_order(system, inquiry, probes):
    some = replace(probes, people=np.ascontiguousarray(probes.people[:, 1::5]), top=0)
    true, rough = (system.probe(inquiry, replace(some, order_only=flag)) for flag in (False, True))
    if true.ranks is None:
        assert_same(true, rough)
    else:
        np.testing.assert_array_equal(
            *(each.ranks.argsort(kind="stable") for each in (true, rough))
        )
        np.testing.assert_array_equal(true.ranks == UNRANKED, rough.ranks == UNRANKED)


def test_an_empty_query_picks_nobody(system, inquiry, probes):
    asked = [keyword.skill for keyword in inquiry.query.keywords]
    sets = EditSets.single(EditTable.of(REMOVE_KEYWORD, NOBODY, asked, 0))
    found = system.probe(inquiry, Probes(sets, probes.people[:1], probes.top))
    assert not len(found.listed_for(0))
    assert found.ranks is None or (found.ranks == UNRANKED).all()


def test_edits_that_it_declares_to_ignore_change_nothing(system, inquiry, probes):
    sets, heeded = probes.sets, probes.sets.table.among(system.traits.responds_to)
    kept = [sets.rows(row)[heeded[sets.rows(row)]] for row in range(len(sets))]
    without = replace(probes, sets=EditSets.from_lists(sets.table, kept))
    assert_same(system.probe(inquiry, probes), system.probe(inquiry, without))


def test_an_unknown_operation_raises(system, inquiry):
    with pytest.raises(BadInput, match="No operation"):
        system.probe(inquiry, Probes.about([1], EditSets.single(EditTable.of(99, 1, 2, 1))))
