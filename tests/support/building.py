"""Build a network from Python objects, with no files."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from scipy.sparse import coo_array, sparray

from exes_client.schemas.imports import ImportOptions
from exes_core.arrays import Ints
from exes_core.network import Network
from exes_ingest.building.assembly import assemble
from exes_ingest.building.draft import NetworkDraft, Work


def network_from_works(
    works: Iterable[Work],
    options: ImportOptions | None = None,
    names: Mapping[str, str] | None = None,
) -> Network:
    """Everyone in `names` is a person, with or without works."""
    draft = NetworkDraft(options)
    if names:
        draft.list_people(list(names), list(names.values()))
    for work in works:
        draft.works.add(work)
    return assemble(draft)


def network_from_arrays(
    person_ids: Sequence[str],
    person_names: Sequence[str],
    skill_names: Sequence[str],
    skills: sparray,
    pairs: Ints,
    works: Iterable[Work] = (),
    levels: Mapping[str, float] | None = None,
) -> Network:
    """`skills` is (people, skills) and `pairs` is (collaborations, 2), numbered as the names are.

    The network numbers them afresh, in its own order, and omits skills that nobody holds.
    """
    draft = NetworkDraft()
    draft.list_people(person_ids, person_names)
    draft.levels.update(levels or {})
    people = draft.people.of(person_ids)
    held = coo_array(skills, dtype=np.float32, copy=True)
    held.eliminate_zeros()
    draft.skills.append((people[held.row], draft.skill_names.of(skill_names)[held.col], held.data))
    draft.collaborations.append((people[pairs[:, 0]], people[pairs[:, 1]]))
    for work in works:
        draft.works.add(work)
    return assemble(draft)
