"""How a team's members are connected, and what it costs them to communicate."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import breadth_first_order, connected_components, minimum_spanning_tree

from exes_client.schemas.teams import CommunicationCost, TeamLink
from exes_core.arrays import Ints
from exes_core.network import Network
from exes_core.resolving import describe_person

MAX_TRACED = 200
"""Tracing takes a walk of the whole network for each member."""
_UNREACHED = -9999  # scipy's predecessor of someone it did not reach.


class Cohesion(NamedTuple):
    links: list[TeamLink]
    groups: list[list[str]]
    communication_cost: CommunicationCost | None


def cohesion_of(network: Network, team: Ints) -> Cohesion:
    if not len(team):
        return Cohesion([], [], None)
    between = _shortest_chains(network, team.tolist())
    distances = np.zeros((len(team), len(team)))
    for pair, chain in between.items():
        distances[pair] = len(chain) + 1
    ids = [network.person_ids[person] for person in team]
    tree = minimum_spanning_tree(distances).tocoo()
    links = [
        TeamLink(
            person=ids[one],
            other=ids[other],
            distance=len(between[one, other]) + 1,
            through=[describe_person(network, person) for person in between[one, other]],
        )
        for one, other in sorted(map(sorted, np.transpose(tree.coords).tolist()))
    ]
    count, labels = connected_components(tree, directed=False)
    groups = [[ids[seat] for seat in np.flatnonzero(labels == group)] for group in range(count)]
    cost = CommunicationCost(
        diameter=int(distances.max()),
        sum_of_distances=int(distances.sum()),
        spanning_tree=int(tree.sum()),
    )
    return Cohesion(links, groups, cost if count == 1 else None)


def _shortest_chains(network: Network, team: list[int]) -> dict[tuple[int, int], list[int]]:
    """Those between the members in seats i < j, for each pair that is connected at all."""
    graph = network.collaborations.astype(np.float64)  # Or scipy converts it for every walk.
    chains = {}
    for seat, member in enumerate(team[:-1]):
        _, before = breadth_first_order(graph, member)
        for other in range(seat + 1, len(team)):
            chain = [int(before[team[other]])]
            while chain[-1] not in (member, _UNREACHED):
                chain.append(int(before[chain[-1]]))
            if chain.pop() == member:
                chains[seat, other] = chain[::-1]
    return chains
