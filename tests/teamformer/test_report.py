from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest

from exes_core.definitions import SystemInputs
from exes_core.edits import ADD_COLLABORATION, NOBODY, REMOVE_KEYWORD, EditTable
from exes_core.inquiry import Inquiry, Keyword, Query
from exes_core.probes import Outcomes
from exes_core.systems import Traits
from exes_platform.systems import SYSTEMS
from exes_teamformer.service import team_of
from tests.support.networks import (
    PlainRanker,
    case_for,
    inquiry_for,
    network_of,
    random_network,
    spread_match,
)
from tests.support.plain_formers import graph_of

# A path 0-1-2-3, and 4 alone. Person p holds skill p.
PATH = network_of(np.eye(5), [(0, 1), (1, 2), (2, 3)])
NO_EDITS = EditTable.join([])


class Fixed:
    traits = Traits(forms_teams=True)

    def __init__(self, team):
        self.team = team

    def probe(self, inquiry, probes):
        return Outcomes(np.array([self.team], np.int32))


def report(inquiry, edits=NO_EDITS, name="bfs"):
    former = SYSTEMS[name].build(SystemInputs(PATH, ranker=PlainRanker(PATH, spread_match)))
    return team_of(case_for(PATH, former, inquiry), edits)


def test_a_team_says_who_covers_what_and_how_they_are_joined():
    team = report(inquiry_for(3, 0, leader=0))
    assert [(m.person, m.leader, m.covers) for m in team.members] == [
        ("p000", True, ["s000"]),
        ("p003", False, ["s003"]),
    ]
    assert [(c.skill, c.members) for c in team.coverage] == [("s003", ["p003"]), ("s000", ["p000"])]
    assert [[step.person for step in link.through] for link in team.links] == [["p001", "p002"]]
    assert team.communication_cost.diameter == 3
    assert not team.missing_skills and not team.notes


def test_a_what_if_is_reported_on_the_edited_network():
    team = report(inquiry_for(4, leader=0), EditTable.of(ADD_COLLABORATION, 1, 4, 1))
    assert [(link.other, link.distance) for link in team.links] == [("p004", 2)]


def test_a_partial_team_names_each_missing_skill_with_its_cause():
    keywords = (Keyword(1), Keyword(2, least=2), Keyword(3), Keyword(4), Keyword(5))
    eligible = np.packbits([1, 1, 1, 0, 1]).tobytes()
    team = report(Inquiry(Query(keywords, ("cobol",)), eligible, leader=0))
    assert [member.person for member in team.members] == ["p000", "p001"]
    assert team.missing_skills == ["s002", "s003", "s004", "cobol"]
    causes = ["at that level", "is eligible", "reached from the leader", "has no holder."]
    for skill, cause, note in zip(team.missing_skills, causes, team.notes, strict=True):
        assert skill in note and cause in note


def test_a_full_team_blames_its_size():
    assert "full at k = 2" in report(inquiry_for(1, 2, leader=0, team_size=2)).notes[0]


def test_an_isolated_leader_is_told_what_to_do():
    team = report(inquiry_for(0, leader=4))
    assert [member.person for member in team.members] == ["p004"]
    assert "has no collaborators" in team.notes[-1] and "'cover'" in team.notes[-1]


def test_members_who_cannot_reach_each_other_have_no_cost():
    team = report(inquiry_for(0, 1, 4), name="cover")
    assert sorted(map(sorted, team.groups)) == [["p000", "p001"], ["p004"]]
    assert team.communication_cost is None and "2 groups" in team.notes[0]


def test_an_emptied_query_picks_nobody():
    team = report(inquiry_for(1, leader=0), EditTable.of(REMOVE_KEYWORD, NOBODY, 1, 0))
    assert not team.members and team.leader is None and "no skill left" in team.notes[0]


@pytest.mark.parametrize("seed", range(5))
def test_any_formers_costs_equal_networkxs(seed):
    network = random_network(seed, people=60)
    graph = graph_of(network)
    joined = sorted(nx.node_connected_component(graph, 0))
    people = np.random.default_rng(seed).choice(joined, 6, replace=False).tolist()
    team = team_of(case_for(network, Fixed(people), inquiry_for(0)), NO_EDITS)
    apart = [(a, b, nx.shortest_path_length(graph, a, b)) for a, b in combinations(people, 2)]
    closure = nx.Graph()
    closure.add_weighted_edges_from(apart)
    assert team.communication_cost.model_dump() == {
        "diameter": max(distance for _, _, distance in apart),
        "sum_of_distances": closure.size("weight"),
        "spanning_tree": nx.minimum_spanning_tree(closure).size("weight"),
    }
    for link in team.links:
        chain = [link.person, *(step.person for step in link.through), link.other]
        assert all(graph.has_edge(*pair) for pair in pairwise(map(network.person, chain)))
