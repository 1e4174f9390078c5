"""The most realistic change that would get someone picked, or the least that would drop them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from exes_client.schemas.kinds.counterfactual import Counterfactual
from exes_client.schemas.kinds.why import Cause
from exes_core.case import Case
from exes_core.edits import COLLABORATIONS, SET_SKILL_LEVEL, SKILLS, WORKS, Family, Operation
from exes_core.edits.focus import Focus
from exes_explainer.counterfactuals.auto import auto
from exes_explainer.counterfactuals.results import confirmed, goal_of
from exes_explainer.counterfactuals.search import Search
from exes_explainer.counterfactuals.space import EditSpace, constrained_ops, open_space
from exes_explainer.effort import LONG_WAY
from exes_explainer.plans.ladders import Ladder, likely_ladders
from exes_explainer.plans.planner import Planner, effort_in
from exes_explainer.plans.results import ease_found, partners_of, plans_of
from exes_explainer.reasons.inquest import Inquest
from exes_explainer.reasons.step_wording import leading_sentence, new_works
from exes_explainer.shapley.games import Unfinished

_MOST_CHANGES, _MOST_IN_ALL = 3, 10


def easiest_plans(case: Inquest) -> list[Counterfactual]:
    study, goal = case.study, goal_of(case.study.request)
    free = "max_edits" not in study.request.model_fields_set
    # Works are told as a count, so many of them still make a short sentence.
    most = _MOST_IN_ALL if case.reads(WORKS) else _MOST_CHANGES
    planner = Planner(case.prober, replace(goal, max_edits=most) if free else goal)
    ladders = _ladders(case, study.focus, [f for f in study.families if f is not COLLABORATIONS])
    if study.selected and study.traits.forms_teams and case.reads(SKILLS):
        # Losing what only they bring follows from the reason given. A smaller loss may not.
        planner.explore([each for each in ladders if each[0].edit.target in case.sole_skills()])
    if not planner.best():
        planner.explore(ladders)
    plans = planner.best()
    # A subject is not told whom to work with, so for a search any skill is the better advice.
    content = plans and (case.shared or effort_in(plans[0]) < LONG_WAY)
    if (
        case.reads(COLLABORATIONS)
        and not study.selected
        and (study.traits.forms_teams or not content)
    ):
        ladders += _ladders(case, study.focus, [COLLABORATIONS])
        planner.explore(ladders)
    if not planner.best() and not study.selected:
        _search_widely(case, planner)
    if not planner.best() and not study.selected and free:
        planner.goal = replace(goal, max_edits=_MOST_IN_ALL)
        planner.explore(ladders)
    return confirmed(study, case.prober, *plans_of(planner))


def instead_of_a_plan(case: Inquest) -> Cause:
    study, v = case.study, case.voice
    if case.shared and case.reads(WORKS) and (like := _like_the_best(case)):
        return like
    text = f"we found no change to {v.own} own record that would be enough to get a place"
    if study.case.for_leader and not study.repeats and case.reads(SKILLS):
        with suppress(Unfinished):
            return _as_leader(case, study.case.for_leader) or case.say(
                "no_plan",
                f"the leader is too far ahead for any change to {v.own} record that we tried.",
            )
    return case.say("no_plan", f"{text}{' under this leader' * study.traits.needs_leader}.")


def _as_leader(case: Inquest, for_leader: Case) -> Cause | None:
    """Every what-if keeps the leader, so the way in may be to become the leader."""
    search = Inquest(case.study.about(for_leader, [SKILLS]))
    return next((leading_sentence(search, plan) for plan in easiest_plans(search)), None)


def _ops(case: Inquest, families: Sequence[Family]) -> list[Operation]:
    study, usual = case.study, list[Operation]()
    for family in families:
        usual += family.usual(study.focus, study.selected)
    usual += [SET_SKILL_LEVEL] * (SKILLS in families and case.network.scale.unit is not None)
    allowed = constrained_ops(usual, study.request.constraints)
    return [op for op in allowed if op in usual and op in study.traits.responds_to]


def _space(case: Inquest, focus: Focus, families: Sequence[Family]) -> EditSpace:
    study = case.study
    study.allow(case.prober, study.left)
    ops = _ops(case, families)
    return open_space(case.prober, focus, ops, study.selected, 0, study.request.constraints)


def _ladders(case: Inquest, focus: Focus, families: Sequence[Family]) -> list[Ladder]:
    return likely_ladders(focus, _space(case, focus, families), partners_of(case.study))


def _search_widely(case: Inquest, planner: Planner) -> None:
    study, goal = case.study, planner.goal
    space = _space(case, study.focus, study.families)
    study.allow(case.prober, study.left * 2 // 3)
    search = Search(case.prober, space, replace(goal, max_edits=min(goal.max_edits, _MOST_CHANGES)))
    found = auto(search)
    study.allow(case.prober, study.left)
    ease_found(planner, search, found)


def _like_the_best(case: Inquest) -> Cause | None:
    """A subject is shown nobody else's work, but may know how many like the best it would take."""
    study, v = case.study, case.voice
    planner = Planner(case.prober, replace(goal_of(study.request), max_edits=_MOST_IN_ALL))
    anyones = Focus(case.network, study.focus.query, study.pruner, case.person)
    planner.explore(_ladders(case, anyones, [WORKS]))
    for plan in planner.best()[:1]:
        text = f"with {new_works(case, len(plan))}, {v.they} could be {case.place}."
        return case.say("like_the_best", text)
    return None
