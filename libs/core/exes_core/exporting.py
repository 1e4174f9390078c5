"""A whole network as plain records, for an export or a connected system."""

from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

import numpy as np
from scipy.sparse import triu

from exes_client.schemas.catalogue import ExportedPerson
from exes_core.cleaning import skill_key
from exes_core.network import Network


def exported_works(network: Network) -> Iterator[dict[str, Any]]:
    """With the fields of `ExportedWork`."""
    if network.origin is None:
        return
    records, ids = network.origin.records, list(network.person_ids)
    entries = zip(
        records.member_ids.tolist(),
        records.member_dates.tolist(),
        records.member_texts,
        records.member_links,
        strict=True,
    )
    members = (
        {"id": ids[p], "date": day, "text": text, "link": link} for p, day, text, link in entries
    )
    columns = records.ids, records.titles, records.texts, records.dates.tolist(), records.links
    sizes = np.diff(records.member_offsets).tolist()
    for work, row in enumerate(zip(*columns, strict=True)):
        fields = dict(zip(("id", "title", "text", "date", "link"), row, strict=True))
        yield fields | {
            "tags": records.tags_of(work),
            "members": list(islice(members, sizes[work])),
        }


def exported(network: Network, reads: Collection[str]) -> dict[str, Any]:
    """Fields of a `NetworkExport`. Of the protected attributes, it has only those that are read."""
    ids, skills = list(network.person_ids), list(network.skill_names)
    people = [
        ExportedPerson(id=i, name=name, skills={})
        for i, name in zip(ids, network.person_names, strict=True)
    ]
    held, pairs = network.skills.tocoo(), triu(network.collaborations).nonzero()
    for person, skill, weight in zip(held.row, held.col, held.data.tolist(), strict=True):
        people[person].skills[skills[skill]] = weight
    names = []
    if network.attributes:
        attributes = network.attributes.visible(reads)
        for attribute in attributes:
            if not attribute.protected or skill_key(attribute.name) in map(skill_key, reads):
                names.append(attribute.name)
            cells = attributes.table[:, attribute.labels].tocoo()
            for person, value in zip(cells.row.tolist(), cells.col.tolist(), strict=True):
                people[person].attributes[attribute.name] = attribute.values[value]
    return {
        "skills": skills,
        "levels": network.levels,
        "people": people,
        "collaborations": [(ids[one], ids[other]) for one, other in zip(*pairs, strict=True)],
        "works": list(exported_works(network)),
        "attributes": names,
        "aliases": network.aliases,
    }
