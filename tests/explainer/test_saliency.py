from functools import cache

import numpy as np
import pytest

from benchmarks.thesis.permutations import permutation_reference
from exes_client.errors import BadInput
from exes_core.edits import (
    NOBODY,
    REMOVE_COLLABORATION,
    REMOVE_KEYWORD,
    REMOVE_SKILL,
    SKILLS,
    EditSets,
    EditTable,
)
from exes_core.edits.focus import Focus
from exes_core.probes import Probes
from exes_core.progress import SILENT
from exes_explainer.criteria import selection_of
from exes_explainer.prober import Prober
from exes_explainer.shapley.exact import exact
from exes_explainer.shapley.games import Game
from exes_pruning.pruner import VectorPruner
from tests.support.explaining import TangledRanker, ask, picked, shapley_by_orders
from tests.support.networks import (
    PlainRanker,
    case_for,
    inquiry_for,
    network_of,
    random_network,
    spread_match,
)


def small_case(seed):
    network = random_network(seed, people=9, skills=5)
    case = case_for(network, PlainRanker(network, spread_match), inquiry_for(0, 1, 2))
    return case, np.argsort(-spread_match(network, case.inquiry.query), kind="stable")[2]


def wide_case(seed, skills, **system):
    """Person 0 is on the boundary, and holds every skill."""
    network = network_of(np.eye(20, 1) * np.ones(skills))
    case = case_for(network, TangledRanker(network, seed, tangle=0.2, **system), inquiry_for(0), 5)
    case.system.base[0] = np.sort(case.system.base[1:])[-5] + 0.05
    return case


def values_of(result):
    return {tuple(dict(each.feature).values()): each.value for each in result.attributions}


def in_order(result, field="value"):
    ordered = sorted(result.attributions, key=lambda each: each.feature.skill)
    return np.array([getattr(each, field) for each in ordered])


def mask_of(case, person, over, feature):
    network = case.network
    if over == "collaborations":
        return EditTable.of(REMOVE_COLLABORATION, *map(network.person, feature), 0)
    skill = network.skill(feature[0])
    if over == "query":
        return EditTable.of(REMOVE_KEYWORD, NOBODY, skill, 0)
    holders = [p for p in network.neighbourhood(person, 1) if network.weight(p, skill)]
    return EditTable.of(REMOVE_SKILL, holders, skill, 0)


@pytest.mark.parametrize("over", ["skills", "query", "collaborations"])
@pytest.mark.parametrize("measure", ["status", "rank", "score"])
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_values_equal_brute_force_and_sum_to_the_outcome(over, measure, seed):
    case, person = small_case(seed)
    result = ask(case, person, "saliency", over, measure=measure, radius=1)
    values = values_of(result)

    @cache
    def worth(present):
        absent = [mask_of(case, person, over, feature) for feature in values.keys() - present]
        sets = EditSets.single(EditTable.join(absent))
        outcome = case.system.probe(case.inquiry, Probes.about([person], sets))
        rank = min(int(outcome.ranks[0, 0]), case.network.n_people + 1)
        return {"status": rank <= 3, "rank": -rank, "score": outcome.scores[0, 0]}[
            result.measure
        ] + 0

    assert result.exact
    assert any(values.values())
    assert values == pytest.approx(shapley_by_orders(list(values), worth))
    assert (result.base_value, result.outcome) == (worth(frozenset()), worth(frozenset(values)))
    assert sum(values.values()) == pytest.approx(result.outcome - result.base_value)


@pytest.mark.parametrize("method", ["auto", "kernel"])
@pytest.mark.parametrize("scores", [True, False])
def test_estimates_sum_up_stay_in_budget_and_have_honest_errors(method, scores):
    covered = []
    for seed in range(24 if method == "auto" else 8):
        case = wide_case(seed, 13, scores=scores)
        result = ask(case, 0, "saliency", "skills", method=method, budget=600, seed=seed)
        exact = {"method": "exhaustive", "measure": result.measure}
        truth = in_order(ask(case, 0, "saliency", "skills", **exact))
        assert not result.exact
        assert result.probes <= 600
        assert in_order(result).sum() == pytest.approx(result.outcome - result.base_value)
        covered += list(
            np.abs(in_order(result) - truth) <= 1.96 * in_order(result, "stderr") + 1e-9
        )
    assert np.mean(covered) >= 0.9


def test_values_of_a_rank_are_accurate_though_it_is_a_steep_curve_of_the_score():
    worth = np.random.default_rng(0).exponential(size=14)
    others = worth.sum() * np.random.default_rng(1).beta(1, 6, 299)
    network = network_of(np.eye(300, 1) * np.ones(14))

    def score(network, query):
        return np.append(network.skills[[0]].toarray()[0] @ worth, others)

    case = case_for(network, PlainRanker(network, score), inquiry_for(0), 5)
    truth = in_order(ask(case, 0, "saliency", "skills", measure="rank", method="exhaustive"))
    found = in_order(ask(case, 0, "saliency", "skills", measure="rank", budget=300))
    assert np.linalg.norm(found - truth) < 0.05 * np.linalg.norm(truth)


def test_the_default_estimator_has_well_under_kernel_shaps_error():
    errors = {"auto": 0.0, "kernel": 0.0}
    for seed in range(4):
        case = wide_case(seed, 16)
        truth = in_order(ask(case, 0, "saliency", "skills", method="exhaustive"))
        for method in errors:
            result = ask(case, 0, "saliency", "skills", method=method, budget=500)
            errors[method] += np.linalg.norm(in_order(result) - truth)
    assert errors["auto"] < 0.65 * errors["kernel"]


