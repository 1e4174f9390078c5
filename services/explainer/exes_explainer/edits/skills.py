"""Skills to add, remove or re-level, for the subject and those near them."""

import numpy as np

from exes_core.arrays import Floats, Ints
from exes_core.edits import EditTable, Op
from exes_core.selection import best_first
from exes_explainer.defaults import radius_for
from exes_explainer.edits.listing import Listing, Scope, grid

_PEOPLE_AT_ONCE = 256


def additions(scope: Scope) -> Listing:
    """Each skill at the usual weight, or at the query's least level if that is higher, and the
    query's skills at each higher level too."""
    subject, network = scope.subject, scope.subject.network
    people, reach = _people(scope, Op.ADD_SKILL)
    skills = np.flatnonzero(scope.rules.open_skills[: network.n_skills])
    relevance = np.maximum(subject.relevance, 0.4 * subject.like_profile**2)
    skills = skills[best_first(relevance[skills], len(skills))]
    held = network.skills[people].tocoo()
    total = len(people) * len(skills) - int(scope.rules.open_skills[held.col].sum())
    whole = total <= scope.limit
    row, column = grid(len(people), len(skills), total + held.nnz if whole else scope.room(total))
    skill = skills[column]
    taken = held.row.astype(np.int64) * network.n_skills + held.col
    new = ~np.isin(row * network.n_skills + skill, taken)
    row, skill = row[new], skill[new]
    weights = np.maximum(network.usual_weight, _least_levels(scope))
    ladders = _ladders(scope)
    higher = (ladders > weights[:, None]) & np.isin(np.arange(len(weights)), subject.asked)[:, None]
    higher &= scope.rules.open_skills[: network.n_skills, None]
    total += int(higher.sum(axis=1) @ (len(people) - np.bincount(held.col, None, len(weights))))
    asked = np.flatnonzero(higher.sum(axis=1)[skill])
    again, step = np.nonzero(higher[skill[asked]])
    after = np.append(weights[skill], ladders[skill[asked[again]], step])
    row, skill = np.append(row, row[asked[again]]), np.append(skill, skill[asked[again]])
    edits = EditTable.of(Op.ADD_SKILL, people[row], skill, after)
    nearness = weights[skill] / after
    # The floor keeps the levels of an ill-fitting skill in order.
    fit = np.maximum(_fit(scope, people, row, skill), 0.01) * np.sqrt(nearness)
    return Listing(edits, fit, reach[row], relevance[skill] * (2 - nearness), total - len(edits))


def removals(scope: Scope) -> Listing:
    people, reach = _people(scope, Op.REMOVE_SKILL)
    row, skill, weight = _held(scope, people)
    # A skill that someone holds strongly is guessed to matter more.
    relevance = scope.subject.relevance[skill] * np.sqrt(weight / weight.max(initial=1e-9))
    kept = best_first(reach[row] * relevance, scope.room(len(row)))
    edits = EditTable.of(Op.REMOVE_SKILL, people[row[kept]], skill[kept], 0)
    fit = _fit(scope, people, row[kept], skill[kept])
    return Listing(edits, 1 - fit, reach[row[kept]], relevance[kept], len(row) - len(kept))


def level_changes(scope: Scope) -> Listing:
    """Other levels of the skills that are held: lower for someone picked, higher for the rest.

    With named levels, any skill may take any of them. Otherwise a skill of the query may take the
    query's least level, or the usual weight doubled or halved any number of times, within the
    weights that its holders have.
    """
    people, reach = _people(scope, Op.SET_SKILL_LEVEL)
    row, skill, weight = _held(scope, people)
    ladders = _ladders(scope)[skill]
    moves = ladders < weight[:, None] if scope.selected else ladders > weight[:, None]
    held, step = np.nonzero(moves)
    after, relevance = ladders[held, step], scope.subject.relevance[skill[held]]
    nearness = np.minimum(after, weight[held]) / np.maximum(after, weight[held])
    relevance = relevance * (1 - nearness / 2)
    kept = best_first(reach[row[held]] * relevance, scope.room(len(held)))
    row, skill = row[held[kept]], skill[held[kept]]
    edits = EditTable.of(Op.SET_SKILL_LEVEL, people[row], skill, after[kept])
    return Listing(
        edits, np.sqrt(nearness[kept]), reach[row], relevance[kept], len(held) - len(row)
    )


def _ladders(scope: Scope) -> Floats:
    """(n_skills, steps): the weights open to each skill, padded with NaN."""
    network = scope.subject.network
    if network.levels:
        named = np.unique(np.array(list(network.levels.values()), np.float32))
        return np.broadcast_to(named, (network.n_skills, len(named)))
    doublings = network.usual_weight * 2.0 ** np.arange(-8, 17)
    ladders = np.full((network.n_skills, len(doublings) + 3), np.nan, np.float32)
    least = _least_levels(scope)
    for skill in scope.subject.asked:
        weights = network.holders[[skill]].data
        if len(weights):
            low, high = weights.min(), weights.max()
            steps = np.clip([*doublings, low, high], low, high).astype(np.float32)
            steps = np.union1d(steps, [least[skill] or low])
            ladders[skill, : len(steps)] = steps
    return ladders


def _least_levels(scope: Scope) -> Floats:
    least = np.zeros(scope.subject.network.n_skills, np.float32)
    for keyword in scope.subject.keywords:
        if keyword.skill < len(least):
            least[keyword.skill] = keyword.least
    return least


def _people(scope: Scope, op: Op) -> tuple[Ints, Floats]:
    near = scope.subject.neighbourhood(radius_for(op, scope.radius))
    editable = scope.rules.open_people(near.people)
    return near.people[editable], near.reach[editable]


def _held(scope: Scope, people: Ints) -> tuple[Ints, Ints, Floats]:
    held = scope.subject.network.skills[people].tocoo()
    editable = scope.rules.open_skills[held.col]
    return held.row[editable], held.col[editable], held.data[editable]


def _fit(scope: Scope, people: Ints, row: Ints, skill: Ints) -> Floats:
    """How well `skill[i]` suits `people[row[i]]`."""
    fit = np.zeros(len(row))
    rows, places = np.unique(row, return_inverse=True)
    for start in range(0, len(rows), _PEOPLE_AT_ONCE):
        table = scope.subject.pruner.skill_likelihood(people[rows[start : start + _PEOPLE_AT_ONCE]])
        here = (places >= start) & (places < start + _PEOPLE_AT_ONCE)
        fit[here] = table[places[here] - start, skill[here]]
    return fit
