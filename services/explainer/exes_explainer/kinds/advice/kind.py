"""What can I do? Only the person's own new skills, higher levels and new collaborations."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from exes_client.errors import BadInput, quoted
from exes_client.schemas.common import CollaborationEdit, Edit, SkillEdit
from exes_client.schemas.explanations import Change, ExplanationRequest, Skills
from exes_client.schemas.questions import QueryOutcome
from exes_core.case import Case
from exes_core.edits import EditSets, Op
from exes_core.focus import Subject
from exes_core.network import Network
from exes_core.resolving import describe_level, resolve_query
from exes_explainer.counterfactuals.choosing import Found
from exes_explainer.counterfactuals.derived_edits import merged, narrowed
from exes_explainer.counterfactuals.panel import Seat, convene
from exes_explainer.counterfactuals.results import (
    confirmed,
    describe_space,
    explain_failure,
    goal_of,
    open_space,
    run_method,
    search_fields,
)
from exes_explainer.counterfactuals.search import Search
from exes_explainer.counterfactuals.space import EditSpace, constrained_ops, usual_ops
from exes_explainer.criteria import Readings
from exes_explainer.kinds.advice.gap import gap_of
from exes_explainer.prober import Prober
from exes_explainer.study import Fields, Study
from exes_explainer.wording import rank_or_none

PLACEHOLDER = re.compile(r"\{(\w+)\}")
TEMPLATES = {
    "add_skill": "Gain the skill {skill}",
    "set_skill_level": "Raise {skill} to {level}",
    "add_collaboration": "Work with {other}",
}
_GRADED_SKILL = "Gain the skill {skill}, at level {level}"
_PLAUSIBLE = 0.2


class _Plans(NamedTuple):
    search: Search
    found: list[Found]
    wins: int
    """How many of the queries each of them wins."""


def advice_fields(study: Study) -> Fields:
    request = study.request.model_copy(update={"radius": 0})
    probers = _probers(study)
    subjects = [Subject(prober.case, study.pruner, study.subject.person) for prober in probers]
    fields: Fields = {"radius": 0}
    if not study.main.base["selected"] and study.picked:
        fields["gap"] = gap_of(study)
    if len(probers) > 1:
        fields["queries"] = _outcomes(study, [prober.base for prober in probers])
    if all(prober.base["selected"] for prober in probers):
        return fields | study.nothing("already_selected", "This person is picked already.")
    usual = {op for subject in subjects for op in usual_ops(subject, request.overs, False)}
    asked = constrained_ops(sorted(usual), request.constraints)
    if asked and not (asked := study.heeded(asked)):
        return fields | {"reason": "ignored_edits"}
    opened = [
        open_space(subject, prober, request, asked, False)
        for subject, prober in zip(subjects, probers, strict=True)
    ]
    space, rules = merged([each for each, _ in opened]), opened[0][1]
    search, found, _ = _plan(study, probers, subjects, space)
    if len(probers) == 1:
        fields |= search_fields(search, found, study.subject, request, asked, rules, study.wording)
    else:
        fields["space"] = describe_space(search, study.subject, asked, 0, rules)
        fields["counterfactuals"] = _confirmed_for_all(study, probers, search, found)
        if not found:
            fields["reason"] = explain_failure(search, request, rules, study.wording)
    if len(search.space) < len(space):
        fields["space"].description += " Only edits that are plausible for the person."
    for change in filter(None, [*fields["counterfactuals"], fields.get("nearest_miss")]):
        change.steps = [_step(study.network, request, edit) for edit in change.edits]
    return fields | {"radius": 0}


def _probers(study: Study) -> list[Prober]:
    """One for each query. Several are only ever run as a panel, which keeps the deadline."""
    request, case = study.request, study.case
    if not request.queries:
        return [study.main]
    if study.traits.needs_leader and request.leader is None:
        raise BadInput("Each query would have its own leader. Name one `leader` for them all.")
    cases = [case, *(_case_for(study, query) for query in request.queries)]
    return [study.watch(study.main.decision, 1, case=each, timed=False) for each in cases]


def _case_for(study: Study, query: Skills) -> Case:
    question = study.request.model_copy(update={"query": query, "text": None})
    resolved = resolve_query(study.network, question, reads_text=study.traits.reads_text)
    if resolved.unknown:
        study.wording.notes.append(f"The network has no skill {quoted(resolved.unknown)}.")
    return replace(study.case, inquiry=replace(study.case.inquiry, query=resolved))


def _plan(
    study: Study, probers: Sequence[Prober], subjects: Sequence[Subject], space: EditSpace
) -> _Plans:
    """Plausible edits first, and the rest only if they win more queries."""
    won = sum(bool(prober.base["selected"]) for prober in probers)
    asked = np.concatenate([subject.asked for subject in subjects])
    mildest = np.zeros(len(space), bool)
    order = np.argsort(space.edits.weight, kind="stable")
    mildest[order[np.unique(space.cells[order], return_index=True)[1]]] = True
    # Whatever a query asks for is fair to suggest, however new it is to the person.
    wanted = mildest & (space.edits.op == Op.ADD_SKILL) & np.isin(space.edits.target, asked)
    plausible = wanted | (space.plausibility >= _PLAUSIBLE)
    if plausible.all() or study.request.constraints.least_plausibility:
        return _best_plans(study, probers, space, study.left, won + 1)
    plans = _best_plans(study, probers, narrowed(space, plausible), study.left * 2 // 3, won + 1)
    if plans.wins == len(probers):
        return plans
    stretch = _best_plans(study, probers, space, study.left, max(plans.wins, won) + 1)
    if stretch.found:
        study.wording.notes.append("No plausible plan did as well, so these are a stretch.")
    return stretch if stretch.found or not plans.found else plans


def _best_plans(
    study: Study, probers: Sequence[Prober], space: EditSpace, budget: int, least: int
) -> _Plans:
    """Aim at one more query at a time, and keep the last search that succeeded."""

    def run(prober: Prober, needed: int) -> _Plans:
        search = Search(prober, space, goal_of(study.request))
        found = run_method(search, study.subject, study.request)
        return _Plans(search, found, needed if found else 0)

    if len(probers) == 1:
        study.allow(study.main, budget)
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
    study: Study, probers: Sequence[Prober], search: Search, found: Sequence[Found]
) -> Sequence[Change]:
    """Ranks and who is picked are those of the first query."""
    plans = confirmed(Search(probers[0], search.space, search.goal), found, study.wording)
    if found:
        sets = EditSets.from_lists(search.space.edits, [each.rows for each in found])
        after = [prober.decision.read(prober.confirm(sets)) for prober in probers]
        for row, plan in enumerate(plans):
            plan.queries = _outcomes(study, [readings[row] for readings in after])
    return plans


def _outcomes(study: Study, readings: Sequence[Readings]) -> list[QueryOutcome]:
    queries = [study.request.query, *(study.request.queries or [])]
    return [
        QueryOutcome(
            query=query,
            selected=bool(reading["selected"]),
            rank=rank_or_none(int(reading["rank"]), study.network),
        )
        for query, reading in zip(queries, readings, strict=True)
    ]


def _step(network: Network, request: ExplanationRequest, edit: Edit) -> str:
    """One pass over the template, so that braces in a name are never read as placeholders."""
    template = TEMPLATES[edit.op]
    if isinstance(edit, CollaborationEdit):
        words = {"other": network.person_names[network.person(edit.other)]}
    else:
        assert isinstance(edit, SkillEdit)
        level = edit.level or describe_level(network, network.usual_weight)
        words = {"skill": edit.skill, "level": level if isinstance(level, str) else f"{level:g}"}
        template = _GRADED_SKILL if edit.op == "add_skill" and edit.level else template
    own: dict[str, str] = {str(op): text for op, text in (request.wording or {}).items()}
    return PLACEHOLDER.sub(lambda match: words[match[1]], own.get(edit.op, template))
