from itertools import combinations

import numpy as np
import pytest

from exes_core.edits import (
    ADD_COLLABORATION,
    ADD_KEYWORD,
    ADD_SKILL,
    REMOVE_COLLABORATION,
    REMOVE_SKILL,
    EditSets,
)
from exes_core.edits.dispatch import cell_keys
from exes_core.probes import Probes
from exes_core.selection import nth_combinations
from tests.support.explaining import (
    Recording,
    TangledRanker,
    ask,
    edits_of,
    irreducible_flips,
    keys_of,
    over_of,
    picked,
    thesis_space,
)
from tests.support.networks import (
    PlainRanker,
    case_for,
    inquiry_for,
    network_of,
    random_network,
    spread_match,
)

OPS = [ADD_SKILL, REMOVE_SKILL, ADD_KEYWORD, ADD_COLLABORATION, REMOVE_COLLABORATION]


def tangled_case(seed, **system):
    network = random_network(seed, people=10, skills=7, weighted=False)
    return case_for(network, TangledRanker(network, seed, **system), inquiry_for(0, 1))


def counterfactuals(case, person, op, **options):
    limits = {"operations": [op.label], **options.pop("constraints", {})}
    return ask(case, person, "counterfactual", over_of(op), constraints=limits, **options)


def cell_sets(case, result):
    return [frozenset(cell_keys(edits_of(case, each)).tolist()) for each in result.counterfactuals]


@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize("scores", [True, False])
def test_no_claim_of_minimality_is_false_on_non_monotone_systems_at_any_budget(op, scores):
    claims = set()
    for seed in range(14):
        case, person = tangled_case(seed, scores=scores, cheap=seed % 2 == 0), seed % 7
        space = thesis_space(case, person, op)
        truth = irreducible_flips(case, person, space, 3)
        for budget in (12, 60, 400, 20_000):
            result = counterfactuals(case, person, op, budget=budget, max_edits=3)
            assert result.probes <= budget
            assert result.space.edits == len(space)
            if result.reason in ("space", "constraints"):
                assert not truth
            for each, cells in zip(result.counterfactuals, cell_sets(case, result), strict=True):
                claims.add((each.minimality, len(cells) > 1))
                if each.minimality != "unchecked":
                    assert cells in truth
                if each.minimality == "proven":
                    assert len(cells) == len(truth[0])
    assert ("proven", True) in claims


@pytest.mark.parametrize("op", OPS)
@pytest.mark.parametrize("method", ["auto", "exhaustive"])
def test_an_ample_budget_finds_the_smallest_answers_and_as_many_as_exist(op, method):
    for seed in range(12):
        case, person = tangled_case(seed), seed % 7
        truth = irreducible_flips(case, person, thesis_space(case, person, op), 3)
        result = counterfactuals(case, person, op, method=method, max_edits=3)
        found = cell_sets(case, result)
        assert list(map(len, found)) == list(map(len, truth[:5]))
        assert len(set(found)) == len(found)
        assert not truth or result.counterfactuals[0].minimality == "proven"
        assert (result.reason is None) == bool(truth)


@pytest.mark.parametrize("method", ["auto", "beam", "exhaustive"])
@pytest.mark.parametrize("over", ["skills", "query", "collaborations"])
@pytest.mark.parametrize("rank", [3, 4])
def test_each_answer_flips_the_decision_and_was_confirmed_by_reference(method, over, rank):
    network = random_network(5, people=12, skills=6)
    system = Recording(PlainRanker(network, spread_match))
    case = case_for(network, system, inquiry_for(0, 1))
    person = np.argsort(-spread_match(network, case.inquiry.query), kind="stable")[rank - 1]
    result = ask(case, person, "counterfactual", over, method=method, answers=2, max_edits=2)
    assert (result.decision.selected, result.decision.rank) == (rank <= 3, rank)
    assert result.counterfactuals
    assert result.probes == len({*system.sets()}) or over == "skills"  # Levels share a key.
    for each in result.counterfactuals:
        edits = edits_of(case, each)
        assert keys_of(edits) in system.sets(reference=True)
        assert picked(case, person, EditSets.single(edits))[0] != result.decision.selected
        assert (each.rank <= 3) != result.decision.selected
        assert result.person in (each.leaves if result.decision.selected else each.joins)
        assert {*each.picked, *each.leaves} <= {named.person for named in result.people}
        assert (each.minimality == "unchecked") == (method == "beam")


