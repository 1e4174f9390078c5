"""For each thing that a person could change, the steps to it in order of effort."""

from typing import NamedTuple

import numpy as np

from exes_core.arrays import Bools, Floats, Ints
from exes_core.edits import ADD_SKILL, COLLABORATIONS, SET_SKILL_LEVEL, SKILLS, WORKS
from exes_core.edits.focus import Focus
from exes_core.edits.table import Row
from exes_core.network import Network
from exes_core.selection import best_first
from exes_explainer.counterfactuals.space import EditSpace
from exes_explainer.effort import effort_of, present_level

PLAUSIBLE = 0.2
_MOST_ASKED, _MOST_RELATED, _MOST_LINKS, _MOST_WORKS = 10, 4, 10, 12


class Rung(NamedTuple):
    edit: Row
    effort: float
    cost: float
    plausibility: float


Ladder = list[Rung]


def ladder_to(network: Network, space: EditSpace, row: int) -> Ladder:
    """The row's edit, after every milder level of it that the constraints allow."""
    (goal,) = space.edits.take(np.array([row]))
    before, cost = present_level(network, goal), float(space.cost[row])
    last = Rung(goal, effort_of(network, goal, before), cost, float(space.plausibility[row]))
    if goal.op not in SKILLS.operations:
        return [last]
    same = np.flatnonzero(space.cells == space.cells[row])
    op = SET_SKILL_LEVEL if before else ADD_SKILL
    if goal.op != op and not (space.edits.op == op).any():
        return [last]
    way = np.sign(goal.weight - before)
    listed = space.edits.weight[same]
    between = listed[(way * (listed - before) > 0) & (way * (goal.weight - listed) > 0)]
    ladder = []
    for weight in np.union1d(network.scale.rungs(before, goal.weight), between)[
        :: int(way)
    ].tolist():
        edit = goal._replace(op=op, weight=weight)
        # A milder change is at least as plausible as the next one that was listed.
        beyond = same[way * (listed - weight) >= 0]
        likely = float(space.plausibility[beyond].max())
        ladder.append(Rung(edit, effort_of(network, edit, before), cost, likely))
    return [*ladder, last]


def likely_ladders(focus: Focus, space: EditSpace, partners: Ints) -> list[Ladder]:
    """The few that are most likely to matter. `partners` are the first collaborators to try."""
    edits, network = space.edits, focus.network

    def best(rows: Bools, count: int, merit: Floats = space.promise) -> list[int]:
        """Each as far as it can go."""
        found = np.flatnonzero(rows)
        found = found[np.argsort(-np.abs(edits.weight[found] - present[found]), kind="stable")]
        found = found[np.unique(space.cells[found], return_index=True)[1]]
        return list(found[best_first(merit[found], count)].tolist())

    skill, present = edits.among(SKILLS.operations), np.zeros(len(space), np.float32)
    present[skill] = network.skills[[focus.person]].toarray()[0, edits.target[skill]]
    asked = skill & np.isin(edits.target, focus.asked)
    fitting = skill & ~asked & ((space.plausibility >= PLAUSIBLE) | (edits.weight < present))
    link = edits.among(COLLABORATIONS.operations)
    places = np.zeros(network.n_people)
    places[partners] = np.arange(len(partners), 0, -1)
    linking = space.promise + np.where(link, 10 * places[np.where(link, edits.target, 0)], 0)
    rows = [
        *best(asked, _MOST_ASKED, space.promise + (present > 0)),
        *best(fitting, _MOST_RELATED + max(0, _MOST_RELATED - len(focus.asked))),
        *best(link, _MOST_LINKS, linking),
        *best(edits.among(WORKS.operations), _MOST_WORKS),
    ]
    return [ladder_to(network, space, row) for row in rows]
