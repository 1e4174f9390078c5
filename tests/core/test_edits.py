import numpy as np
import pytest

from exes_core.edits import (
    ADD_COLLABORATION,
    ADD_KEYWORD,
    ADD_SKILL,
    COLLABORATIONS,
    NOBODY,
    REMOVE_COLLABORATION,
    REMOVE_KEYWORD,
    SKILLS,
    EditTable,
)
from exes_core.edits.dispatch import cell_keys, edited_network, edited_query
from exes_core.probes import UNRANKED, Outcomes
from exes_core.ranking.scores import outcome_of_scores
from tests.support.networks import inquiry_for, random_edit_sets, random_network


@pytest.mark.parametrize("seed", range(3))
def test_an_edited_network_equals_one_edited_cell_by_cell(seed):
    network = random_network(seed)
    sets = random_edit_sets(seed, network, inquiry_for(1, 2).query, 30, largest=8)
    for number in range(len(sets)):
        edits = sets.edits(number)
        skills, links = network.skills.toarray(), network.collaborations.toarray()
        for op, person, target, weight in zip(*vars(edits).values(), strict=True):
            if op in SKILLS.operations:
                skills[person, target] = weight
            elif op in COLLABORATIONS.operations:
                links[person, target] = links[target, person] = op == ADD_COLLABORATION
        edited = edited_network(network, edits)
        assert np.array_equal(edited.skills.toarray(), skills)
        assert np.array_equal(edited.collaborations.toarray(), links)
        assert edited.skills.data.all()


def test_the_order_of_keyword_edits_does_not_change_the_query():
    query = inquiry_for(4, 1).query
    ops = [ADD_KEYWORD, REMOVE_KEYWORD, ADD_KEYWORD]
    edits = EditTable.of(ops, NOBODY, [7, 4, 2], [1, 0, 1])
    for order in (slice(None), slice(None, None, -1)):
        assert [k.skill for k in edited_query(query, edits.take(order)).keywords] == [1, 2, 7]


def test_taking_and_compacting_sets_keeps_their_edits():
    network = random_network(0)
    sets = random_edit_sets(0, network, inquiry_for(1).query, 20)
    chosen = np.array([7, 0, 7, 19])
    taken = sets.take(chosen).compact()
    assert len(taken.table) < len(sets.table)
    for place, number in enumerate(chosen):
        assert np.array_equal(cell_keys(taken.edits(place)), cell_keys(sets.edits(number)))


def test_a_collaboration_is_one_cell_in_either_direction_and_never_a_skill():
    ops = [ADD_COLLABORATION, REMOVE_COLLABORATION, ADD_SKILL, ADD_KEYWORD]
    cells = cell_keys(EditTable.of(ops, [1, 2, 1, NOBODY], [2, 1, 2, 2], 1))
    assert cells[0] == cells[1]
    assert len(set(cells)) == 3


def test_ties_go_to_the_lower_id_and_the_ineligible_take_no_place():
    scores = np.array([1.0, 5.0, 1.0, 9.0, 1.0])
    eligible = np.array([True, True, True, False, True])
    outcome = outcome_of_scores(scores, eligible, np.array([2, 3, NOBODY]), top=5)
    assert outcome.ranks.tolist() == [[3, UNRANKED, UNRANKED]]
    assert outcome.ties[0, 0].tolist() == [1, 1]
    assert outcome.listed.tolist() == [[1, 0, 2, 4, NOBODY]]


def test_teams_of_different_sizes_join_with_padding():
    joined = Outcomes.join([Outcomes(np.array([[3]])), Outcomes(np.array([[1, 2]]))])
    assert joined.listed.tolist() == [[3, NOBODY], [1, 2]]
    assert joined.is_listed(2).tolist() == [False, True]
