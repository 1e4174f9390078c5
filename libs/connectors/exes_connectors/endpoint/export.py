"""Send a network version to a system that runs elsewhere, and rebuild it there."""

import numpy as np
from scipy.sparse import coo_array, triu

from exes_client.schemas.export import ExportedPerson, NetworkExport
from exes_connectors.views import NetworkView
from exes_core.arrays import Texts, canonical
from exes_core.network import Network


def export_network(network: Network, name: str, version: str) -> NetworkExport:
    view = NetworkView(network)
    pairs = np.stack(triu(network.collaborations).nonzero(), axis=1).tolist()
    return NetworkExport(
        network=name,
        version=version,
        skills=list(view.skills),
        levels=network.levels,
        people=[
            ExportedPerson(id=person, name=person_name, skills=view.skills_of(person))
            for person, person_name in zip(view.people, network.person_names, strict=True)
        ],
        collaborations=[(view.people[one], view.people[other]) for one, other in pairs],
    )


def network_from_export(export: NetworkExport) -> Network:
    people = {person.id: number for number, person in enumerate(export.people)}
    skills = {skill: number for number, skill in enumerate(export.skills)}
    held = [
        (people[person.id], skills[skill], weight)
        for person in export.people
        for skill, weight in person.skills.items()
    ]
    links = [(people[one], people[other], 1) for one, other in export.collaborations]

    def matrix(cells: list[tuple[int, int, float]], columns: int) -> coo_array:
        row, column, value = np.array(cells).reshape(-1, 3).T
        return coo_array((value, (row.astype(int), column.astype(int))), (len(people), columns))

    upper = matrix(list(links), len(people))
    return Network(
        person_ids=Texts.of(people),
        person_names=Texts.of(person.name for person in export.people),
        skill_names=Texts.of(skills),
        skills=canonical(matrix(held, len(skills))),
        collaborations=canonical(upper + upper.T),
        levels=export.levels,
    )
