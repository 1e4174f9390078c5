"""Algorithm 1 of the thesis (section 3.5): beam search over a few candidate features."""

import numpy as np

from exes_core.arrays import Floats, Ints
from exes_core.edits import ADD_COLLABORATION, ADD_KEYWORD, REMOVE_COLLABORATION, SKILLS, Operation
from exes_core.edits.dispatch import operation
from exes_core.edits.focus import Focus
from exes_core.selection import best_first
from exes_explainer.counterfactuals.choosing import Found, choose
from exes_explainer.counterfactuals.search import Search


def beam(search: Search, candidates: Ints, width: int) -> list[Found]:
    """Answers are as the algorithm finds them, so one may contain another."""
    queue: Ints = np.zeros((1, 0), np.int64)
    flips = []
    for _ in range(search.goal.max_edits):
        sets = np.column_stack(
            [np.repeat(queue, len(candidates), axis=0), np.tile(candidates, len(queue))]
        )
        sets = sets[search.valid(sets)]
        tried = search.probe(sets[search.distinct(sets)])
        flips.append(tried.take(tried.flipped))
        if sum(map(len, flips)) >= search.goal.answers or not len(tried):
            break
        queue = tried.sets[np.lexsort((-tried.gain, search.direction * tried.rank))[:width]]
    return choose(search, flips)


def beam_candidates(search: Search, focus: Focus, count: int) -> Ints:
    """The rows of the space that the thesis's pruning keeps, with `count` features for each
    operation (sections 3.5.1 to 3.5.3)."""
    space = search.space
    kept = [np.zeros(0, np.int64)]
    for op in map(operation, np.unique(space.edits.op)):
        rows = np.flatnonzero(space.edits.op == op)
        targets = space.edits.target[rows]
        if op == REMOVE_COLLABORATION:
            tried = search.probe(rows[:, None])
            kept.append(rows[np.lexsort((-tried.gain, search.direction * tried.rank))[:count]])
        elif op == ADD_COLLABORATION:
            # The likeliest links of all lead to colleagues' colleagues, who lend nothing.
            to_expert = np.isin(targets, search.prober.leading(search.prober.case.k))
            own = space.edits.person[rows] == focus.person
            kept.append(
                rows[best_first(space.plausibility[rows] + to_expert * (2 + 2 * own), count)]
            )
        elif op not in (*SKILLS.operations, ADD_KEYWORD):
            kept.append(rows[best_first(space.plausibility[rows], count)])
        else:
            skills = np.unique(targets)
            nearness = skill_nearness(focus, op, bool(search.prober.base["selected"]))
            kept.append(rows[np.isin(targets, skills[best_first(nearness[skills], count)])])
    rows = np.concatenate(kept)
    # The thesis knows no levels, so each skill keeps only the first of its edits.
    return rows[np.sort(np.unique(space.cells[rows], return_index=True)[1])]


def skill_nearness(focus: Focus, op: Operation, selected: bool) -> Floats:
    """(n_skills,): the order in which the thesis takes skills for this operation."""
    if selected:
        nearness = focus.like_query.copy()
        if op == ADD_KEYWORD:
            nearness[focus.own_skills] = -1
    else:
        nearness = (focus.like_query + focus.like_profile) / 2
    nearness[focus.asked] = 2
    return nearness
