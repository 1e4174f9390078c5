"""The team formers as their definitions read, on networkx, to test the fast ones against."""

from collections import Counter

import networkx as nx
import numpy as np


def graph_of(network):
    return nx.from_scipy_sparse_array(network.collaborations)


def holders_of(network, query, inquiry):
    """Each keyword's eligible holders."""
    weights, eligible = network.skills.toarray(), inquiry.eligible(network.n_people)
    return {
        keyword: {
            person
            for person in np.flatnonzero(eligible).tolist()
            if keyword.skill < network.n_skills
            and 0 < weights[person, keyword.skill] >= keyword.least
        }
        for keyword in query.keywords
    }


def plain_bfs(network, query, inquiry, score):
    holders, scores = holders_of(network, query, inquiry), score(network, query)
    distances = nx.single_source_shortest_path_length(graph_of(network), inquiry.leader)
    team, missing = [], set(holders)
    for person in sorted(distances, key=lambda p: (distances[p], -scores[p], p)):
        brings = {keyword for keyword in missing if person in holders[keyword]}
        if brings or person == inquiry.leader:
            team.append(person)
            missing -= brings
    return team[: inquiry.team_size]


def plain_cover(network, query, inquiry, score):
    holders, scores = holders_of(network, query, inquiry), score(network, query)
    team = [] if inquiry.leader is None else [inquiry.leader]
    this_cover = set(team)
    while len(team) != inquiry.team_size:
        gains = Counter()
        for keyword, people in holders.items():
            if not people & this_cover:
                gains.update(dict.fromkeys(people - set(team), keyword.weight))
        if gains:
            team.append(min(gains, key=lambda p: (-gains[p], -scores[p], p)))
            this_cover.add(team[-1])
        elif inquiry.team_size and this_cover:
            this_cover = set()
        else:
            break
    return team


def plain_diameter(network, query, inquiry, score):
    holders = holders_of(network, query, inquiry)
    roots = min(filter(None, holders.values()), key=len, default=[])
    fees = [dict.fromkeys(people, 0) for people in holders.values()]
    return _best_tree(network, inquiry, roots, fees, np.ones(network.n_people, int), max)


def plain_authority(network, query, inquiry, score):
    holders, weights = holders_of(network, query, inquiry), network.skills.toarray()
    works = np.zeros(network.n_people) if network.works is None else network.works.members.sum(0)
    toll = [int(600 // (1 + count)) for count in works]
    fees = [
        {p: int(toll[p] / (1 + float(weights[p, keyword.skill]))) for p in people}
        for keyword, people in holders.items()
    ]
    roots = np.flatnonzero(inquiry.eligible(network.n_people)).tolist() if any(fees) else []
    return _best_tree(network, inquiry, roots, fees, 400 + np.array(toll), sum)


def _best_tree(network, inquiry, roots, fees, steps, combine):
    """`fees[k][p]` is the cost of taking keyword k from p, and `steps[p]` of stepping onto p."""
    graph, eligible = graph_of(network), inquiry.eligible(network.n_people)
    far = dict(nx.all_pairs_dijkstra_path_length(graph, weight=lambda _, to, __: steps[to]))

    def cost(person, fee):
        return min((far[person][p] + fee[p] for p in fee if p in far[person]), default=None)

    def badness(root):
        costs = [c for c in (cost(root, fee) for fee in fees) if c is not None]
        return -len(costs), combine(costs or [0]), sum(costs), root

    leaders = [] if inquiry.leader is None else [inquiry.leader]
    if not leaders and not roots:
        return []
    root = min(leaders or roots, key=badness)
    ends, between = [], []
    for fee in fees:
        person = root
        if cost(root, fee) is None:
            continue
        while fee.get(person) != (left := cost(person, fee)):
            between.append(person)
            person = min(p for p in graph[person] if steps[p] + cost(p, fee) == left)
        ends.append(person)
    team = [person for person in dict.fromkeys(leaders + ends + between) if eligible[person]]
    return team[: inquiry.team_size]
