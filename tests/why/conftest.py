"""Answers of `why` about generated networks, for every sort of system and reader."""

import json
from dataclasses import dataclass
from itertools import pairwise, product

import numpy as np
import pytest

import exes
from tests.support.evidence import TOPICS, random_works
from tests.support.subjects import as_subject

PEOPLE = [f"p{number:02}" for number in range(24)]
IGNORED = [
    *("add_skill", "remove_skill", "set_skill_level", "add_work", "remove_work"),
    *("add_collaboration", "remove_collaboration"),
]
NETWORKS = ["projects", "grades", "chain", "words"]
GRADES = ["Beginner", "Intermediate", "Advanced", "Expert"]


def by_site(profiles, query):
    return [
        sum(each.skills.get(skill, 0) for skill in query) + 2 * (each.attributes["site"] == "Pune")
        for each in profiles
    ]


def by_breadth(profiles, query):
    return [
        sum(level * (2 if skill in query else 1) for skill, level in each.skills.items())
        for each in profiles
    ]


def by_id(profiles, query):
    return [int(each.id[1:]) for each in profiles]


@dataclass
class Asked:
    workspace: exes.Workspace
    name: str
    question: dict
    own: bool
    answer: exes.Explanation


def write_sources(folder, rng):
    names = "\n".join(f"{p},Person {p.upper()},{rng.choice(['Pune', 'Lima'])}" for p in PEOPLE)
    for name in NETWORKS:
        (folder / name).mkdir()
        (folder / name / "people.csv").write_text(f"id,name,site\n{names}")
    works = [
        {"id": w.id, "title": f"{w.title} {w.id}", "text": w.text, "tags": w.tags[:1]}
        | {"members": w.members[:2], "date": str(w.day)}
        for w in random_works(5, tagged=True, people=len(PEOPLE) - 1, count=45)
    ]
    (folder / "projects/works.jsonl").write_text("\n".join(map(json.dumps, works)))
    untagged = (json.dumps(work | {"tags": []}) for work in works)
    (folder / "words/works.jsonl").write_text("\n".join(untagged))
    held = [(p, s) for p in PEOPLE for s in rng.choice(TOPICS, rng.integers(1, 4), replace=False)]
    rows = "\n".join(f"{person},{skill},{rng.choice(GRADES)}" for person, skill in held)
    for name in ("grades", "chain"):
        (folder / name / "skills.csv").write_text(f"id,skill,level\n{rows}")
    links = "\n".join(map(",".join, pairwise(PEOPLE)))
    (folder / "chain/collaborations.csv").write_text(f"source,target\n{links}")


def questions(name, known, rng):
    def skills(count):
        return rng.choice(known, count, replace=False).tolist()

    yield {"query": skills(1), "system": "match", "k": 6}
    if name == "words":
        return
    if name == "chain":
        yield {"query": skills(5), "system": "diameter", "budget": 600}
        yield {"query": skills(1), "system": "match", "k": 7}
        no_links = {"forbidden_operations": ["add_collaboration"]}
        yield {"query": skills(3), "system": "bfs", "budget": 600, "constraints": no_links}
        return
    least = {"skill": known[0], "least_level": 2 if name == "projects" else "Advanced"}
    for system in ("match", "site", "breadth", "id", "undeclared"):
        yield {"query": skills(2), "system": system, "k": 4}
    yield {"query": [least, known[1]], "system": "match", "k": 3}
    if name == "grades":
        for size in (1, 2, 4, 5):
            yield {"query": skills(size), "system": "cover"}
        yield {"query": skills(6), "system": "cover", "k": 1}
    else:
        yield {"query": [], "text": " ".join(skills(2)), "system": "votes", "k": 4}
        for system, size in (("bfs", 1), ("bfs", 6), ("diameter", 5)):
            yield {"query": skills(size), "system": system, "budget": 600}
        yield {"query": skills(5), "system": "bfs", "leader": "p07", "budget": 600}


@pytest.fixture(scope="package")
def answers(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("why"), np.random.default_rng(3)
    write_sources(folder, rng)
    workspace, found = exes.Workspace(folder / "home"), []
    for name in NETWORKS:
        workspace.import_network(name, folder / name, attributes=["site"])
        workspace.connect(name, "site", scorer=by_site)
        workspace.connect(name, "breadth", scorer=by_breadth)
        workspace.connect(name, "id", scorer=by_id, ignores=IGNORED)
        workspace.connect(name, "undeclared", scorer=by_id)
        known = list(workspace.tenant.network(name).skill_names)
        for question, person in product(list(questions(name, known, rng)), PEOPLE):
            full = workspace.why(name, person=person, **question)
            found.append(Asked(workspace, name, question, False, full))
            if rng.random() < 0.35:
                own = as_subject(workspace, name, person=person, **question)
                found.append(Asked(workspace, name, question, True, own))
    return found
