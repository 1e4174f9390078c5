"""The skills and keywords that saliency gives values to, most promising first."""

import numpy as np

from exes_core.arrays import Bools, Ints
from exes_core.edits import NOBODY, EditTable, Op
from exes_core.focus import Subject
from exes_core.selection import best_first
from exes_explainer.shapley.games import Game, Players


def skill_players(subject: Subject, people: Ints) -> Players:
    """One for each skill name, which is taken from all of these people at once."""
    held = subject.network.skills[people].tocoo()
    skills, owners = np.unique(held.col, return_inverse=True)
    # The query's skills, then the subject's own, then those that most people hold.
    merit = np.bincount(owners) * subject.relevance[skills] / len(people)
    merit += 4 * np.isin(skills, subject.asked) + 2 * np.isin(skills, subject.own_skills)
    order = best_first(merit, len(skills))
    return Players(
        EditTable.of(Op.REMOVE_SKILL, NOBODY, skills[order], 0),
        EditTable.of(Op.REMOVE_SKILL, people[held.row], held.col, 0),
        np.argsort(order)[owners],
    )


def keyword_players(subject: Subject) -> Players:
    skills = [keyword.skill for keyword in subject.keywords]
    return Players.one_each(EditTable.of(Op.REMOVE_KEYWORD, NOBODY, skills, 0))


def all_idle(game: Game, suspects: Bools, budget: int, rng: np.random.Generator) -> bool:
    """Whether taking any of the suspects away changed nothing, in every one of some random trials.
    Many systems read only the query's skills, and this leaves them a game small enough to solve."""
    trials = budget // 2
    if trials < 16:
        return False
    context = rng.random((trials, len(game))) < rng.random((trials, 1))
    context[0] = ~suspects
    fields = ["selected", "rank", "margin"]
    return all(
        (game.play(part)[fields] == game.play(part | suspects)[fields]).all()
        for part in np.split(context, [1, 8])
    )
