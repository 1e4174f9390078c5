"""The engine against plain float64 models on rebuilt networks, and against itself."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import coo_array

from exes_core.definitions import SystemInputs
from exes_core.edits import (
    ADD_COLLABORATION,
    ADD_SKILL,
    COLLABORATIONS,
    KEYWORDS,
    NOBODY,
    REMOVE_COLLABORATION,
    REMOVE_KEYWORD,
    REMOVE_SKILL,
    SET_SKILL_LEVEL,
    SKILLS,
    EditSets,
    EditTable,
)
from exes_core.edits.dispatch import edited_network, edited_query
from exes_core.inquiry import Inquiry, Keyword, Query
from exes_core.probes import UNRANKED, Outcomes, Probes
from exes_platform.systems import SYSTEMS
from exes_ranker.engine import keyword_columns
from exes_ranker.engine.scoring import LEADERS
from tests.support.building import network_from_arrays
from tests.support.networks import (
    PlainRanker,
    every_edit,
    inquiry_for,
    network_of,
    random_edit_sets,
    random_network,
)
from tests.support.rankers import (
    assert_identical,
    awkward_inquiry,
    edit_sets,
    plain_gcn,
    plain_match,
    random_gcn,
)

pytestmark = pytest.mark.parametrize("name", ["gcn", "match"])

PEOPLE = [0, 1, 5, NOBODY, 12, 28, 29]


def built(name, network, seed=0):
    """The ranker, and its plain scoring function."""
    model = random_gcn(seed, network.n_skills) if name == "gcn" else None
    return SYSTEMS[name].build(SystemInputs(network, model)), plain_gcn(
        model
    ) if model else plain_match


def with_ties_closed(score):
    """Plain float64 sums leave equal people a rounding error apart, by the order of their terms."""

    def closed(network, query):
        scores = score(network, query)
        order = np.argsort(scores)
        starts = np.diff(scores[order], prepend=-np.inf) > 1e-13
        scores[order] = scores[order][starts][np.cumsum(starts) - 1]
        return scores

    return closed


@pytest.mark.parametrize("seed", range(6))
def test_outcomes_equal_the_plain_model_on_a_rebuilt_network(name, seed):
    network = random_network(seed, weighted=seed != 3)
    ranker, plain = built(name, network, seed)
    inquiry = awkward_inquiry(seed, network)
    sets = edit_sets(seed, network, inquiry, 60, largest=3 if seed % 2 else 12)
    probes = Probes.about(range(network.n_people), sets, top=8)
    found = ranker.probe(inquiry, probes)
    expected = PlainRanker(network, with_ties_closed(plain)).probe(inquiry, probes)
    np.testing.assert_allclose(found.scores, expected.scores, rtol=0, atol=2e-8)
    np.testing.assert_array_equal(found.ranks, expected.ranks)
    np.testing.assert_array_equal(found.ties, expected.ties)
    np.testing.assert_array_equal(found.listed, expected.listed)


@pytest.mark.parametrize("ops", [None, SKILLS.operations, KEYWORDS.operations])
@pytest.mark.parametrize("seed", range(4))
def test_reference_probes_give_the_same_bits(name, seed, ops):
    network = random_network(seed, people=30 + 700 * (seed == 2), weighted=seed != 3)
    ranker, inquiry = built(name, network, seed)[0], awkward_inquiry(seed, network)
    sets = edit_sets(seed, network, inquiry, 40, largest=6, **({"ops": ops} if ops else {}))
    probes = Probes.about(PEOPLE, sets, top=[0, 5, 11, 40][seed])
    assert_identical(
        ranker.probe(inquiry, probes), ranker.probe(inquiry, replace(probes, reference=True))
    )


@pytest.mark.parametrize("seed", range(3))
def test_edits_that_wake_units_or_move_late_contenders_are_exact(name, seed):
    """Most hidden units are off, and the people asked about lie on both sides of `LEADERS`."""
    network, inquiry = random_network(seed, people=400), inquiry_for(0, 3, 5)
    model = random_gcn(seed, network.n_skills)
    model.arrays["bias"] -= 0.8
    ranker = SYSTEMS[name].build(SystemInputs(network, model))
    ops = SKILLS.operations + COLLABORATIONS.operations
    sets = random_edit_sets(seed, network, inquiry.query, 80, largest=12, ops=ops)
    order = ranker.probe(inquiry, Probes.about([], EditSets.single(), top=LEADERS + 9)).listed[0]
    for person in order[[3, LEADERS - 1, -1]]:
        probes = Probes.about([person], sets, top=LEADERS if seed else 0)
        assert_identical(
            ranker.probe(inquiry, probes), ranker.probe(inquiry, replace(probes, reference=True))
        )


@pytest.mark.parametrize("top", [0, 4])
@pytest.mark.parametrize("seed", range(3))
def test_probes_about_the_leaders_miss_nobody_who_overtakes_them(name, seed, top):
    """For them a bound rules most people out. Asking about everyone switches that off."""
    network = random_network(seed, people=80, skills=6)
    ranker, inquiry = built(name, network, seed)[0], awkward_inquiry(3 * seed, network)
    table = every_edit(network, Query(()))
    table = table.take(table.among(SKILLS.operations + COLLABORATIONS.operations))
    table.weight[table.among([ADD_SKILL, SET_SKILL_LEVEL])] = 100
    sets = EditSets.from_rows(table, np.arange(len(table))[:, None])
    everyone = ranker.probe(inquiry, Probes.about(range(network.n_people), sets, top=top))
    leaders = ranker.probe(inquiry, Probes.about([], EditSets.single(), top=12)).listed[0]
    for leader in leaders:
        found = ranker.probe(inquiry, Probes.about([leader], sets, top=top))
        np.testing.assert_array_equal(found.ranks[:, 0], everyone.ranks[:, leader])
        np.testing.assert_array_equal(found.ties[:, 0], everyone.ties[:, leader])
        np.testing.assert_array_equal(found.listed, everyone.listed)


@pytest.mark.parametrize("order_only", [False, True])
def test_an_outcome_ignores_its_batch_the_order_of_edits_and_threads(name, order_only, monkeypatch):
    network = random_network(1)
    ranker, inquiry = built(name, network)[0], inquiry_for(2, 3, 7)
    sets = random_edit_sets(1, network, inquiry.query, 200, largest=5)
    probes = replace(Probes.about(PEOPLE, sets, top=0 if order_only else 4), order_only=order_only)
    monkeypatch.setenv("EXES_THREADS", "1")
    whole = ranker.probe(inquiry, probes)

    singly = [ranker.probe(inquiry, probes.take(np.array([n]))) for n in range(len(probes))]
    assert_identical(Outcomes.join(singly), whole)
    backwards = EditSets.from_lists(sets.table, [sets.rows(n)[::-1] for n in range(len(sets))])
    assert_identical(ranker.probe(inquiry, replace(probes, sets=backwards)), whole)
    monkeypatch.setenv("EXES_THREADS", "3")
    fresh = built(name, network)[0]
    with ThreadPoolExecutor(4) as pool:
        for outcomes in pool.map(lambda _: fresh.probe(inquiry, probes), range(8)):
            assert_identical(outcomes, whole)


@pytest.mark.parametrize("seed", range(3))
def test_order_only_puts_each_sets_own_people_in_their_true_order(name, seed):
    network, rng = random_network(seed), np.random.default_rng(seed)
    ranker, inquiry = built(name, network, seed)[0], awkward_inquiry(seed, network)
    sets = edit_sets(seed, network, inquiry, 150, largest=8)
    people = rng.random((len(sets), 31)).argsort(axis=1)[:, :5].astype(np.int32) - 1
    full = ranker.probe(inquiry, Probes(sets, people))
    quick = ranker.probe(inquiry, Probes(sets, people, order_only=True))
    np.testing.assert_array_equal(quick.scores, full.scores)
    np.testing.assert_array_equal(quick.ranks == UNRANKED, full.ranks == UNRANKED)
    np.testing.assert_array_equal(
        quick.ranks.argsort(axis=1, stable=True), full.ranks.argsort(axis=1, stable=True)
    )


@pytest.mark.parametrize("reference", [False, True])
def test_people_whom_edits_make_alike_tie_exactly_and_go_by_id(name, reference):
    skills = [[1, 2, 3], [3, 1, 0], [0, 2, 1], [1, 0, 3], [2, 2, 2]]
    network = network_of(skills, [(0, 1), (0, 2), (3, 1), (3, 4), (1, 2)])
    ops = [ADD_SKILL, ADD_COLLABORATION, REMOVE_COLLABORATION]
    sets = EditSets.single(EditTable.of(ops, 3, [1, 2, 4], [2, 1, 0]))
    probes = Probes.about([0, 3], sets, reference=reference)
    found = built(name, network)[0].probe(inquiry_for(0, 1), probes)
    assert found.scores[0, 0] == found.scores[0, 1]
    assert found.ties[0].tolist() == [[0, 1], [1, 0]]
    assert found.ranks[0, 1] == found.ranks[0, 0] + 1


def test_a_what_if_ranks_as_the_rebuilt_network_does(name):
    network, inquiry = random_network(4), inquiry_for(0, 5)
    sets = random_edit_sets(4, network, inquiry.query, 10, largest=10)
    found = built(name, network)[0].probe(inquiry, Probes.about(PEOPLE, sets, top=3))
    rebuilt = [
        built(name, edited_network(network, edits))[0].probe(
            Inquiry(edited_query(inquiry.query, edits)),
            Probes.about(PEOPLE, EditSets.single(), top=3),
        )
        for edits in map(sets.edits, range(len(sets)))
    ]
    np.testing.assert_array_equal(found.ranks, Outcomes.join(rebuilt).ranks)
    np.testing.assert_array_equal(found.listed, Outcomes.join(rebuilt).listed)


@pytest.mark.parametrize("how", [{"top": 2}, {"top": 2, "reference": True}, {"order_only": True}])
def test_nobody_is_ranked_once_no_known_keyword_is_left(name, how):
    network = random_network(0)
    inquiry = Inquiry(Query((Keyword(3), Keyword(network.n_skills)), unknown=("unheard of",)))
    table = EditTable.of(
        [REMOVE_KEYWORD, REMOVE_KEYWORD, ADD_SKILL],
        [NOBODY, NOBODY, 1],
        [3, network.n_skills, 0],
        [0, 0, 1],
    )
    sets = EditSets.from_lists(table, [[0], [0, 1], [0, 2], [1], []])
    probes = replace(Probes.about([0, 5], sets), **how)
    found = built(name, network)[0].probe(inquiry, probes)
    assert (found.ranks[:3] == UNRANKED).all()
    assert (found.listed[:3] == NOBODY).all()
    assert (found.ranks[3] != UNRANKED).all()
    np.testing.assert_array_equal(found.scores[3], found.scores[4])


def test_keyword_probes_work_when_few_columns_fit_in_memory(name, monkeypatch):
    network, inquiry = random_network(2), inquiry_for(1, 2)
    sets = random_edit_sets(2, network, inquiry.query, 50, ops=KEYWORDS.operations)
    probes = Probes.about(PEOPLE, sets, top=3)
    roomy = built(name, network)[0].probe(inquiry, probes)
    monkeypatch.setattr(keyword_columns, "_CELLS_KEPT", 4 * network.n_people)
    assert_identical(built(name, network)[0].probe(inquiry, probes), roomy)


def test_edits_around_a_hub_with_5000_collaborators_are_exact(name):
    rng, people = np.random.default_rng(0), 5001
    pairs = np.c_[np.zeros(people - 1, int), np.arange(1, people)]
    skills = coo_array(rng.integers(0, 3, (people, 6)))
    ids = [f"p{number:04}" for number in range(people)]
    network = network_from_arrays(ids, ids, list("abcdef"), skills, pairs)
    ops = [REMOVE_COLLABORATION, ADD_COLLABORATION, REMOVE_SKILL]
    table = EditTable.of(ops, [0, 7, 0], [9, 8, network.skills_of(0)[0]], [0, 1, 0])
    probes = Probes.about([0, 7, 9, 20], EditSets.from_lists(table, [[0], [1], [0, 1, 2]]), top=9)
    ranker, inquiry = built(name, network)[0], inquiry_for(0, 1, 2)
    found = ranker.probe(inquiry, probes)
    assert found.ties.any()
    assert_identical(found, ranker.probe(inquiry, replace(probes, reference=True)))


@pytest.mark.parametrize("extreme", [1e-6, 1e9])
def test_the_most_extreme_levels_and_keyword_weights_rank_as_the_reference_does(name, extreme):
    network = random_network(5)
    inquiry = Inquiry(Query((Keyword(0, extreme), Keyword(1), Keyword(2))))
    sets = random_edit_sets(5, network, inquiry.query, 150)
    sets.table.weight[sets.table.among([ADD_SKILL, SET_SKILL_LEVEL])] = extreme
    ranker, probes = built(name, network)[0], Probes.about(PEOPLE, sets, top=5)
    found, plain = (ranker.probe(inquiry, replace(probes, reference=r)) for r in (False, True))
    np.testing.assert_array_equal(found.ranks, plain.ranks)
    np.testing.assert_array_equal(found.listed, plain.listed)
    np.testing.assert_allclose(found.scores, plain.scores, rtol=1e-12)


def test_one_person_with_no_collaborations_and_an_empty_batch_both_work(name):
    ranker = built(name, network_of([[2.0]]))[0]
    sets = EditSets.from_lists(EditTable.of(REMOVE_SKILL, 0, 0, 0), [[], [0]])
    probes = Probes.about([0], sets, top=3)
    assert ranker.probe(inquiry_for(0), probes).listed.tolist() == [[0, NOBODY, NOBODY]] * 2
    assert ranker.probe(inquiry_for(0), probes.take(np.arange(0))).ranks.shape == (0, 1)
