"""What a network has on record about one person."""

import datetime
from collections import Counter
from dataclasses import dataclass

from exes_client.schemas.common import Person, WorkInfo
from exes_core.attributes import Value
from exes_core.network import Network
from exes_core.resolving import describe_person, describe_work
from exes_platform.name_search import strongest


@dataclass(frozen=True)
class Profile:
    person: Person
    skills: dict[str, str | float]
    """Their levels, highest first."""
    attributes: dict[str, Value]
    """None that is protected."""
    works: list[WorkInfo]
    """Newest first."""
    collaborators: list[tuple[Person, int]]
    """Each with the number of works that they share, most first."""


def profile_of(network: Network, person_id: str) -> Profile:
    person = network.person(person_id)
    own_works = network.works.of(person).tolist() if network.works else []
    works = [describe_work(network, work, person) for work in own_works]
    shared = Counter(member for work in works for member in work.members)
    others = (describe_person(network, other) for other in network.collaborators(person).tolist())
    attributes = network.attributes.visible().of_person(person) if network.attributes else {}
    return Profile(
        describe_person(network, person),
        {network.skill_names[s]: network.level_of(w) for s, w in strongest(network, person)},
        attributes,
        sorted(works, key=lambda work: work.date or datetime.date.min, reverse=True),
        sorted(((each, shared[each.person]) for each in others), key=lambda pair: -pair[1]),
    )