@pytest.mark.parametrize("method", ["auto", "kernel"])
def test_the_seed_alone_decides_the_estimate(method):
    case, state = wide_case(0, 30), np.random.get_state()[1].copy()  # noqa: NPY002
    first, again, other = (
        ask(case, 0, "saliency", "skills", method=method, budget=300, seed=seed)
        for seed in (1, 1, 2)
    )
    assert first == again
    assert values_of(first) != values_of(other)
    assert (np.random.get_state()[1] == state).all()  # noqa: NPY002


@pytest.mark.parametrize("method", ["auto", "kernel"])
def test_a_status_that_never_varies_gives_way_to_the_rank(method):
    case = wide_case(1, 14)
    case.system.base[1:6] = 50
    result = ask(case, 0, "saliency", "skills", method=method, budget=300)
    assert (result.measure, result.outcome) == ("rank", -result.decision.rank)
    assert any(values_of(result).values())
    assert any("hardly ever changed the decision" in note for note in result.notes)


def test_a_skill_is_split_into_the_own_part_and_the_collaborators():
    network = network_of([[2, 1, 0], [3, 0, 4], [0, 0, 0]], [(0, 1)])
    case = case_for(network, PlainRanker(network, spread_match), inquiry_for(0, 1, 2), k=1)
    result = ask(case, 0, "saliency", "skills", measure="score")
    assert in_order(result, "own") == pytest.approx([6, 3, 0])
    assert in_order(result, "through_collaborators") == pytest.approx([3, 0, 4])


def test_a_sampled_split_recovers_additive_parts():
    network = network_of(np.arange(1, 25).reshape(2, 12), [(0, 1)])
    case = case_for(network, PlainRanker(network, spread_match), inquiry_for(*range(12)), k=1)
    result = ask(case, 0, "saliency", "skills", measure="score", budget=500)
    assert not result.exact
    assert in_order(result, "own") == pytest.approx(3 * np.arange(1, 13), rel=0.01)


def test_skills_that_a_system_never_reads_are_zero_and_leave_a_game_that_can_be_solved():
    network = network_of(np.vstack([np.ones(30), np.eye(1, 30) * 1.5]))
    case = case_for(network, PlainRanker(network, spread_match), inquiry_for(0, 1), k=1)
    result = ask(case, 0, "saliency", "skills", budget=200)
    assert in_order(result).tolist() == [0.5, 0.5] + [0] * 28
    assert (result.unexamined.count, result.exact) == (0, False)


def test_features_past_the_budget_are_not_examined_rather_than_zero():
    result = ask(wide_case(0, 60), 0, "saliency", "skills", budget=100)
    valued = {each.feature.skill for each in result.attributions}
    passed = {feature.skill for feature in result.unexamined.features}
    assert "s000" in valued
    assert not valued & passed
    assert len(valued) + result.unexamined.count == 60 > len(valued)


def test_the_threshold_prunes_collaborations_and_the_search_goes_on_past_strong_ones():
    network = network_of([[0], [20], [1], [5], [5]], [(0, 1), (0, 2), (1, 3), (2, 4)])

    def two_steps(network, query):
        near = network.collaborations @ (network.skills @ [1.0])
        return near + network.collaborations @ near / 10

    case = case_for(network, PlainRanker(network, two_steps), inquiry_for(0), k=1)
    pruned, whole = (
        ask(case, 0, "saliency", "collaborations", measure="score", threshold=threshold)
        for threshold in (0.1, 0)
    )
    assert values_of(pruned).keys() == {("p000", "p001"), ("p001", "p003")}
    assert [dict(each) for each in pruned.unexamined.features] == [
        {"person": "p000", "other": "p002"}
    ]
    assert (len(whole.attributions), whole.unexamined.count) == (4, 0)


def test_collaborations_that_change_nothing_are_zeros():
    network = network_of([[1], [0], [0]], [(0, 1), (0, 2)])
    case = case_for(network, PlainRanker(network, spread_match), inquiry_for(0), k=1)
    result = ask(case, 0, "saliency", "collaborations")
    assert (list(values_of(result).values()), result.unexamined.count) == ([0, 0], 0)


def test_several_kinds_of_feature_share_one_game():
    case, person = small_case(0)
    result = ask(case, person, "saliency", ["skills", "query"])
    assert {each.over for each in result.attributions} == {"skills", "query"}
    assert sum(each.value for each in result.attributions) == pytest.approx(1)
    assert picked(case, person, EditSets.single())[0]


def test_the_benchmarks_reference_agrees_with_exact_values_within_its_own_error():
    case = wide_case(2, 12)
    subject = Focus(case.network, case.inquiry.query, VectorPruner(case.network, None, None), 0)
    prober = Prober(case, selection_of(case, 0), 5000, SILENT)
    game = Game(SKILLS.features(subject, 0, 10**9).players, prober)
    reference, truth = permutation_reference(game, 0.03, 20_000, 0), exact(game, "status").values
    error = np.linalg.norm(reference.values - truth) / np.linalg.norm(truth)
    assert error < 2 * reference.error <= 0.06


def test_exhaustive_refuses_a_game_that_it_cannot_finish():
    with pytest.raises(BadInput, match="2\\^30 probes"):
        ask(wide_case(0, 30), 0, "saliency", "skills", method="exhaustive")


def test_values_convert_to_a_shap_explanation_and_to_rows():
    case, person = small_case(0)
    result = ask(case, person, "saliency", "query")
    converted = result.to_shap()
    assert converted.base_values + converted.values.sum() == pytest.approx(result.outcome)
    assert list(converted.feature_names) == list(result.to_pandas()["feature.skill"])
    with pytest.raises(BadInput, match="saliency"):
        ask(case, person, "counterfactual", "query").to_shap()
