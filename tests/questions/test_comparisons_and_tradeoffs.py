import numpy as np
import pytest

from exes_core.edits import (
    ADD_COLLABORATION,
    ADD_SKILL,
    REMOVE_SKILL,
    SET_SKILL_LEVEL,
    EditSets,
    EditTable,
)
from exes_explainer.counterfactuals.derived_edits import readdressed
from tests.support.explaining import shapley_by_orders
from tests.support.networks import network_of
from tests.support.planted import GUISES, irreducible, own_edits, plain, planted_case, put

PAIR = network_of([[0, 0, 1, 0], [1, 1, 0, 1], [0, 0, 0, 1], [0, 0, 0, 0]], [(0, 2), (1, 3)])


def pairs_or_friends(skills, links, asked):
    return 3 * skills[:, 0] * skills[:, 1] + skills[:, 2] + links[2] - np.arange(4) / 10


@pytest.mark.parametrize("guise", GUISES)
@pytest.mark.parametrize("over", ["skills", "collaborations"])
def test_comparison_saliency_equals_shapley_values_over_every_order(guise, over):
    def scored(skills, links, asked):
        return pairs_or_friends(skills, links, asked) + (links[3] - 2 * links[1] - 1) * links[3] / 9

    def linked(skills, links, asked):
        return 2 * links[3] + links[2] - np.arange(4) / 10 - 9 * (np.arange(4) > 1)

    case = planted_case(PAIR, scored if over == "skills" else linked, 1, guise)
    system = case.system
    removals = {
        f"s{skill:03}": [(False, person, skill, 0) for person in np.flatnonzero(holders)]
        for skill, holders in enumerate(system.skills.T)
    }
    if over == "collaborations":
        removals = {"p000 - p002": [(True, 0, 2, 0)], "p001 - p003": [(True, 1, 3, 0)]}

    def ahead(present):
        edits = [edit for name in removals.keys() - present for edit in removals[name]]
        scores = system.scores(edits, [0])
        return float(system.top(edits) == [1] if guise == "team" else scores[1] > scores[0])

    result = put(case, "saliency", 1, versus="p000", over=over, method="exhaustive")
    values = {each.label: each.value for each in result.attributions}
    assert values == pytest.approx(shapley_by_orders(list(removals), ahead))
    assert result.versus.ahead and result.exact and any(values.values())


@pytest.mark.parametrize("guise", ["scored", "ranks only", "costly"])
def test_comparison_counterfactuals_hold_back_the_one_ahead_or_help_the_other(guise):
    case = planted_case(PAIR, pairs_or_friends, 3, guise)
    edits = own_edits(case.system, 1, False) + own_edits(case.system, 0, True)

    def reverses(change):
        scores = case.system.scores(change, [0])
        return scores[0] > scores[1]

    expected = irreducible([edit for edit in edits if not edit[0]], reverses)
    result = put(case, "counterfactual", 1, versus="p000", over="skills", radius=0)
    assert {plain(each.edits) for each in result.counterfactuals} == set(expected)
    assert len(expected) == 3 and result.decision.selected and result.versus.decision.selected
    assert all(each.versus_rank < each.rank for each in result.counterfactuals)


def test_an_order_that_never_changes_is_valued_by_the_lead():
    case = planted_case(PAIR, lambda skills, *_: skills[:, 2] * 5 + [0, 20, 2, 1], 1)
    result = put(case, "saliency", 1, versus="p000", over="skills")
    assert (result.measure, result.base_value, result.outcome) == ("rank", 3, 1)
    assert (result.attributions[0].label, result.attributions[0].value) == ("s002", -2)


# Person 0 leads, 1 is second, and 2 to 5 are out. Each of skills 1 to 4 lifts person 2.
ROUTES = network_of(np.eye(6, 6)[[5] * 6] + np.eye(6, 6)[[0] * 6], [(0, 1), (3, 4), (4, 5)])


def four_routes(skills, links, asked):
    """Skill 1 works for anyone, 2 only for person 2, 3 upsets the rest, and 4 barely works."""
    lift = 5 * skills[:, 1] + 5 * skills[:, 2] * (np.arange(6) == 2) + 5 * skills[:, 3]
    upset = 30 * skills[2, 3] * (np.arange(6) == 5)
    fragile = 3 * skills[:, 4] * (links.sum() == 6) * (skills[:, [0, 5]].sum() == 12)
    return np.array([9, 2, 1, 0.3, 0.2, 0.1]) + lift + fragile + upset - upset.max() * np.eye(6)[0]


@pytest.mark.parametrize("guise", GUISES)
def test_the_pareto_set_keeps_the_best_route_and_each_cheaper_one(guise):
    case = planted_case(ROUTES, four_routes, 2, guise)
    options = {"over": "skills", "radius": 0, "max_edits": 1}
    alone = put(case, "tradeoffs", 2, **options)
    assert [each.edits[0].skill for each in alone.counterfactuals] == ["s001"]
    assert alone.weighing.compared == 4

    costs = {"costs": {"skills": {"s001": 2}}}
    priced = put(case, "tradeoffs", 2, constraints=costs, **options)
    merits = {each.edits[0].skill: each.merits for each in priced.counterfactuals}
    assert merits.keys() == {"s001", "s002", "s003", "s004"}
    for skill, measured in merits.items():
        number = int(skill[1:])
        works = [peer in case.system.top([(False, peer, number, 1)]) for peer in (3, 4, 5)]
        assert measured.generality == np.mean(works)
        assert (measured.robustness < 1) == (skill == "s004")
    assert merits["s003"].disruption > merits["s001"].disruption


def test_a_change_is_moved_to_someone_else_without_what_they_already_have():
    network = network_of([[1, 2, 0], [3, 0, 1], [0, 0, 0]], [(1, 2)])
    rows = [
        (SET_SKILL_LEVEL, 0, 0, 2),
        (SET_SKILL_LEVEL, 0, 1, 4),
        (ADD_SKILL, 0, 2, 2),
        (ADD_COLLABORATION, 0, 1, 1),
        (ADD_COLLABORATION, 2, 0, 1),
        (ADD_SKILL, 2, 0, 1),
        (REMOVE_SKILL, 1, 0, 0),
    ]
    edits = readdressed(network, EditSets.single(EditTable.of(*zip(*rows, strict=True))), 0, 1)
    assert list(zip(*vars(edits.edits(0)).values(), strict=True)) == [
        (ADD_SKILL, 1, 1, 4),
        (SET_SKILL_LEVEL, 1, 2, 2),
        (ADD_SKILL, 2, 0, 1),
    ]
