"""Edits that the questions derive from others: merged, narrowed, random or for someone else."""

from collections.abc import Sequence
from dataclasses import fields, replace

import numpy as np

from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits import COLLABORATION_OPS, KEYWORD_OPS, SKILL_OPS, EditSets, EditTable, Op
from exes_core.network import Network
from exes_core.selection import best_first
from exes_explainer.counterfactuals.space import EditSpace
from exes_explainer.fingerprints import edit_prints
from exes_explainer.study import Study

NUDGE_SIZE = 5
_COLUMNS = [field.name for field in fields(EditSpace) if field.name not in ("edits", "left_out")]
_NUDGES_DRAWN = 600


def plain_space(edits: EditTable) -> EditSpace:
    """Of equal costs, and promising in the order given."""
    ones, order = np.ones(len(edits)), 1 / (1 + np.arange(len(edits)))
    return EditSpace(edits, ones, ones, ones, order, 0)


def narrowed(space: EditSpace, rows: Ints | Bools) -> EditSpace:
    columns = {name: getattr(space, name)[rows] for name in _COLUMNS}
    return replace(space, edits=space.edits.take(rows), **columns)


def merged(spaces: Sequence[EditSpace]) -> EditSpace:
    """An edit that several of them hold is kept where it promises most."""
    whole = EditSpace(
        edits=EditTable.join(space.edits for space in spaces),
        left_out=sum(space.left_out for space in spaces),
        **{name: np.concatenate([getattr(space, name) for space in spaces]) for name in _COLUMNS},
    )
    order = best_first(whole.promise, len(whole))
    firsts = np.unique(edit_prints(whole.edits)[order], return_index=True)[1]
    return narrowed(whole, np.sort(order[firsts]))


def readdressed(network: Network, sets: EditSets, source: int, person: int) -> EditSets:
    """The sets with `person` in the place of `source`, who may be `NOBODY`. A level becomes a
    floor or a ceiling, and whatever is true of the person already is left out."""
    sets = sets.compact()
    table = sets.table
    link, skill = table.among(COLLABORATION_OPS), table.among(SKILL_OPS)
    first = (table.person == source) & ~table.among(KEYWORD_OPS)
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
    levelled = np.where(now > 0, Op.SET_SKILL_LEVEL, Op.ADD_SKILL)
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
        friend = rng.choice(near if len(near) else people)
        choices = [
            (Op.REMOVE_SKILL, network.skills_of(person), 0),
            (Op.REMOVE_COLLABORATION, near, 0),
            (Op.ADD_SKILL, network.skills_of(friend), network.usual_weight),
            (Op.ADD_COLLABORATION, network.collaborators(friend), 1),
        ]
        op, targets, weight = choices[rng.integers(len(choices))]
        if len(targets) and op in study.traits.responds_to:
            target = rng.choice(targets)
            taken = network.skills_of(person) if op == Op.ADD_SKILL else np.append(near, person)
            if not weight or target not in taken:
                rows.append((op, person, target, weight))
    table = EditTable.of(*zip(*rows, strict=True)) if rows else EditTable.join([])
    return table.take(np.unique(table.cells(), return_index=True)[1])


def some_of(table: EditTable, trials: int, rng: np.random.Generator) -> Ints:
    """(trials, up to `NUDGE_SIZE`): distinct rows of the table, at random."""
    size = min(NUDGE_SIZE, (len(table) + 9) // 10)
    return rng.random((trials, len(table))).argsort(axis=1)[:, :size]


def _levels(network: Network, person: int) -> Floats:
    levels, row = np.zeros(network.n_skills, np.float32), network.skills.indptr[person : person + 2]
    levels[network.skills_of(person)] = network.skills.data[slice(*row)]
    return levels
