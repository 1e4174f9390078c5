"""Every question that each built-in system takes, as a client's calls on fresh cases."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np

import exes
from benchmarks.thesis.trials import K

_EDITED = {
    "gcn": ("skills", "query", "collaborations"),
    "match": ("skills", "query", "collaborations"),
    "votes": ("works", "query"),
    "bfs": ("skills", "query", "collaborations"),
}
SYSTEMS = tuple(_EDITED)


class Question(NamedTuple):
    label: str
    method: str
    picked: bool | None = None
    """Whether it is about someone who was picked. None if it is about nobody."""
    fields: dict[str, Any] = {}


def questions(system: str) -> Iterator[Question]:
    yield Question("team" if system == "bfs" else "search", "team" if system == "bfs" else "search")
    if system in ("gcn", "match"):
        yield Question("search with a least level", "search")
    sides = {True: "picked", False: "not picked"}
    for picked, side in sides.items():
        yield Question(f"why, {side}", "why", picked)
    for over in _EDITED[system]:
        yield Question(f"{over} saliency", "explain", True, {"kind": "saliency", "over": over})
    for over, (picked, side) in product(_EDITED[system], sides.items()):
        fields = {"kind": "counterfactual", "over": over}
        yield Question(f"{over} counterfactual, {side}", "explain", picked, fields)
    yield Question("advice", "advise", False)
    yield Question("comparison", "compare", False)
    if system != "votes":  # It reads no skills or collaborations, which these are about.
        yield Question("trade-offs", "tradeoffs", False)
        yield Question("rules", "rules", False)
        yield Question("data errors", "data_errors", False)
        yield Question("stability", "stability")


def request_for(
    workspace: exes.Workspace, name: str, system: str, question: Question, rng: np.random.Generator
) -> dict[str, Any]:
    """The query is 3 to 5 skills drawn uniformly. Someone not picked is among the next k or, for a
    team, a collaborator of the leader."""
    network = workspace.tenant.network(name)
    while True:
        skills = rng.choice(network.n_skills, rng.integers(3, 6), replace=False)
        query: list[Any] = [network.skill_names[skill] for skill in skills]
        if "least level" in question.label:
            query[0] = {"skill": query[0], "least_level": 2}
        asked = {"network": name, "query": query, "system": system}
        if question.picked is None:
            return asked | question.fields
        if system == "bfs":
            team = workspace.team(**asked)
            members = [each.person for each in team.members if each.person != team.leader]
            near = network.collaborators(network.person(team.leader)).tolist()
            picked, others = members, sorted({network.person_ids[p] for p in near} - {*members})
        else:
            ranked = [each.person for each in workspace.search(k=2 * K, **asked).results]
            picked, others = ranked[:K], ranked[K:]
        if picked and others:
            asked["person"] = str(rng.choice(picked if question.picked else others))
            asked |= {"versus": picked[-1]} if question.method == "compare" else {}
            return asked | question.fields
