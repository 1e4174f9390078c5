"""Compare with full passes to find which layers can run incrementally, and if batching is safe."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from exes_connectors.pyg.passes import Record, Replay, Runner, Step, Trial
from exes_connectors.pyg.rounding import relative_error, within_rounding
from exes_core.arrays import Ints
from exes_core.edits import (
    ADD_COLLABORATION,
    ADD_SKILL,
    REMOVE_COLLABORATION,
    REMOVE_SKILL,
    SET_SKILL_LEVEL,
    EditTable,
)
from exes_core.inquiry import Query
from exes_core.network import Network

_SAMPLED_PLACES = (0.1, 0.6)
"""Quantiles of people, by how far their edits spread. The low one keeps deep subgraphs small."""

Run = Callable[[Sequence[EditTable], Runner | None], Tensor | None]
"""Scores, with a row for each variant. None if the module raises."""


class Parity(NamedTuple):
    trusted: frozenset[Step] = frozenset()
    error: float = 0.0
    """The largest score error, relative to the largest score."""
    batch_error: float | None = None
    """The same error for a batch. None if variants must not be batched."""

    @classmethod
    def of_all(cls, parts: list[Parity]) -> Parity:
        """Combine the parities of several edit families, for variants that mix them."""
        batch_errors = [part.batch_error for part in parts if part.batch_error is not None]
        return cls(
            frozenset.intersection(*(part.trusted for part in parts)),
            max(part.error for part in parts),
            max(batch_errors) if len(batch_errors) == len(parts) else None,
        )


def check_parity(record: Record, samples: list[EditTable], run: Run, batched: bool) -> Parity:
    """Compare with full passes: each layer's output, the scores and, if `batched`, a batch."""
    trial = Trial(record)
    wholes = _joined([run([edits], trial) for edits in samples])
    trusted, error = trial.trusted, None
    if trusted:
        error = _error(_joined([run([each], Replay(record, trusted)) for each in samples]), wholes)
    if error is None:
        trusted, error = frozenset(), 0.0
    if not (batched and samples):
        return Parity(trusted, error)
    return Parity(trusted, error, _error(run(samples, Replay(record, trusted)), wholes))


def keeps_copies_apart(network: Network, alone: Tensor, run: Run) -> bool:
    """Whether the unedited network scores the same when batched between two very different ones.

    Sample edits cannot show a leak between copies: copies that differ by one edit have almost the
    same mean, and usually the same maximum.
    """
    found = run([_inflated(network), EditTable.join([]), _emptied(network)], None)
    return found is not None and within_rounding(found[1], alone)


def skill_samples(network: Network, query: Query) -> Iterator[EditTable]:
    """Sample edits that raise the query's skills, since a module may ignore all other skills.

    The first exceeds every existing level, which exposes a layer that scales by a maximum.
    """
    asked = [keyword for keyword in query.keywords if keyword.skill < network.n_skills]
    skills = np.array([keyword.skill for keyword in asked])
    least = max(keyword.least for keyword in asked)
    rises = _above_every_level(network) + least, network.usual_weight + least
    for person, rise in zip(_sampled(network), rises, strict=False):
        held = network.skills[[person]].toarray()[0, skills]
        yield EditTable.of(np.where(held, SET_SKILL_LEVEL, ADD_SKILL), person, skills, held + rise)


def collaboration_samples(network: Network, query: Query) -> Iterator[EditTable]:
    """Sample edits that each move a collaboration: one degree falls, one rises and one stays."""
    for person in _sampled(network):
        known = network.collaborations[[person]].indices
        strangers = np.setdiff1d(_by_spread(network), [person, *known], assume_unique=True)
        yield EditTable.join(
            [
                EditTable.of(REMOVE_COLLABORATION, person, known[:1], 0),
                EditTable.of(ADD_COLLABORATION, person, strangers[:1], 1),
            ]
        )


def _joined(rows: list[Tensor | None]) -> Tensor | None:
    found = [row for row in rows if row is not None]
    return torch.cat(found) if len(found) == len(rows) > 0 else None


def _error(found: Tensor | None, true: Tensor | None) -> float | None:
    """The largest relative error in any row, or None if rounding cannot explain it."""
    if found is None or true is None or not all(map(within_rounding, found, true, strict=False)):
        return None
    return max(map(relative_error, found, true, strict=False))


def _inflated(network: Network) -> EditTable:
    """Every person and skill gets a new highest level, and the busiest person twice the links."""
    cells = np.arange(max(network.n_people, network.n_skills))
    people, skills = cells % network.n_people, cells % network.n_skills
    operations = np.where(network.skills[people, skills], SET_SKILL_LEVEL, ADD_SKILL)
    hub = int(np.diff(network.collaborations.indptr).argmax())
    known = network.collaborators(hub)
    strangers = np.setdiff1d(people, [hub, *known])[: len(known) + 1]
    return EditTable.join(
        [
            EditTable.of(operations, people, skills, _above_every_level(network)),
            EditTable.of(ADD_COLLABORATION, hub, strangers, 1),
        ]
    )


def _emptied(network: Network) -> EditTable:
    people, others = network.collaborations.nonzero()
    holders, skills = network.skills.nonzero()
    once = people < others
    return EditTable.join(
        [
            EditTable.of(REMOVE_SKILL, holders, skills, 0),
            EditTable.of(REMOVE_COLLABORATION, people[once], others[once], 0),
        ]
    )


def _above_every_level(network: Network) -> float:
    return 2 * float(network.skills.data.max(initial=network.usual_weight))


def _sampled(network: Network) -> list[int]:
    people = _by_spread(network)
    return [int(people[int(place * len(people))]) for place in _SAMPLED_PLACES if len(people)]


def _by_spread(network: Network) -> Ints:
    """People sorted by two-hop reach. Isolated cliques are skipped: they hide a layer's depth."""
    links = network.collaborations.astype(bool)
    degrees = np.diff(links.indptr).astype(np.int64)
    spread = links @ degrees
    people = np.flatnonzero(spread > degrees**2)
    return np.asarray(people[np.argsort(spread[people], kind="stable")])
