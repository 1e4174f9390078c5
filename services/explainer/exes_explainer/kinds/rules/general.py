"""If-then rules for a query that hold across people.

A rule is a set of edits addressed to nobody. It is tried by making people who do not have the
decision meet its conditions, one person at a time, so it says what the system does, and not merely
what those picked happen to share.
"""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import ceil

import numpy as np

from exes_client.schemas.kinds.rules import Rule, Rules
from exes_core.arrays import Bools, Ints
from exes_core.edits import (
    ADD_COLLABORATION,
    ADD_SKILL,
    COLLABORATIONS,
    NOBODY,
    REMOVE_COLLABORATION,
    REMOVE_SKILL,
    SET_SKILL_LEVEL,
    EditSets,
    EditTable,
)
from exes_core.selection import best_first
from exes_explainer.counterfactuals.auto import auto
from exes_explainer.counterfactuals.derived_edits import readdressed
from exes_explainer.counterfactuals.panel import Seat, convene
from exes_explainer.counterfactuals.results import goal_of
from exes_explainer.counterfactuals.search import Search
from exes_explainer.counterfactuals.space import plain_space
from exes_explainer.kinds.rules.precision import (
    conditions_of,
    measured_rule,
    precise_rules,
    target_of,
)
from exes_explainer.shapley.games import Unfinished
from exes_explainer.study import Study

_PARTNERS = 5
_MOST_SEATS = 24
_MOST_SETS = 300
_MOST_TRIALS = 150


def general_rules(study: Study) -> Rules:
    ops = study.heeded(op for op in study.operations() if op != SET_SKILL_LEVEL)
    edits = _candidates(study)
    edits = edits.take(edits.among(ops))
    rules: list[Rule] = []
    for wanted in (True, False):
        budget = study.left * 3 // 4 if wanted else study.left
        with suppress(Unfinished):
            rules += _rules(study, edits.take((edits.weight > 0) == wanted), wanted, budget)
    if not rules and (study.late or study.left < study.budget // 4):
        raise Unfinished
    found = precise_rules(study, rules)
    if found.rules and not any(rule.selected for rule in found.rules):
        study.notes.append("No simple rule both fits those picked and gets others picked.")
    return found


def _candidates(study: Study) -> EditTable:
    """Having or lacking a skill of the query, or one that those picked share, at levels that they
    hold it; and working with one of them, or with someone whom they have in common."""
    network, asked = study.network, study.focus.asked
    least = {keyword.skill: keyword.least for keyword in study.focus.query.keywords}
    tables = []
    for skill in [*asked, *study.shared_skills(asked)]:
        usual = max(network.usual_weight, least.get(skill, 0))
        theirs = np.append(network.skills[study.picked][:, [skill]].data, usual)
        levels = np.unique([usual, *np.quantile(theirs, [0.25, 0.5, 0.75, 1], method="higher")])
        tables += [EditTable.of(ADD_SKILL, NOBODY, skill, levels[levels >= usual][::-1])]
        tables += [EditTable.of(REMOVE_SKILL, NOBODY, skill, 0)]
    ties = np.bincount(network.collaborations[study.picked].indices, minlength=network.n_people)
    common = best_first(ties.astype(float), min(_PARTNERS, int((ties > 0).sum())))
    partners = list(dict.fromkeys([*common.tolist(), *study.picked[:_PARTNERS]]))
    tables += [EditTable.of(ADD_COLLABORATION, NOBODY, partners, 1)]
    return EditTable.join([*tables, EditTable.of(REMOVE_COLLABORATION, NOBODY, common, 0)])


def _rules(study: Study, edits: EditTable, wanted: bool, budget: int) -> list[Rule]:
    """Rules that lead to the `wanted` decision, found on one sample and measured on another."""
    outside = np.flatnonzero(study.outside)
    without, having = (outside, study.movable) if wanted else (study.movable, outside)
    if not len(without) or not len(edits):
        return []
    stop = study.used + budget
    size = min(len(without), _MOST_SEATS, max(2, budget // 60))
    seats = [_seat(study, person) for person in study.rng.choice(without, size, replace=False)]
    needed = ceil(size * target_of(study) - 1e-9) if size == len(without) else _aim(study, size)
    prober = convene(study, seats, wanted, needed, min(_MOST_SETS, budget * 3 // 5 // size))
    space = plain_space(edits)
    # A lower level makes the wider rule, and the search prefers what is plausible.
    space.plausibility[:] = 1 / (1 + np.log1p(edits.weight))
    # A rule that nobody with the decision meets would not be why they have it.
    meets = _meeting(study, edits, having)
    admits = partial(_met_by_someone, np.unique(meets, axis=1)) if len(having) else None
    search = Search(prober, space, replace(goal_of(study.request), admits=admits))
    chosen = [found.rows for found in auto(search)]
    if not chosen and search.nearest_miss is not None:
        chosen = [search.nearest_miss]
    chosen = [rows for rows in chosen if search.valid(rows[None])[0]]
    if not chosen:
        return []
    if size < len(without):
        chosen = chosen[: max(1, (stop - study.used) // min(len(without), _MOST_TRIALS) - 1)]
        trials = min(len(without), _MOST_TRIALS, (stop - study.used) // (len(chosen) + 1))
        people = study.rng.choice(without, max(trials, 1), replace=False)
        seats = [_seat(study, person) for person in people]
    sets = EditSets.from_lists(edits, chosen)
    held = np.array([study.read(seat.prober, seat.adapt(sets))["selected"] for seat in seats])
    return [
        measured_rule(
            "general",
            conditions_of(study, edits.take(rows), applied=True),
            wanted,
            held[:, column] == wanted,
            len(seats) == len(without),
            float(meets[rows].all(axis=0).mean()) if len(having) else 0.0,
        )
        for column, rows in enumerate(chosen)
    ]


def _aim(study: Study, seats: int) -> int:
    """A sample must beat the target by half of what is left, to leave room for its error."""
    return ceil(seats * (1 + target_of(study)) / 2)


def _seat(study: Study, person: int) -> Seat:
    prober = study.watch(study.selection(person), 1, timed=False)
    return Seat(prober, partial(readdressed, study.network, source=NOBODY, person=person))


def _meeting(study: Study, edits: EditTable, people: Ints) -> Bools:
    """(edits, people): who meets each condition already."""
    network, meets = study.network, np.ones((len(edits), len(people)), bool)
    for row, edit in enumerate(edits):
        table = network.collaborations if edit.op in COLLABORATIONS.operations else network.holders
        now = table[[edit.target]].toarray()[0, people]
        meets[row] = now >= edit.weight if edit.weight else now == 0
    return meets


def _met_by_someone(meets: Bools, sets: Ints) -> Bools:
    return np.asarray(np.any(meets[sets].all(axis=1), axis=1))
