from dataclasses import replace

import numpy as np
import pytest

from exes_client.errors import BadInput
from exes_core.arrays import Texts
from tests.support.networks import network_of
from tests.support.planted import GUISES, irreducible, own_edits, plain, planted_case, put

SKILLS = [
    [1, 1, 1, 0, 0, 0],
    [1, 1, 1, 0, 0, 0],
    [1, 0, 1, 1, 0, 0],
    [0, 0, 1, 1, 1, 0],
    [0, 0, 1, 1, 1, 0],
    [0, 0, 0, 0, 0, 1],
]
NETWORK = network_of(SKILLS, [(0, 1), (1, 2), (3, 4)])


def both_and_a_mentor(skills, links, asked):
    """It takes skills 0 and 1, and being or working with person 0."""
    mentored = links[0] + (np.arange(len(skills)) == 0)
    return 10 * skills[:, 0] * skills[:, 1] * mentored + np.arange(len(skills)) / 10


def by_asked(skills, links, asked):
    return skills[:, asked].sum(axis=1) + np.arange(len(skills)) / 10


@pytest.mark.parametrize("guise", GUISES)
def test_advice_is_the_planted_plan_and_the_only_one_that_brute_force_finds(guise):
    case = planted_case(NETWORK, both_and_a_mentor, 2, guise)
    plans = irreducible(own_edits(case.system, 2, True), lambda plan: 2 in case.system.top(plan))
    assert plans == [{(False, 2, 1, 1), (True, 2, 0, 1)}]
    assert [plain(each.edits) for each in put(case, "advice", 2).counterfactuals] == plans


def test_advice_never_changes_someone_else_or_takes_anything_away():
    def lone_or_helped(skills, links, asked):
        return links @ skills[:, 5] - links.sum(axis=1) + skills[:, 4] * skills[:, 5] * 9

    case = planted_case(NETWORK, lone_or_helped, 1)
    edits = [edit for plan in put(case, "advice", 2).counterfactuals for edit in plan.edits]
    assert edits and all(edit.person == "p002" and edit.op.startswith("add") for edit in edits)
    with pytest.raises(BadInput, match="remove_collaboration"):
        put(case, "advice", 2, constraints={"operations": ["remove_collaboration"]})
    with pytest.raises(BadInput, match="own facts"):
        put(case, "advice", 2, radius=1)


def test_the_gap_pools_those_who_were_picked():
    gap = put(planted_case(NETWORK, both_and_a_mentor, 2), "advice", 3).gap
    assert (gap.places, gap.picked, gap.score) == (3, 2, pytest.approx(9.7))
    assert [(s.skill, s.asked, s.level, s.picked_holders) for s in gap.skills] == [
        ("s000", True, None, 2),
    ]
    assert (gap.collaborators, gap.picked_collaborators) == (0, 1)


def test_a_plausible_plan_is_preferred_and_a_stretch_is_called_one():
    def exotic_or_two(skills, links, asked):
        return np.maximum(skills[:, 5] * skills[:, 2], skills[:, 0] * skills[:, 1] * skills[:, 4])

    case = planted_case(NETWORK, exotic_or_two, 1, query=(2,))
    usual = put(case, "advice", 3, over="skills")
    assert [{edit.skill for edit in plan.edits} for plan in usual.counterfactuals] == [
        {"s000", "s001"}
    ]
    stretch = put(case, "advice", 3, over="skills", max_edits=1)
    assert stretch.counterfactuals[0].edits[0].skill == "s005"
    assert "stretch" in stretch.notes[0] and not usual.notes


def test_a_kind_of_edit_can_be_turned_off_and_edits_can_be_priced():
    case = planted_case(NETWORK, both_and_a_mentor, 2)
    off = put(case, "advice", 2, constraints={"forbidden_operations": ["add_collaboration"]})
    assert (off.counterfactuals, off.reason) == ([], "constraints")
    priced = put(case, "advice", 2, constraints={"costs": {"operations": {"add_skill": 4}}})
    assert priced.counterfactuals[0].cost == 5


def test_a_customers_wording_stays_text():
    network = replace(NETWORK, person_names=Texts.of(["{skill} \\1", *"bcdef"]))
    case = planted_case(network, both_and_a_mentor, 2)
    wording = {
        "add_skill": "Answer {skill} {skill.__class__} {",
        "add_collaboration": "Ask {other}",
    }
    steps = put(case, "advice", 2, wording=wording).counterfactuals[0].steps
    assert set(steps) == {"Answer s001 {skill.__class__} {", "Ask {skill} \\1"}
    with pytest.raises(BadInput, match="placeholder 'tag'"):
        put(case, "advice", 2, wording={"add_skill": "Answer {tag}"})


@pytest.mark.parametrize("guise", GUISES)
@pytest.mark.parametrize("max_edits", [1, 2, 3])
def test_a_plan_for_several_queries_is_the_smallest_that_wins_the_most(guise, max_edits):
    queries = [[0, 1], [1, 3], [0, 3, 4]]
    case = planted_case(NETWORK, by_asked, 1, guise, query=queries[0])

    def wins(plan):
        return sum(5 in case.system.top(plan, query) for query in queries)

    edits = own_edits(case.system, 5, True)
    by_wins = [irreducible(edits, lambda plan, n=n: wins(plan) >= n, max_edits) for n in (1, 2, 3)]
    best = [plans for plans in by_wins if plans][-1]
    more = [[f"s{skill:03}" for skill in query] for query in queries[1:]]
    result = put(case, "advice", 5, queries=more, max_edits=max_edits, over="skills")
    first = result.counterfactuals[0]
    assert plain(first.edits) in best and len(first.edits) == len(best[0])
    assert sum(each.selected for each in first.queries) == wins(plain(first.edits))
    assert not any(each.selected for each in result.queries)


def test_someone_who_is_picked_needs_no_advice():
    result = put(planted_case(NETWORK, both_and_a_mentor, 2), "advice", 1)
    assert (result.counterfactuals, result.reason) == ([], "already_selected")
