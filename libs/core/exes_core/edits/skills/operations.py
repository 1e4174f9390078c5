"""Skills to add, remove or re-level, for the person and those near them."""

import numpy as np

from exes_core.arrays import Floats, Ints
from exes_core.edits.candidates import Candidates, SpaceRequest, grid
from exes_core.edits.family import Operation
from exes_core.edits.table import EditTable
from exes_core.selection import best_first

_PEOPLE_AT_ONCE = 256


def additions(request: SpaceRequest) -> Candidates:
    """Each skill at the usual weight, or at the query's least level if that is higher, and the
    query's skills at each higher level too."""
    focus, network = request.focus, request.focus.network
    people, reach = _people(request)
    skills = np.flatnonzero(request.limits.open_skills[: network.n_skills])
    relevance = np.maximum(focus.relevance, 0.4 * focus.like_profile**2)
    skills = skills[best_first(relevance[skills], len(skills))]
    held = network.skills[people].tocoo()
    total = len(people) * len(skills) - int(request.limits.open_skills[held.col].sum())
    whole = total <= request.most
    row, column = grid(len(people), len(skills), total + held.nnz if whole else request.room(total))
    skill = skills[column]
    taken = held.row.astype(np.int64) * network.n_skills + held.col
    new = ~np.isin(row * network.n_skills + skill, taken)
    row, skill = row[new], skill[new]
    weights = np.maximum(network.usual_weight, _least_levels(request))
    ladders = _ladders(request)
    higher = (ladders > weights[:, None]) & np.isin(np.arange(len(weights)), focus.asked)[:, None]
    higher &= request.limits.open_skills[: network.n_skills, None]
    total += int(higher.sum(axis=1) @ (len(people) - np.bincount(held.col, None, len(weights))))
    asked = np.flatnonzero(higher.sum(axis=1)[skill])
    again, step = np.nonzero(higher[skill[asked]])
    after = np.append(weights[skill], ladders[skill[asked[again]], step])
    row, skill = np.append(row, row[asked[again]]), np.append(skill, skill[asked[again]])
    edits = EditTable.of(ADD_SKILL, people[row], skill, after)
    nearness = weights[skill] / after
    # The floor keeps the levels of an ill-fitting skill in order.
    fit = np.maximum(_fit(request, people, row, skill), 0.01) * np.sqrt(nearness)
    return Candidates(edits, fit, reach[row], relevance[skill] * (2 - nearness), total - len(edits))


def removals(request: SpaceRequest) -> Candidates:
    people, reach = _people(request)
    row, skill, weight = _held(request, people)
    # A skill that someone holds strongly is guessed to matter more.
    relevance = request.focus.relevance[skill] * np.sqrt(weight / weight.max(initial=1e-9))
    kept = best_first(reach[row] * relevance, request.room(len(row)))
    edits = EditTable.of(REMOVE_SKILL, people[row[kept]], skill[kept], 0)
    fit = _fit(request, people, row[kept], skill[kept])
    return Candidates(edits, 1 - fit, reach[row[kept]], relevance[kept], len(row) - len(kept))


def level_changes(request: SpaceRequest) -> Candidates:
    """Other levels of the skills that are held: lower for someone picked, higher for the rest.

    With named levels, any skill may take any of them. Otherwise a skill of the query may take the
    query's least level, or the usual weight doubled or halved any number of times, within the
    weights that its holders have.
    """
    people, reach = _people(request)
    row, skill, weight = _held(request, people)
    ladders = _ladders(request)[skill]
    moves = ladders < weight[:, None] if request.selected else ladders > weight[:, None]
    held, step = np.nonzero(moves)
    after, relevance = ladders[held, step], request.focus.relevance[skill[held]]
    nearness = np.minimum(after, weight[held]) / np.maximum(after, weight[held])
    relevance = relevance * (1 - nearness / 2)
    kept = best_first(reach[row[held]] * relevance, request.room(len(held)))
    row, skill = row[held[kept]], skill[held[kept]]
    edits = EditTable.of(SET_SKILL_LEVEL, people[row], skill, after[kept])
    return Candidates(
        edits, np.sqrt(nearness[kept]), reach[row], relevance[kept], len(held) - len(row)
    )


def _ladders(request: SpaceRequest) -> Floats:
    """(n_skills, steps): the weights open to each skill, padded with NaN."""
    network = request.focus.network
    if network.levels:
        named = np.unique(np.array(list(network.levels.values()), np.float32))
        return np.broadcast_to(named, (network.n_skills, len(named)))
    doublings = network.usual_weight * 2.0 ** np.arange(-8, 17)
    ladders = np.full((network.n_skills, len(doublings) + 3), np.nan, np.float32)
    least = _least_levels(request)
    for skill in request.focus.asked:
        weights = network.holders[[skill]].data
        if len(weights):
            low, high = weights.min(), weights.max()
            steps = np.clip([*doublings, low, high], low, high).astype(np.float32)
            steps = np.union1d(steps, [least[skill] or low])
            ladders[skill, : len(steps)] = steps
    return ladders


def _least_levels(request: SpaceRequest) -> Floats:
    least = np.zeros(request.focus.network.n_skills, np.float32)
    for keyword in request.focus.query.keywords:
        if keyword.skill < len(least):
            least[keyword.skill] = keyword.least
    return least


def _people(request: SpaceRequest) -> tuple[Ints, Floats]:
    near = request.focus.neighbourhood(request.radius)
    editable = request.limits.open_people(near.people)
    return near.people[editable], near.reach[editable]


def _held(request: SpaceRequest, people: Ints) -> tuple[Ints, Ints, Floats]:
    held = request.focus.network.skills[people].tocoo()
    editable = request.limits.open_skills[held.col]
    return held.row[editable], held.col[editable], held.data[editable]


def _fit(request: SpaceRequest, people: Ints, row: Ints, skill: Ints) -> Floats:
    """How well `skill[i]` suits `people[row[i]]`."""
    fit = np.zeros(len(row))
    rows, places = np.unique(row, return_inverse=True)
    for start in range(0, len(rows), _PEOPLE_AT_ONCE):
        table = request.focus.pruner.skill_likelihood(people[rows[start : start + _PEOPLE_AT_ONCE]])
        here = (places >= start) & (places < start + _PEOPLE_AT_ONCE)
        fit[here] = table[places[here] - start, skill[here]]
    return fit


ADD_SKILL = Operation(
    0,
    "add_skill",
    additions,
    "adding any skill to {near}{graded}",
    form=("Someone gains a skill", "person", "skill", "level"),
    levelled=True,
)
REMOVE_SKILL = Operation(
    1,
    "remove_skill",
    removals,
    "removing any skill from {near}",
    form=("Someone loses a skill", "person", "skill"),
)
SET_SKILL_LEVEL = Operation(
    2,
    "set_skill_level",
    level_changes,
    "moving {levelled} of {near} to a {way} {level}",
    form=("Someone's level changes", "person", "skill", "level"),
    levelled=True,
)
