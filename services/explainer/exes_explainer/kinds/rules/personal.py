"""Which of a person's facts suffice to keep a decision, and which are necessary to it.

A variation of the person changes each fact with a chance of a half: someone picked loses skills
and collaborations, and anyone else gains them. A rule's precision is over those variations.
"""

from contextlib import suppress
from typing import Literal

import numpy as np

from exes_client.schemas.common import Findings
from exes_client.schemas.kinds.rules import Rule
from exes_core.arrays import Bools, Ints
from exes_core.edits import (
    ADD_COLLABORATION,
    ADD_SKILL,
    COLLABORATIONS,
    REMOVE_COLLABORATION,
    REMOVE_SKILL,
    EditTable,
    Operation,
)
from exes_core.edits.features import Players
from exes_core.selection import best_first
from exes_core.wording.phrases import counted
from exes_explainer.counterfactuals.auto import auto
from exes_explainer.counterfactuals.results import goal_of
from exes_explainer.counterfactuals.search import Search
from exes_explainer.counterfactuals.space import plain_space
from exes_explainer.kinds.rules.precision import (
    conditions_of,
    measured_rule,
    precise_rules,
    target_of,
)
from exes_explainer.shapley.estimators import Estimator
from exes_explainer.shapley.exact import every_coalition
from exes_explainer.shapley.games import Game, Unfinished
from exes_explainer.shapley.guided import PROBES_PER_PLAYER
from exes_explainer.study import Study

_MOST_FACTS = 200
_LACKED_SKILLS = 12
_LACKED_LINKS = 5
_MOST_TRIALS = 256
_FIRST_LOOK = 16


def personal_rules(study: Study) -> Findings:
    usual = {REMOVE_SKILL, REMOVE_COLLABORATION}
    usual = usual if study.selected else {ADD_SKILL, ADD_COLLABORATION}
    ops = study.heeded(study.operations(usual))
    facts = _facts(study, ops)
    if not len(facts):
        return study.nothing("no_features", "This person has no such facts to vary.")
    variations = _Variations(study, facts)
    rules = [variations.measure("sufficient", _sufficient(study, variations))]
    with suppress(Unfinished):
        prober = study.watch(study.main.criterion, study.left // 3 + 1)
        search = Search(prober, plain_space(facts), goal_of(study.request))
        rules += (variations.measure("necessary", found.rows) for found in auto(search))
    found = precise_rules(study, rules)
    found.varied = conditions_of(study, facts, applied=False)
    return found


def _facts(study: Study, ops: list[Operation]) -> EditTable:
    """The edits that change them, most promising first."""
    focus, network, person = study.focus, study.network, study.focus.person
    promise = focus.relevance.copy()
    promise[study.shared_skills(focus.asked)] = 0.9
    own = focus.own_skills
    lacked = np.setdiff1d(np.arange(network.n_skills), own)
    lacked = lacked[best_first(promise[lacked], max(_LACKED_SKILLS, len(focus.asked)))]
    weights = np.full(network.n_skills, network.usual_weight)
    for keyword in focus.query.keywords:
        weights[keyword.skill : keyword.skill + 1] = max(network.usual_weight, keyword.least)
    strangers = [each for each in study.picked if each not in network.collaborators(person)]
    tables = {
        REMOVE_SKILL: EditTable.of(
            REMOVE_SKILL, person, own[best_first(promise[own], len(own))], 0
        ),
        REMOVE_COLLABORATION: COLLABORATIONS.features(focus, 0, 0).players.edits,
        ADD_SKILL: EditTable.of(ADD_SKILL, person, lacked, weights[lacked]),
        ADD_COLLABORATION: EditTable.of(ADD_COLLABORATION, person, strangers[:_LACKED_LINKS], 1),
    }
    facts = EditTable.join(tables[op] for op in ops)
    turns = np.concatenate([np.arange(len(tables[op])) for op in ops])
    room = min(_MOST_FACTS, study.left // 4 // PROBES_PER_PLAYER)
    if not room:
        raise Unfinished
    if len(facts) > room:
        left = counted(len(facts) - room, "less promising fact")
        study.notes.append(f"The rules take {left} to stay as they are.")
    return facts.take(np.argsort(turns, kind="stable")[:room])


class _Variations:
    def __init__(self, study: Study, facts: EditTable) -> None:
        self._study, self.game = study, Game(Players.one_each(facts), study.main)
        self.selected = study.selected
        self.trials = int(np.clip(study.left // 8, 1, _MOST_TRIALS))
        self._kept_share = self.keeps(self.draw([], True, self.trials // 2 + 1)[0]).mean()

    def draw(self, fixed: Ints | list[int], unchanged: bool, count: int) -> tuple[Bools, bool]:
        """(variations, facts): which are unchanged. And whether these are all that there are."""
        free = np.setdiff1d(np.arange(len(self.game)), fixed)
        exact = 2 ** len(free) <= count
        drawn = every_coalition(len(free)) if exact else self._study.rng.random((count, len(free)))
        present = np.full((len(drawn), len(self.game)), unchanged)
        present[:, free] = drawn < 0.5
        return present, exact

    def keeps(self, present: Bools) -> Bools:
        self._study.allow(self._study.main, len(present))
        return np.asarray(self.game.play(present)["selected"] == self.selected)

    def suffice(self, fixed: Ints) -> bool:
        """A sample must beat the target by half of what is left, to leave room for its error."""
        present, exact = self.draw(fixed, True, self.trials // 2 + 1)
        allowed = (1 - target_of(self._study)) * len(present) / (1 if exact else 2) + 1e-9
        parts = np.split(present, [_FIRST_LOOK, 3 * _FIRST_LOOK])
        for part in filter(len, parts):
            allowed -= (~self.keeps(part)).sum()
            if allowed < 0:
                return False
        return True

    def measure(self, role: Literal["sufficient", "necessary"], rows: Ints) -> Rule:
        sufficient = role == "sufficient"
        present, exact = self.draw(rows, sufficient, self.trials)
        held = self.keeps(present) == sufficient
        accounted = held.mean() / 2.0 ** len(rows)
        whole = max(self._kept_share if sufficient else 1 - self._kept_share, accounted)
        conditions = conditions_of(self._study, self.game.players.edits.take(rows), applied=False)
        return measured_rule(role, conditions, self.selected, held, exact, accounted / (whole or 1))


def _sufficient(study: Study, variations: _Variations) -> Ints:
    """The shortest run of the facts with the largest Shapley values, less each that can go."""
    game = variations.game
    budget = min(study.left // 3, max(2 * variations.trials, PROBES_PER_PLAYER * len(game)))
    study.allow(study.main, budget)
    values = Estimator("auto", study.request.seed)(game, "status", budget).values
    order = best_first(values if variations.selected else -values, len(game))
    # What is held back measures this rule, and finds and measures the necessary ones.
    reserve = max(study.left // 3, 2 * variations.trials)
    low, high = 0, len(order)
    while low < high and study.left > reserve:
        middle = (low + high) // 2
        low, high = (low, middle) if variations.suffice(order[:middle]) else (middle + 1, high)
    kept = order[:high]
    for fact in kept[-2::-1]:
        if study.left > reserve and variations.suffice(kept[kept != fact]):
            kept = kept[kept != fact]
    return kept
