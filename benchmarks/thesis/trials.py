"""Draw queries and people by the thesis's protocol (sections 4.3 to 4.3.2)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from exes.workspace import Workspace
from exes_core.network import Network

K = 10


@dataclass(frozen=True)
class Trial:
    network: str
    query: tuple[str, ...]
    person: str
    leader: str | None = None

    def request_fields(self) -> dict[str, object]:
        asked = {"network": self.network, "query": list(self.query), "person": self.person}
        if self.leader is None:
            return asked | {"system": "gcn", "k": K}
        return asked | {"system": "bfs", "ranker": "gcn", "leader": self.leader}


def is_needed(network: Network, query: Sequence[str], person: str, leader: str) -> bool:
    """`bfs` takes nobody else, whoever they work with."""
    own, leaders = (set(network.skills_of(network.person(each))) for each in (person, leader))
    return not (own - leaders).isdisjoint(map(network.skill, query))


def trials(
    workspace: Workspace,
    name: str,
    seed: int,
    *,
    teams: bool,
    selected: bool,
    needed: bool = False,
    last: int = 2 * K,
    from_works: bool = False,
) -> Iterator[Trial]:
    """Without end. A query has 3 to 5 skills, drawn uniformly or from one work. Experts come from
    the top k, and the others from there to the `last` rank. A team grows around one of the top k;
    its members are explained, or those of the leader's collaborators who are not on it. Those who
    are `needed` have one of the query's skills that the leader lacks."""
    network = workspace.tenant.network(name)
    rng = np.random.default_rng([seed, teams, selected])
    while True:
        among = np.arange(network.n_skills)
        if from_works:
            among = network.works.skills[[rng.integers(len(network.works))]].indices
        if len(among) < (size := rng.integers(3, 6)):
            continue
        skills = rng.choice(among, size, replace=False)
        query = [network.skill_names[skill] for skill in skills]
        ranking = workspace.search(name, query, k=last, system="gcn")
        ranked = [found.person for found in ranking.results]
        leader, people = None, ranked[:K] if selected else ranked[K:]
        if teams:
            leader = ranked[rng.integers(K)]
            team = workspace.team(name, query, leader=leader, system="bfs", ranker="gcn")
            members = {member.person for member in team.members}
            near = {network.person_ids[p] for p in network.collaborators(network.person(leader))}
            people = sorted(members - {leader} if selected else near - members)
            people = [p for p in people if not needed or is_needed(network, query, p, leader)]
        if people:
            yield Trial(name, tuple(query), people[rng.integers(len(people))], leader)