def planted(size, cheap=True):
    """Person 1 overtakes person 0 only with all of some skills, and no fewer give any sign."""
    network = network_of(np.eye(3, 14), [(1, 2)])

    def score(network, query):
        return [1, 2 * (network.skills[[1]].toarray()[0, -size:] > 0).all(), -1]

    return case_for(network, PlainRanker(network, score, cheap), inquiry_for(0), k=1)


@pytest.mark.parametrize("size", [2, 3])
def test_edits_that_only_work_together_are_found_and_proven(size):
    result = ask(planted(size), 1, "counterfactual", "skills", radius=0, answers=1, max_edits=3)
    (only,) = result.counterfactuals
    assert sorted(edit.skill for edit in only.edits) == ["s011", "s012", "s013"][-size:]
    assert only.minimality == "proven"


def test_a_costly_system_with_no_scores_is_explained_within_its_budget():
    network = random_network(3, people=200, skills=150, weighted=False)
    case = case_for(
        network, TangledRanker(network, 3, cheap=False, scores=False), inquiry_for(0), 10
    )
    person = np.argsort(-case.system.base)[13]
    result = ask(case, person, "counterfactual", "skills")
    assert result.probes <= result.parameters.budget == 500
    assert len(result.counterfactuals) == 5
    assert {each.minimality for each in result.counterfactuals} <= {"proven", "irreducible"}


def test_answers_come_smallest_first_then_their_own_and_then_most_plausible():
    for seed in range(8):
        found = counterfactuals(tangled_case(seed), 2, ADD_SKILL).counterfactuals
        others = [sum(edit.person != "p002" for edit in each.edits) for each in found]
        order = [
            (len(each.edits), count, -np.log(each.plausibility).round(9))
            for each, count in zip(found, others, strict=True)
        ]
        assert order == sorted(order)
        assert all(len(each.plausibilities) == len(each.edits) for each in found)


def test_answers_name_different_skills_when_they_can():
    network = network_of(np.eye(5, 9), [(1, 2), (1, 3), (1, 4)])

    def score(network, query):
        return [1, 2 * network.skills[:, 5:8].sum(), 0, 0, 0]

    case = case_for(network, PlainRanker(network, score), inquiry_for(0), k=1)
    result = ask(case, 1, "counterfactual", "skills", answers=3)
    assert {each.edits[0].skill for each in result.counterfactuals} == {"s005", "s006", "s007"}


def test_a_mixed_answer_is_found_when_neither_kind_is_enough():
    network = network_of(np.eye(3))

    def score(network, query):
        return [1, 2 * network.skills[1, 0] * network.collaborations[1, 2], 0]

    case = case_for(network, PlainRanker(network, score), inquiry_for(0), k=1)
    assert ask(case, 1, "counterfactual", "skills").reason == "space"
    (only,) = ask(case, 1, "counterfactual", ["skills", "collaborations"]).counterfactuals
    assert {edit.op for edit in only.edits} == {"add_skill", "add_collaboration"}


def test_a_win_on_a_tie_is_flagged_and_listed_after_clear_wins():
    network = network_of([[0, 0, 0], [1, 0, 0]])

    def score(network, query):
        return network.skills @ [1, 1, 0.6]

    case = case_for(network, PlainRanker(network, score), inquiry_for(0), k=1)
    tied = ask(case, 0, "counterfactual", "skills").counterfactuals
    assert [each.tie.people for each in tied] == [2, 2]
    case = case_for(
        network, PlainRanker(network, lambda n, q: n.skills @ [1, 0.6, 0.6]), case.inquiry, 1
    )
    found = ask(case, 0, "counterfactual", "skills").counterfactuals
    assert [(len(each.edits), each.tie is not None) for each in found] == [(2, False), (1, True)]


