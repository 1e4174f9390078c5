"""Defaults for people whose edits reach a great many others."""

import numpy as np
import pytest

from exes_core.definitions import SystemInputs
from exes_core.selection import best_first
from exes_platform.systems import SYSTEMS
from tests.support.explaining import ask
from tests.support.networks import case_for, inquiry_for, network_of

HUB, LONER = 0, 999


@pytest.fixture(scope="module")
def case():
    """The hub has 800 collaborators, twice what the defaults are meant for."""
    skills = np.random.default_rng(0).integers(0, 3, (1000, 14))
    skills[LONER, :2] = 0
    network = network_of(skills, [(HUB, other) for other in range(1, 801)])
    return case_for(network, SYSTEMS["match"].build(SystemInputs(network)), inquiry_for(0, 1))


def says_so(result):
    return any("default budget" in note for note in result.notes)


def test_a_hub_gets_a_smaller_default_budget_and_is_told_what_was_left_out(case):
    result = ask(case, HUB, "saliency", "collaborations")
    assert result.probes <= result.parameters.budget == 1024
    assert says_so(result)
    assert result.unexamined.count + len(result.attributions) >= 800
    again = ask(case, HUB, "saliency", "collaborations", budget=1024)
    assert again.attributions == result.attributions


@pytest.mark.parametrize(
    ("person", "over", "options"),
    [(HUB, "skills", {"budget": 2048}), (HUB, "query", {}), (LONER, "skills", {})],
)
def test_a_given_budget_the_query_and_other_people_are_not_cut(case, person, over, options):
    result = ask(case, person, "saliency", over, **options)
    assert result.parameters.budget == 2048
    assert not says_so(result)


def test_a_search_for_new_collaborators_allows_for_the_best_connected_person(case):
    result = ask(case, LONER, "counterfactual", "collaborations")
    assert result.parameters.budget == 100_000


def test_a_team_that_a_hub_leads_gets_a_smaller_budget_even_over_the_query(case):
    former = SYSTEMS["bfs"].build(SystemInputs(case.network, ranker=case.system))
    led = case_for(case.network, former, inquiry_for(0, 1, leader=HUB))
    assert says_so(ask(led, LONER, "saliency", "query"))


@pytest.mark.parametrize("count", [3, 20, 60])
def test_the_best_values_are_found_among_many_that_equal_the_least(count):
    values = np.random.default_rng(0).integers(-200, 9, 500).clip(0).astype(float)
    expected = np.argsort(-values, kind="stable")[:count]
    np.testing.assert_array_equal(best_first(values, count), expected)
