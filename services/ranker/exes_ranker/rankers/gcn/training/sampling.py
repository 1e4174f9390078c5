"""Cut a large network down to a part that training can pass over whole at each step.

The model has weights for skills and none for people, so what it learns there applies to everyone.
"""

from dataclasses import replace

import numpy as np

from exes_core.arrays import Bools, canonical, offsets_of
from exes_core.network import Network
from exes_core.origin import run_numbers
from exes_ingest.building.deriving import Derivation

_SEED_SHARE = 0.1
_GROWTH = 1.25


def sampled(network: Network, most_people: int, rng: np.random.Generator) -> Network:
    if network.n_people <= most_people:
        return network
    assert network.origin is not None
    inside = _close_knit(network, most_people, rng)
    people, origin = np.flatnonzero(inside), network.origin
    works = np.unique(run_numbers(origin.records.member_offsets)[inside[origin.records.member_ids]])
    records = origin.records.take(works)
    staying = inside[records.member_ids]
    records = replace(
        records,
        member_offsets=offsets_of(np.bincount(run_numbers(records.member_offsets)[staying])),
        member_ids=np.searchsorted(people, records.member_ids[staying]).astype(np.int32),
        member_dates=records.member_dates[staying],
    )
    origin = replace(
        origin,
        records=records,
        skills=canonical(origin.skills[people]),
        collaborations=canonical(origin.collaborations[people][:, people]),
    )
    ids, names = network.person_ids.take(people), network.person_names.take(people)
    return Derivation(origin).network(ids, names, network.levels)


def _close_knit(network: Network, count: int, rng: np.random.Generator) -> Bools:
    """Start from random members of works, and keep adding those best linked to the chosen.

    A uniform sample would keep hardly any collaborations.
    """
    assert network.works is not None
    asking = network.works.members[np.flatnonzero(np.diff(network.works.skills.indptr))]
    inside = np.zeros(network.n_people, bool)
    inside[rng.choice(asking.indices, int(np.ceil(count * _SEED_SHARE)))] = True
    # Where links do not decide, prefer people with works, and then anyone.
    leaning = 1e-6 * rng.random(network.n_people)
    leaning[asking.indices] += 1e-5
    links = network.collaborations
    root_degree = np.sqrt(np.diff(links.indptr) + 1)
    while (size := np.count_nonzero(inside)) < count:
        pull = np.where(inside, -1, links @ inside.astype(np.float32) / root_degree + leaning)
        more = min(int(np.ceil(size * _GROWTH)), count) - size
        inside[np.argpartition(pull, -more)[-more:]] = True
    return inside
