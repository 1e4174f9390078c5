"""What a network has on record about one person."""

import datetime
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from exes_client.schemas.common import Person, WorkInfo
from exes_client.schemas.imports import SampledPerson
from exes_core.attributes import Value
from exes_core.network import Network
from exes_core.resolving import describe_person, describe_work
from exes_core.wording.phrases import amount

_SAMPLED_PEOPLE, _SAMPLED_SKILLS = 6, 8


@dataclass(frozen=True)
class Profile:
    person: Person
    skills: dict[str, str]
    """With their levels in words, highest first."""
    attributes: dict[str, Value]
    """Excludes protected attributes."""
    works: list[WorkInfo]
    """Newest first."""
    collaborators: list[tuple[Person, int]]
    """Each with the number of works that they share, most first."""


def profile_of(network: Network, person_id: str) -> Profile:
    person = network.person(person_id)
    works = [describe_work(network, work, person) for work in _works(network, person)]
    shared = Counter(member for work in works for member in work.members)
    others = (describe_person(network, other) for other in network.collaborators(person).tolist())
    return Profile(
        describe_person(network, person),
        levels_in_words(network, person, strongest_skills(network, person)),
        _attributes(network, person),
        sorted(works, key=lambda work: work.date or datetime.date.min, reverse=True),
        sorted(((each, shared[each.person]) for each in others), key=lambda pair: -pair[1]),
    )


def sample_of(network: Network) -> list[SampledPerson]:
    """A few people, evenly spaced by id, to show how the files were read."""
    spread = np.linspace(0, network.n_people - 1, min(network.n_people, _SAMPLED_PEOPLE), dtype=int)
    return [
        SampledPerson(
            **dict(describe_person(network, person)),
            skills=levels_in_words(
                network, person, strongest_skills(network, person)[:_SAMPLED_SKILLS]
            ),
            attributes=_attributes(network, person),
            works=len(_works(network, person)),
            collaborators=len(network.collaborators(person)),
        )
        for person in spread.tolist()
    ]


def strongest_skills(network: Network, person: int) -> list[int]:
    row = slice(*network.skills.indptr[person : person + 2])
    order = np.argsort(-network.skills.data[row], kind="stable")
    return list(map(int, network.skills.indices[row][order]))


def levels_in_words(network: Network, person: int, skills: Iterable[int]) -> dict[str, str]:
    """The person's levels of these skills, in words. Blank if the network has no levels."""
    unit, row = network.scale.unit, slice(*network.skills.indptr[person : person + 2])
    held = dict(zip(network.skills.indices[row], network.skills.data[row].tolist(), strict=True))
    levels = {network.skill_names[s]: network.level_of(held[s]) for s in skills if s in held}
    return {skill: amount(level, unit) if unit else "" for skill, level in levels.items()}


def _works(network: Network, person: int) -> list[int]:
    return network.works.of(person).tolist() if network.works else []


def _attributes(network: Network, person: int) -> dict[str, Value]:
    return network.attributes.visible().of_person(person) if network.attributes else {}
