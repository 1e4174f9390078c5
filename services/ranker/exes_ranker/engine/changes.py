"""Edit sets, rewritten as what changes at each person."""

from typing import NamedTuple

import numpy as np

from exes_core.arrays import Floats, Ints
from exes_core.edits import (
    ADD_COLLABORATION,
    COLLABORATIONS,
    REMOVE_COLLABORATION,
    SKILLS,
    EditSets,
)
from exes_ranker.engine.scoring import Scoring


class Changes(NamedTuple):
    """Set i is rows `offsets[i]:offsets[i + 1]`, by person. A link has a row at each end."""

    offsets: Ints
    person: Ints
    target: Ints
    link: Ints
    """1 for a new collaboration, -1 for a removed one, 0 for a skill."""
    level: Floats
    """The skill's level after the edit."""


def changes_of(sets: EditSets, scoring: Scoring) -> Changes:
    """Leaves out keyword edits. The result does not depend on the order within a set."""
    is_used = np.zeros(len(sets.table), bool)
    is_used[sets.indices] = True
    used = np.flatnonzero(is_used)
    row_of = np.empty(len(sets.table), np.int32)
    row_of[used] = -1
    used = used[sets.table.take(used).among(SKILLS.operations + COLLABORATIONS.operations)]
    edits = sets.table.take(used)
    link = (edits.op == ADD_COLLABORATION).astype(np.int8) - (edits.op == REMOVE_COLLABORATION)
    level = scoring.levels_after(np.where(link, 0, edits.target), edits.weight)

    # Row n + i is edit i as its other end sees it.
    person = np.concatenate([edits.person, edits.target])
    target = np.concatenate([edits.target, edits.person])
    link, level = np.tile(link, 2), np.tile(level, 2).astype(np.float64)
    order = np.lexsort((target, link, person))
    place = np.empty_like(order)
    place[order] = np.arange(len(order))

    row_of[used] = np.arange(len(used))
    rows = row_of[sets.indices]
    starts = np.arange(len(sets) + 1, dtype=np.int64) << 32
    owners = np.repeat(starts[:-1], np.diff(sets.offsets))
    if rows.min(initial=0) < 0:
        owners, rows = owners[rows >= 0], rows[rows >= 0]
    mirrored = link[rows] != 0
    keys = np.concatenate(
        [owners | place[rows], owners[mirrored] | place[rows[mirrored] + len(used)]]
    )
    keys.sort()
    rows = order[keys & 0xFFFFFFFF]
    return Changes(
        np.searchsorted(keys, starts), person[rows], target[rows], link[rows], level[rows]
    )
