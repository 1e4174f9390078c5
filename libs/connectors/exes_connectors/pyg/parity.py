"""Decide, against whole passes, which layers may recompute only changed rows."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from torch import Tensor

from exes_connectors.pyg.passes import Record, Replay, Runner, Step, Trial
from exes_connectors.pyg.rounding import relative_error, within_rounding
from exes_core.arrays import Ints
from exes_core.edits import (
    ADD_COLLABORATION,
    ADD_SKILL,
    REMOVE_COLLABORATION,
    SET_SKILL_LEVEL,
    EditTable,
)
from exes_core.inquiry import Query
from exes_core.network import Network

_SAMPLED_PLACES = (0.1, 0.6)
"""Among people by how far their edits spread. The first keeps deep layers' parts small enough."""


class Parity(NamedTuple):
    trusted: frozenset[Step] = frozenset()
    error: float = 0.0
    """The largest in any score, as a share of the largest score."""


def check_parity(
    record: Record, samples: list[EditTable], run: Callable[[EditTable, Runner], Tensor | None]
) -> Parity:
    """Compares each layer's output, and then the scores. `run` gives None if the module raises."""
    trial = Trial(record)
    wholes, error = [run(edits, trial) for edits in samples], 0.0
    if not trial.trusted:
        return Parity()
    for edits, whole in zip(samples, wholes, strict=True):
        found = run(edits, Replay(record, trial.trusted))
        if found is None or whole is None or not within_rounding(found, whole):
            return Parity()
        error = max(error, relative_error(found, whole))
    return Parity(trial.trusted, error)


def skill_samples(network: Network, query: Query) -> Iterator[EditTable]:
    """They raise the query's skills, since a module may look at no others."""
    asked = [keyword for keyword in query.keywords if keyword.skill < network.n_skills]
    skills = np.array([keyword.skill for keyword in asked])
    rise = network.usual_weight + max(keyword.least for keyword in asked)
    for person in _sampled(network):
        held = network.skills[[person]].toarray()[0, skills]
        yield EditTable.of(np.where(held, SET_SKILL_LEVEL, ADD_SKILL), person, skills, held + rise)


def collaboration_samples(network: Network, query: Query) -> Iterator[EditTable]:
    """Each moves a collaboration, so one degree falls, one rises and one stays."""
    for person in _sampled(network):
        known = network.collaborations[[person]].indices
        strangers = np.setdiff1d(_by_spread(network), [person, *known], assume_unique=True)
        yield EditTable.join(
            [
                EditTable.of(REMOVE_COLLABORATION, person, known[:1], 0),
                EditTable.of(ADD_COLLABORATION, person, strangers[:1], 1),
            ]
        )


def _sampled(network: Network) -> list[int]:
    people = _by_spread(network)
    return [int(people[int(place * len(people))]) for place in _SAMPLED_PLACES if len(people)]


def _by_spread(network: Network) -> Ints:
    """Those whose collaborators have others: in a lone clique, any layer looks one hop deep."""
    links = network.collaborations.astype(bool)
    degrees = np.diff(links.indptr).astype(np.int64)
    spread = links @ degrees
    people = np.flatnonzero(spread > degrees**2)
    return people[np.argsort(spread[people], kind="stable")]
