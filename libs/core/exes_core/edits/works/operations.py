"""Works to take a person off, and works like which they might do one more."""

import numpy as np

from exes_core.arrays import Floats, Ints
from exes_core.edits.candidates import Candidates, SpaceRequest
from exes_core.edits.family import Operation
from exes_core.edits.focus import Focus
from exes_core.edits.table import EditTable
from exes_core.selection import best_first

_ALL_WORKS = 300
_NEAREST_WORKS = 100
_FLOOR = 1e-6


def own_works(focus: Focus) -> tuple[EditTable, Floats]:
    """The edits that take them away, with their relevance, the most relevant first."""
    works = focus.network.past_works()
    edits = EditTable.join(
        EditTable.of(REMOVE_WORK, each, works.of(each), 0) for each in focus.centres
    )
    relevance = focus.work_relevance[edits.target]
    order = best_first(relevance, len(edits))
    return edits.take(order), relevance[order] ** 3 + _FLOOR


def models_of(focus: Focus) -> tuple[Ints, str]:
    """The works that a new one may be like, and what they are in words."""
    works = focus.network.past_works()
    if focus.private:  # A colleague's work would lead to them, and may be confidential.
        return works.of(focus.person), "one of their own"
    if len(works) <= _ALL_WORKS:
        return np.arange(len(works)), "any on record"
    # What a work adds to their skills counts too, which matching its text need not show.
    asked = np.zeros(focus.network.n_skills)
    asked[focus.asked] = 1 / max(len(focus.asked), 1)
    nearness = focus.work_relevance + works.skills @ asked / 2
    return best_first(nearness, _NEAREST_WORKS), f"one of the {_NEAREST_WORKS} nearest to the query"


def removals(request: SpaceRequest) -> Candidates:
    edits, relevance = own_works(request.focus)
    kept = request.limits.open_people(edits.person)
    ones = np.ones(kept.sum())
    return Candidates(edits.take(kept), ones, ones, relevance[kept])


def additions(request: SpaceRequest) -> Candidates:
    """A work is plausible as far as the skills that it called for suit the person."""
    focus = request.focus
    models = models_of(focus)[0]
    models = models if request.limits.open_people(np.array([focus.person]))[0] else models[:0]
    suits = focus.pruner.skill_likelihood(np.array([focus.person]))[0].copy()
    suits[focus.own_skills] = 1
    called = focus.network.past_works().skills[models]
    fit = np.maximum(called @ suits / np.maximum(called.sum(axis=1), 1), 0.01)
    edits = EditTable.of(ADD_WORK, focus.person, models, 1)
    return Candidates(edits, fit, np.ones(len(models)), focus.work_relevance[models] ** 3 + _FLOOR)


ADD_WORK = Operation(
    7,
    "add_work",
    additions,
    "giving the person a work like {models}",
    radius=0,
    form=("Someone does a work like another", "person", "work"),
)
REMOVE_WORK = Operation(
    8,
    "remove_work",
    removals,
    "taking the person off any of their works",
    radius=0,
    form=("Someone had no part in a work", "person", "work"),
)
