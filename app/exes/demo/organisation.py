"""Generate a company's project history: squads of specialists who sometimes work across lines."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

LABEL = "(generated)"

_GIVEN = """Amara Bilal Carmen Dmitri Elif Farah Goran Hana Imani Jonas Keiko Lucas Maeve Nikhil
Oona Pablo Quynh Rosa Sami Tariq Una Viktor Wen Ximena Yusuf Zofia"""
_FAMILY = """Abara Bergstrom Castell Dunmore Esposito Fontaine Gill Haddad Ito Jansen Kowal
Lindqvist Moreau Nair Okoye Petrov Quiroga Rahimi Sandoval Tanaka Uddin Varga Whitlock Yilmaz"""

# For each department: its squads' specialities, then the skills that the whole department shares.
_DEPARTMENTS = {
    "Data": (
        "spark, kafka, airflow, data pipelines, scala",
        "dbt, data modelling, snowflake, data quality",
        "tableau, dashboards, a/b testing, statistics",
        "sql, python",
    ),
    "Machine learning": (
        "pytorch, deep learning, computer vision, cuda",
        "nlp, search ranking, embeddings, recommenders",
        "forecasting, statistics, fraud detection, feature engineering",
        "python, machine learning, sql",
    ),
    "Platform": (
        "kubernetes, terraform, aws, networking",
        "observability, incident response, prometheus, load testing",
        "threat modelling, identity, encryption, penetration testing",
        "linux, go, docker",
    ),
    "Product engineering": (
        "react, typescript, css, accessibility",
        "java, postgresql, api design, payments, kafka",
        "swift, kotlin, mobile, offline sync",
        "testing, code review",
    ),
    "Design and research": (
        "figma, prototyping, design systems, accessibility",
        "user research, surveys, usability testing, a/b testing",
        "roadmapping, pricing, market research, forecasting",
        "workshops, writing",
    ),
}
_PURPOSES = ("upgrade", "pilot", "migration", "review", "rollout", "redesign", "clean-up")
_SQUAD_SIZE = 16


@dataclass(frozen=True)
class _Employee:
    id: str
    name: str
    department: str
    squad: str
    strengths: list[str]
    activity: float


def projects(count: int = 900, seed: int = 7) -> Iterator[dict[str, Any]]:
    """Works, in the form that `exes import` reads."""
    rng = random.Random(seed)
    staff = _staff(rng)
    for number in range(count):
        lead = rng.choices(staff, [person.activity for person in staff])[0]
        weights = [person.activity * _closeness(lead, person) for person in staff]
        others = rng.choices(staff, weights, k=rng.randint(1, 3))
        members = list({person.id: person for person in (lead, *others)}.values())
        tags = [*rng.sample(lead.strengths, 2), *(rng.choice(p.strengths) for p in members[1:])]
        yield {
            "id": f"project-{number:04}",
            "title": f"{tags[0].capitalize()} {rng.choice(_PURPOSES)} {LABEL}",
            "year": 2020 + 6 * number // count,
            "tags": sorted(set(tags)),
            "members": [{"id": person.id, "name": person.name} for person in members],
        }


def _staff(rng: random.Random) -> list[_Employee]:
    names = [" ".join(parts) for parts in product(_GIVEN.split(), _FAMILY.split())]
    rng.shuffle(names)
    staff: list[_Employee] = []
    for department, (*squads, shared) in _DEPARTMENTS.items():
        for squad, _ in product(squads, range(_SQUAD_SIZE)):
            strengths = [*rng.sample(squad.split(", "), 3), rng.choice(shared.split(", "))]
            person_id, name = f"e{len(staff) + 1:03}", names[len(staff)]
            activity = rng.lognormvariate(0, 0.6)
            staff.append(_Employee(person_id, name, department, squad, strengths, activity))
    return staff


def _closeness(lead: _Employee, other: _Employee) -> float:
    if other is lead:
        return 0
    return 60 if other.squad == lead.squad else 4 if other.department == lead.department else 0.4
