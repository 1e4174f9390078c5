"""A table comparing the person with those picked, on the query's skills."""

from dataclasses import dataclass

from exes_client.schemas.explanations import Explanation
from exes_platform.profiles import levels_in_words
from exes_platform.tenants import Tenant

_MOST_PICKED = 10


@dataclass(frozen=True)
class Entry:
    person: str
    name: str
    picked: bool
    rank: int | None
    skills: dict[str, str] | None
    """None if the search names no skill."""


def lineup(tenant: Tenant, result: Explanation) -> list[Entry]:
    """Rows from the explained version. A long list is cut to the people nearest the cut-off."""
    version = tenant.store.catalogue(result.network).find(result.versions.network)
    if version is None or result.person is None or result.decision is None:
        return []
    network = tenant.network(result.network, version.version)
    names = [each if isinstance(each, str) else each.skill for each in result.query]
    names += [skill for skills in (result.read_as or {}).values() for skill in skills]
    found = map(network.find_skill, [*names, *(result.skills_from_text or [])])
    skills = [skill for skill in found if skill is not None]
    ranks: dict[str, int | None] = {person: n for n, person in enumerate(result.picked, 1)}
    shown = {person: ranks[person] for person in result.picked[-_MOST_PICKED:]}
    shown[result.person] = result.decision.rank
    return [
        Entry(
            person,
            network.person_names[row],
            person in ranks,
            None if result.forms_teams else shown[person],
            levels_in_words(network, row, skills) if skills else None,
        )
        for person in sorted(shown, key=lambda person: ranks.get(person) or len(ranks) + 1)
        if (row := network.find_person(person)) is not None
    ]
