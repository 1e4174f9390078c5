from itertools import combinations

import numpy as np
import pytest

from exes_core.edits import NOBODY
from exes_pruning.pruner import VectorPruner
from tests.support.networks import network_of
from tests.support.planted import GUISES, irreducible, own_edits, plain, planted_case, put


def guilds():
    """Three cliques of five, each with three skills. Person 4 has lost skill 0, and persons 8 and
    9 their collaboration."""
    group = np.arange(15) // 5
    skills = group[:, None] == np.arange(9) // 3
    skills[4, 0] = False
    pairs = [(a, b) for a, b in combinations(range(15), 2) if group[a] == group[b]]
    return network_of(skills, [pair for pair in pairs if pair != (8, 9)] + [(0, 5), (5, 10)])


def skill_or_full_circle(skills, links, asked):
    return (skills[:, 0] + (links[:, 5:10].sum(axis=1) >= 4)) * np.arange(1, 16)


def test_the_pruner_finds_what_a_regular_network_has_lost():
    pruner = VectorPruner(guilds(), None, None)
    for find, lost in ((pruner.missing_skills, (4, 0)), (pruner.missing_links, (8, 9))):
        found, likelihood = find(np.arange(15), 20)
        person = likelihood[:, 0].argmax()
        assert (person, found[person, 0]) == lost
        assert (found[:, -1] == NOBODY).all() and (np.diff(likelihood) <= 0).all()


@pytest.mark.parametrize("guise", GUISES)
def test_the_planted_errors_come_first_and_their_effects_are_true(guise):
    case = planted_case(guilds(), skill_or_full_circle, 4, guise)
    errors = put(case, "data_errors").data_errors
    assert {plain([each.edit]) for each in errors[:2]} == {
        frozenset({(False, 4, 0, 1)}),
        frozenset({(True, 8, 9, 1)})
        if errors[0].person == "p008"
        else frozenset({(True, 9, 8, 1)}),
    }
    for error in errors:
        assert error.selected == (int(error.person[1:]) in case.system.top(plain([error.edit])))
    merits = [error.likelihood * error.effect for error in errors]
    assert merits == sorted(merits, reverse=True)


def test_data_errors_for_one_person_are_their_own_or_come_with_a_reason():
    case = planted_case(guilds(), skill_or_full_circle, 4)
    assert {each.person for each in put(case, "data_errors", 4).data_errors} == {"p004"}
    assert put(case, "data_errors", 7).reason == "already_selected"
    assert put(case, "data_errors", 13, over="skills").reason in ("no_effect", "no_candidates")
    bare = planted_case(network_of(np.eye(3)), lambda skills, *_: skills[:, 0], 1)
    assert put(bare, "data_errors").reason == "no_candidates"


LADDER = network_of(np.tri(6, 5, -1)[::-1], [(0, 1), (2, 5), (3, 4)])


@pytest.mark.parametrize("guise", GUISES)
def test_each_distance_from_flipping_is_that_of_brute_force(guise):
    case = planted_case(LADDER, lambda skills, *_: skills.sum(axis=1), 2, guise)
    standings = put(case, "stability", over="skills", max_edits=5).stability.standings
    assert [each.person for each in standings] == list(LADDER.person_ids)
    for person, standing in enumerate(standings):
        edits = [edit for edit in own_edits(case.system, person, person > 1) if not edit[0]]
        flips = irreducible(edits, lambda s, p=person: (p in case.system.top(s)) != (p < 2), 5)
        assert standing.distance == standing.at_least == len(flips[0])
        assert plain(standing.edits) in flips
    assert [each.distance for each in standings] == [3, 2, 2, 3, 4, 5]


@pytest.mark.parametrize("guise", ["scored", "ranks only", "costly"])
def test_the_suggested_k_is_at_the_planted_cliff(guise):
    cliff = 100 * (np.arange(15) < 7) - np.arange(15) / 100
    case = planted_case(guilds(), lambda s, links, _: cliff + s.sum(1) + links.sum(1), 5, guise)
    stability = put(case, "stability").stability
    assert stability.suggested_k == 7 and stability.firmness < 0.9
    assert {each.k: each.firmness for each in stability.boundaries}[7] == 1


def test_a_boundary_that_only_ids_decide_is_never_suggested():
    result = put(planted_case(guilds(), lambda *_: np.zeros(15), 5), "stability", budget=200)
    assert (result.reason, result.stability.suggested_k) == ("no_firm_boundary", None)
    assert all(each.tied for each in result.stability.boundaries)