def test_with_no_answer_the_nearest_miss_and_the_cause_are_given():
    network = network_of(np.eye(3, 40))

    def score(network, query):
        return network.skills @ np.append([1, 1, 1], np.linspace(0, 0.3, 37)) + np.array([9, 0, 0])

    case = case_for(network, PlainRanker(network, score), inquiry_for(0), k=1)
    result = ask(case, 2, "counterfactual", "skills", max_edits=1)
    assert (result.reason, result.space.swept_size) == ("space", 1)
    result = ask(case, 2, "counterfactual", "skills", budget=60)
    assert (result.reason, result.counterfactuals) == ("budget", [])
    assert result.nearest_miss.rank <= result.decision.rank
    result = ask(case, 2, "counterfactual", "skills", constraints={"skills": ["s003", "s004"]})
    assert result.reason == "constraints"
    assert [edit.skill for edit in result.nearest_miss.edits] == ["s004"]
    result = ask(case, 2, "counterfactual", "skills", method="beam", beam_features=2)
    assert result.reason == "pruning"


def test_a_space_that_is_cut_short_proves_only_single_edits():
    network = random_network(0, people=400, skills=150, weighted=False)
    case = case_for(network, TangledRanker(network, 0, tangle=0), inquiry_for(0), k=10)
    case.system.base[0] = np.sort(case.system.base)[-10] - 0.5
    result = ask(case, 0, "counterfactual", "skills", budget=5000)
    assert result.space.edits == len(thesis_space(case, 0, ADD_SKILL))
    assert result.space.left_out > 0
    assert any("were not tried" in note for note in result.notes)
    assert {each.minimality for each in result.counterfactuals} == {"irreducible"}


@pytest.mark.parametrize("size", [1, 2, 3, 6])
def test_numbered_combinations_are_all_of_them(size):
    every = set(combinations(range(9), size))
    assert set(map(tuple, nth_combinations(np.arange(len(every)), size, 9).tolist())) == every


def test_beam_tries_the_persons_own_links_to_those_picked():
    network = random_network(3, people=120, skills=12)
    case = case_for(network, PlainRanker(network, spread_match), inquiry_for(0, 1), k=10)
    ranking = case.system.probe(case.inquiry, Probes.about([], EditSets.single(), top=11))
    *experts, person = ranking.listed_for(0).tolist()
    result = ask(case, person, "counterfactual", "collaborations", method="beam", answers=3)
    edits = [edit for each in result.counterfactuals for edit in each.edits]
    assert len(result.counterfactuals) == 3
    assert {network.person(edit.person) for edit in edits} == {person}
    assert {network.person(edit.other) for edit in edits} <= {*experts}


def test_without_any_sign_a_flip_of_weak_edits_gives_way_to_fewer_strong_ones():
    """The first skills to be tried work in fours, and two later ones count for three each."""
    network, worth = network_of(np.eye(3, 400), [(1, 2)]), np.zeros(400)
    worth[:20], worth[[30, 36]] = 1, 3

    def score(network, query):
        return [1, 2 * ((network.skills[[1]].toarray()[0] > 0) @ worth >= 5), -1]

    case = case_for(network, PlainRanker(network, score, cheap=False), inquiry_for(0), k=1)
    first = ask(case, 1, "counterfactual", "skills", radius=0).counterfactuals[0]
    assert len(first.edits) == 2


def test_a_costly_search_for_a_keyword_starts_with_the_skills_of_the_nearest_rival():
    weights = np.zeros((60, 900))
    weights[:, 0], weights[1, 1:600], weights[1, 850] = 100 - np.arange(60), 0.5, 5
    network = network_of(weights)

    def score(network, query):
        return network.skills[:, query.known_skills(network)].sum(axis=1)

    case = case_for(network, PlainRanker(network, score, cheap=False), inquiry_for(0), k=1)
    result = ask(case, 0, "counterfactual", "query", answers=1)
    assert [edit.skill for edit in result.counterfactuals[0].edits] == ["s850"]
    assert result.probes < 50
