"""Skill and collaboration edits that are drawn at random, or made over to someone else."""

import numpy as np

from exes_core.arrays import Floats, Ints
from exes_core.edits import (
    ADD_COLLABORATION,
    ADD_SKILL,
    COLLABORATIONS,
    KEYWORDS,
    REMOVE_COLLABORATION,
    REMOVE_SKILL,
    SET_SKILL_LEVEL,
    SKILLS,
    EditSets,
    EditTable,
)
from exes_core.edits.dispatch import cell_keys
from exes_core.network import Network
from exes_explainer.study import Study

NUDGE_SIZE = 5
_NUDGES_DRAWN = 600


def readdressed(network: Network, sets: EditSets, source: int, person: int) -> EditSets:
    """The sets with `person` in the place of `source`, who may be `NOBODY`. A level becomes a
    floor or a ceiling, and whatever is true of the person already is left out."""
    sets = sets.compact()
    table = sets.table
    link, skill = table.among(COLLABORATIONS.operations), table.among(SKILLS.operations)
    first = (table.person == source) & ~table.among(KEYWORDS.operations)
    moved = first | (link & (table.target == source))
    target = np.where(moved & ~first, table.person, table.target)
    now, before = np.zeros((2, len(table)), np.float32)
    now[link] = np.isin(target[link], network.collaborators(person))
    now[skill] = _levels(network, person)[target[skill]]
    if source >= 0:
        before[skill] = _levels(network, source)[target[skill]]
    applies = np.where(table.weight > before, now < table.weight, now > table.weight)
    applies &= ~(link & (target == person))
    # An edit that names the person in their own right could clash with one that was moved.
    applies = np.where(moved, applies, (table.person != person) & ~(link & (target == person)))
    levelled = np.where(now > 0, SET_SKILL_LEVEL, ADD_SKILL)
    op = np.where(moved & skill & (table.weight > 0), levelled, table.op)
    edits = EditTable.of(op, np.where(moved, person, table.person), target, table.weight)
    kept = applies[sets.indices]
    offsets = np.append(0, np.cumsum(kept))[sets.offsets]
    return EditSets(edits, offsets, sets.indices[kept]).compact()


def nudges(study: Study, people: Ints) -> EditTable:
    """Everyday changes to these people, no two of one cell: a skill or a collaboration is lost,
    or one of a collaborator's is gained."""
    network, rng = study.network, study.rng
    rows = []
    for person in rng.choice(people, _NUDGES_DRAWN if len(people) else 0):
        near = network.collaborators(person)
        friend = int(rng.choice(near if len(near) else people))
        choices = [
            (REMOVE_SKILL, network.skills_of(person), 0),
            (REMOVE_COLLABORATION, near, 0),
            (ADD_SKILL, network.skills_of(friend), network.usual_weight),
            (ADD_COLLABORATION, network.collaborators(friend), 1),
        ]
        op, targets, weight = choices[rng.integers(len(choices))]
        if len(targets) and op in study.traits.responds_to:
            target = rng.choice(targets)
            taken = network.skills_of(person) if op == ADD_SKILL else np.append(near, person)
            if not weight or target not in taken:
                rows.append((op, person, target, weight))
    table = EditTable.from_rows(rows)
    return table.take(np.unique(cell_keys(table), return_index=True)[1])


def some_of(table: EditTable, trials: int, rng: np.random.Generator) -> Ints:
    """(trials, up to `NUDGE_SIZE`): distinct rows of the table, at random."""
    size = min(NUDGE_SIZE, (len(table) + 9) // 10)
    return rng.random((trials, len(table))).argsort(axis=1)[:, :size]


def _levels(network: Network, person: int) -> Floats:
    levels, row = np.zeros(network.n_skills, np.float32), network.skills.indptr[person : person + 2]
    levels[network.skills_of(person)] = network.skills.data[slice(*row)]
    return levels
