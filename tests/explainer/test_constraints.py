from dataclasses import replace

import numpy as np
import pytest

from exes_client.errors import BadInput, NotFound
from exes_core.edits import ADD_COLLABORATION, ADD_SKILL, REMOVE_COLLABORATION
from exes_core.inquiry import Inquiry, Keyword, Query
from exes_explainer.answering import check
from tests.support.explaining import Recording, TangledRanker, ask, request_for, thesis_space
from tests.support.networks import PlainRanker, case_for, inquiry_for, network_of, random_network

EVERYTHING = ["skills", "query", "collaborations"]


def recorded_case():
    network = random_network(2, people=12, skills=8, weighted=False)
    return case_for(network, Recording(TangledRanker(network, 2)), inquiry_for(0, 1))


def probed(case):
    return set().union(*case.system.sets(), *case.system.sets(reference=True))


def weighed(weights):
    network = network_of([[1, 0, 0, 0], [0, 0, 0, 0]])
    system = PlainRanker(network, lambda network, query: network.skills @ weights)
    return case_for(network, system, inquiry_for(0), k=1)


@pytest.mark.parametrize("method", ["auto", "beam", "exhaustive"])
def test_a_forbidden_edit_is_never_probed(method):
    case = recorded_case()
    lacking = int(np.setdiff1d(range(4, 8), case.network.skills_of(0))[0])
    limits = {
        "operations": ["add_skill", "add_collaboration", "remove_collaboration", "add_keyword"],
        "forbidden_operations": ["add_keyword"],
        "forbidden_people": ["p003"],
        "forbidden_skills": ["s002"],
        "forbidden_edits": [{"op": "add_skill", "person": "p000", "skill": f"s00{lacking}"}],
    }
    ask(case, 0, "counterfactual", EVERYTHING, method=method, max_edits=2, constraints=limits)
    edits = probed(case)
    assert {op for op, _, _ in edits} == {
        ADD_SKILL,
        ADD_COLLABORATION,
        REMOVE_COLLABORATION,
    }
    assert (ADD_SKILL, 0, lacking) not in edits
    for op, person, target in edits:
        assert person != 3
        assert target != (2 if op == ADD_SKILL else 3)


@pytest.mark.parametrize("allowed", [[4], [4, 10], [11]])
def test_allowed_people_leave_exactly_the_collaborations_that_touch_them(allowed):
    case = recorded_case()
    limits = {"operations": ["add_collaboration"], "people": [f"p{p:03}" for p in allowed]}
    result = ask(
        case,
        4,
        "counterfactual",
        "collaborations",
        method="exhaustive",
        max_edits=1,
        constraints=limits,
    )
    space = thesis_space(case, 4, ADD_COLLABORATION)
    pairs = zip(space.person.tolist(), space.target.tolist(), strict=True)
    wanted = {(ADD_COLLABORATION, *pair) for pair in pairs if {*pair} & {*allowed}}
    assert probed(case) == wanted
    assert (result.space.edits, result.space.left_out) == (len(wanted), 0)


def test_a_floor_on_plausibility_holds_for_every_edit():
    case = recorded_case()
    free = ask(case, 5, "counterfactual", "skills")
    floored = ask(case, 5, "counterfactual", "skills", constraints={"least_plausibility": 0.5})
    assert 0 < floored.space.edits < free.space.edits
    changes = floored.counterfactuals or [floored.nearest_miss]
    assert all(min(each.plausibilities) >= 0.5 for each in changes)


def test_two_cheap_edits_come_before_one_dear_one():
    case, costs = weighed([1, 2, 0.6, 0.6]), {"skills": {"s001": 5, "s000": 9}}
    result = ask(case, 1, "counterfactual", "skills", answers=1, constraints={"costs": costs})
    (cheapest,) = result.counterfactuals
    assert ({edit.skill for edit in cheapest.edits}, cheapest.cost) == ({"s002", "s003"}, 2)
    assert cheapest.minimality == "irreducible"
    limits = {"costs": costs, "max_cost": 1.5}
    assert ask(case, 1, "counterfactual", "skills", constraints=limits).reason == "constraints"


def test_named_levels_are_raised_and_lowered():
    levels = {"novice": 1.0, "able": 2.0, "expert": 3.0}
    network = replace(network_of([[1], [2]]), levels=levels)
    system = PlainRanker(network, lambda network, query: network.skills @ [1.0] + [0, 0.1])
    case = case_for(network, system, inquiry_for(0), k=1)
    (up,) = ask(case, 0, "counterfactual", "skills").counterfactuals
    assert (up.edits[0].op, up.edits[0].level) == ("set_skill_level", "expert")
    down = ask(case, 1, "counterfactual", "skills").counterfactuals
    assert [each.edits[0].op for each in down] == ["remove_skill"]


def test_a_skill_is_added_at_the_lowest_level_that_is_enough_and_only_once():
    network = network_of([[0, 1, 1], [1, 1, 1], [3, 1, 1], [16, 1, 1]])
    system = PlainRanker(network, lambda network, query: network.skills.toarray()[:, 0])
    result = ask(case_for(network, system, inquiry_for(0), k=2), 0, "counterfactual", "skills")
    assert [each.edits[0].level for each in result.counterfactuals] == [4]
    assert (result.space.edits, result.space.left_out) == (5, 0)


def test_levels_are_softened_in_a_space_too_large_to_sweep():
    weights = np.ones((3, 300))
    weights[0], weights[1, 0], weights[2, 0] = 0, 3, 256
    network = network_of(weights)
    system = PlainRanker(
        network, lambda network, query: network.skills.toarray()[:, 0], cheap=False
    )
    result = ask(
        case_for(network, system, inquiry_for(0), k=2), 0, "counterfactual", "skills", budget=100
    )
    assert [each.edits[0].level for each in result.counterfactuals] == [4]


def test_an_added_skill_meets_the_least_level_of_the_query():
    network = network_of([[0, 1, 1], [3, 1, 1]])
    system = PlainRanker(network, lambda network, query: network.skills.toarray()[:, 0] >= 3)
    case = case_for(network, system, Inquiry(Query((Keyword(0, least=3.0),))), k=1)
    (only,) = ask(case, 0, "counterfactual", "skills").counterfactuals
    assert (only.edits[0].op, only.edits[0].level) == ("add_skill", 3)


@pytest.mark.parametrize(
    ("limits", "error", "words"),
    [
        ({"operations": ["add_keyword"]}, BadInput, "Widen `over`"),
        ({"forbidden_skills": ["s0011"]}, BadInput, "Did you mean"),
        ({"costs": {"people": {"nobody": 2}}}, NotFound, "Nearest"),
    ],
)
def test_bad_constraints_are_refused_without_a_probe(limits, error, words):
    case = recorded_case()
    request = request_for(case, 0, "counterfactual", "skills", constraints=limits)
    with pytest.raises(error, match=words):
        check(case.network, request)
