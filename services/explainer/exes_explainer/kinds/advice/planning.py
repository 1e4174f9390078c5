"""Plans that hold only the person's own new skills, higher levels and new collaborations."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from exes_client.errors import BadInput, quoted
from exes_client.schemas.common import Skills
from exes_client.schemas.kinds.advice import Advice
from exes_client.schemas.kinds.counterfactual import Counterfactual, QueryOutcome
from exes_core.case import Case
from exes_core.edits import ADD_SKILL, WORKS, EditSets
from exes_core.edits.focus import Focus
from exes_core.resolving import resolve_query
from exes_explainer.counterfactuals.choosing import Found
from exes_explainer.counterfactuals.panel import Seat, convene
from exes_explainer.counterfactuals.results import (
    confirmed,
    describe_space,
    explain_failure,
    goal_of,
    results_of,
    run_method,
)
from exes_explainer.counterfactuals.search import Search
from exes_explainer.counterfactuals.space import EditSpace, merged, open_space, usual_ops
from exes_explainer.criteria import Readings
from exes_explainer.kinds.advice.gap import gap_of
from exes_explainer.kinds.advice.wording import step
from exes_explainer.plans.ladders import PLAUSIBLE, likely_ladders
from exes_explainer.plans.planner import Planner
from exes_explainer.plans.results import ease_found, partners_of, plans_of
from exes_explainer.prober import Prober
from exes_explainer.reasons.inquest import Inquest
from exes_explainer.reasons.team import LEADER_COVERS_ALL, obstacles
from exes_explainer.shapley.games import Unfinished
from exes_explainer.study import NoAnswer, Study


class _Plans(NamedTuple):
    search: Search
    found: list[Found]
    wins: int
    """How many of the queries each of them wins."""


def advise(study: Study) -> Advice:
    request, probers, study.radius = study.request, _probers(study), 0
    focuses = [study.focus_on(study.focus.person, prober.case) for prober in probers]
    by_skills = ADD_SKILL in study.traits.responds_to or WORKS not in study.families
    advice = Advice(
        gap=gap_of(study) if not study.selected and study.picked and by_skills else None
    )
    if len(probers) > 1:
        advice.queries = _outcomes(study, [prober.base for prober in probers])
    try:
        if all(prober.base["selected"] for prober in probers):
            study.nothing("already_selected", "This person is picked already.")
            raise NoAnswer("already_selected")
        ops = study.heeded(sorted({op for each in focuses for op in usual_ops(study, each, False)}))
    except NoAnswer as cause:
        return advice.model_copy(update={"reason": cause.reason})
    if study.traits.forms_teams and not study.selected and by_skills and len(study.focus.asked):
        with suppress(Unfinished):
            advice.reasons = list(obstacles(Inquest(study)))
    space = merged(
        [
            open_space(prober, focus, ops, False, 0, request.constraints)
            for focus, prober in zip(focuses, probers, strict=True)
        ]
    )
    planner = Planner(study.main, goal_of(request))
    if len(probers) == 1 and request.method == "auto":
        study.allow(study.main, study.left // 2)
        planner.explore(likely_ladders(study.focus, space, partners_of(study)))
    search, found, _ = _plan(study, probers, focuses, space, stretch=not planner.best())
    if len(probers) == 1:
        study.allow(study.main, study.left)
    else:
        planner = Planner(search.prober, planner.goal)
    ease_found(planner, search, found)
    # A proof among the plausible edits says nothing of the others.
    whole = len(search.space) == len(space)
    proven = [len(each.rows) for each in found if each.minimality == "proven" and whole]
    rungs, plans = plans_of(planner, min(proven, default=0))
    if len(probers) == 1:
        advice = advice.model_copy(update=dict(results_of(study, search, plans, ops, rungs)))
    else:
        advice.space = describe_space(study, search, ops)
        advice.counterfactuals = _confirmed_for_all(study, probers, rungs, plans)
        advice.reason = None if plans else explain_failure(study, search)
    if advice.space and not whole:
        advice.space.description += " Beside the query's skills, only plausible edits."
        advice.space.swept_size = 0
    if advice.reason == "budget" and advice.reasons and advice.reasons[0].code == LEADER_COVERS_ALL:
        advice.reason = "out_of_reach"
    for change in filter(None, [*(advice.counterfactuals or []), advice.nearest_miss]):
        change.steps = [step(study, edit) for edit in change.edits]
    return advice


def _probers(study: Study) -> list[Prober]:
    """One for each query. Several are only ever run as a panel, which keeps the deadline."""
    request, case = study.request, study.case
    if not request.queries:
        return [study.main]
    if study.traits.needs_leader and request.leader is None:
        raise BadInput("Each query would have its own leader. Name one `leader` for them all.")
    cases = [case, *(_case_for(study, query) for query in request.queries)]
    return [study.watch(study.main.criterion, 1, case=each, timed=False) for each in cases]


def _case_for(study: Study, query: Skills) -> Case:
    question = study.request.model_copy(update={"query": query, "text": None})
    resolved = resolve_query(study.network, question, reads_text=study.traits.reads_text)
    if resolved.unknown:
        study.notes.append(f"The network has no skill {quoted(resolved.unknown)}.")
    return replace(study.case, inquiry=replace(study.case.inquiry, query=resolved))


def _plan(
    study: Study,
    probers: Sequence[Prober],
    focuses: Sequence[Focus],
    space: EditSpace,
    stretch: bool,
) -> _Plans:
    """Plausible edits first, and the rest only if they win more queries."""
    won = sum(bool(prober.base["selected"]) for prober in probers)
    asked = np.concatenate([focus.asked for focus in focuses])
    mildest = np.zeros(len(space), bool)
    order = np.argsort(space.edits.weight, kind="stable")
    mildest[order[np.unique(space.cells[order], return_index=True)[1]]] = True
    # Whatever a query asks for is fair to suggest, however new it is to the person.
    wanted = mildest & (space.edits.op == ADD_SKILL) & np.isin(space.edits.target, asked)
    plausible = wanted | (space.plausibility >= PLAUSIBLE)
    if plausible.all() or study.request.constraints.least_plausibility:
        return _best_plans(study, probers, space, study.left, won + 1)
    plans = _best_plans(study, probers, space.narrowed(plausible), study.left * 2 // 3, won + 1)
    if plans.wins == len(probers) or not stretch:
        return plans
    wider = _best_plans(study, probers, space, study.left, max(plans.wins, won) + 1)
    if wider.found:
        study.notes.append("No plausible plan did as well, so these are a stretch.")
    return wider if wider.found or not plans.found else plans


def _best_plans(
    study: Study, probers: Sequence[Prober], space: EditSpace, budget: int, least: int
) -> _Plans:
    """Aim at one more query at a time, and keep the last search that succeeded."""

    def run(prober: Prober, needed: int) -> _Plans:
        search = Search(prober, space, goal_of(study.request))
        found = run_method(search, study.focus, study.request)
        return _Plans(search, found, needed if found else 0)

    if len(probers) == 1:
        study.allow(study.main, budget * 9 // 10)  # The rest is for finding milder levels.
        return run(study.main, 1)
    seats, stop = [Seat(prober) for prober in probers], study.used + budget
    tried: list[_Plans] = []
    for needed in range(least, len(seats) + 1):
        sets = (stop - study.used) // len(seats) // (1 if needed == len(seats) else 2)
        tried.append(run(convene(study, seats, True, needed, sets), needed))
        if not tried[-1].found:
            break
    return max(tried, key=lambda plans: plans.wins)


def _confirmed_for_all(
    study: Study, probers: Sequence[Prober], space: EditSpace, found: Sequence[Found]
) -> list[Counterfactual]:
    """Ranks and who is picked are those of the first query."""
    plans = confirmed(study, probers[0], space, found)
    if plans:
        sets = EditSets.from_lists(space.edits, [each.rows for each in found[: len(plans)]])
        after = [prober.criterion.read(prober.confirm(sets)) for prober in probers]
        held = [prober.held(sets) for prober in probers]
        for row, plan in enumerate(plans):
            plan.holds = min((each[row].share for each in held if each), default=None)
            plan.queries = _outcomes(study, [readings[row] for readings in after])
    return plans


def _outcomes(study: Study, readings: Sequence[Readings]) -> list[QueryOutcome]:
    queries = [study.request.query, *(study.request.queries or [])]
    return [
        QueryOutcome(
            query=query,
            selected=bool(reading["selected"]),
            rank=study.rank_of(reading["rank"]),
        )
        for query, reading in zip(queries, readings, strict=True)
    ]
