"""Answer one request: settle the decision, run the method, and assemble the result."""

from typing import Any

import numpy as np

from exes_core.case import Case
from exes_core.errors import BadInput, Conflict
from exes_core.progress import Progress
from exes_core.protocols import Pruner
from exes_core.schemas.common import Person
from exes_core.schemas.explanations import (
    Decision,
    Explanation,
    ExplanationRequest,
    Parameters,
    Reason,
)
from exes_explainer.counterfactuals.report import counterfactual_fields
from exes_explainer.decisions import selection_of
from exes_explainer.defaults import budget_for
from exes_explainer.prober import Prober
from exes_explainer.saliency.report import saliency_fields
from exes_explainer.subject import Subject
from exes_explainer.wording import Wording, rank_or_none


def explain(
    case: Case, pruner: Pruner, request: ExplanationRequest, progress: Progress
) -> Explanation:
    subject = Subject(case, pruner, case.network.person(request.person))
    budget = budget_for(request, case.system.traits)
    selection = selection_of(case, subject.person, only_keywords=request.overs == ["query"])
    prober = Prober(case, selection, budget, progress)
    wording = Wording(case)
    decision = describe_decision(subject, prober, wording)
    refuse_other_decision(case, decision, request.observed_rank)
    fields: dict[str, Any]
    if reason := foregone(subject, decision, wording):
        answers = "attributions" if request.kind == "saliency" else "counterfactuals"
        fields = {"reason": reason, answers: []}
    else:
        answer = saliency_fields if request.kind == "saliency" else counterfactual_fields
        fields = answer(subject, prober, request, wording)
        prober.confirm_unedited()
        if prober.used > 1 and prober.saw_no_change:
            wording.notes.append("No edit that was probed moved this person's outcome at all.")
    if prober.late:
        wording.notes.append("The deadline passed, so this is the best answer found until then.")
    used = {"budget": budget, "radius": fields.pop("radius", request.radius)}
    forms_teams = case.system.traits.forms_teams
    leader = case.inquiry.leader
    return Explanation(
        **dict(case.provenance) | {"notes": wording.notes},
        person=wording.person(subject.person),
        name=case.network.person_names[subject.person],
        query=request.query,
        kind=request.kind,
        over=request.overs,
        k=case.inquiry.team_size if forms_teams else case.k,
        forms_teams=forms_teams,
        leader=None if leader is None else wording.person(leader),
        decision=decision,
        picked=wording.people(prober.decision.picked(prober.unedited, 0)),
        probes=prober.used,
        method=request.method,
        seed=request.seed,
        parameters=Parameters(
            **{key: getattr(request, key) for key in Parameters.model_fields} | used
        ),
        partial=prober.late,
        people=_mentioned(subject, request, wording),
        **fields,
    )


def describe_decision(subject: Subject, prober: Prober, wording: Wording) -> Decision:
    network, base = subject.network, prober.base
    eligible = bool(subject.case.inquiry.eligible(network.n_people)[subject.person])
    if not len(subject.own_skills) and not len(network.collaborators(subject.person)):
        wording.notes.append(
            "This person has no skills or collaborations on record, so the system knew nothing "
            "about them."
        )
    return Decision(
        selected=bool(base["selected"]),
        rank=rank_or_none(int(base["rank"]), network),
        score=float(base["score"]) if eligible and not np.isnan(base["score"]) else None,
        eligible=eligible,
        tie=prober.decision.tie(prober.unedited, 0),
    )


def refuse_other_decision(case: Case, decision: Decision, observed_rank: int | None) -> None:
    if observed_rank is None:
        return
    if case.system.traits.forms_teams:
        raise BadInput("A team has no ranks. Leave `observed_rank` out.")
    if observed_rank != decision.rank:
        found = f"at {decision.rank}" if decision.rank else "nowhere"
        raise Conflict(
            f"The system ranks this person {found}, not at {observed_rank}, so this would explain "
            "a different decision. Pass the `versions`, query and filters of the search you saw."
        )


def foregone(subject: Subject, decision: Decision, wording: Wording) -> Reason | None:
    """Why the request itself, and not the system, made the decision, if it did."""
    if not decision.eligible:
        wording.notes.append(
            "This person is not eligible: `candidates` or `exclude` left them out, so no change "
            "to skills, query or collaborations would get them picked."
        )
        return "not_eligible"
    if subject.person == subject.case.inquiry.leader and decision.selected:
        wording.notes.append(
            "This person is the leader, and so a member by definition. Name another `leader` to "
            "ask why they would be picked."
        )
        return "leader"
    return None


def _mentioned(subject: Subject, request: ExplanationRequest, wording: Wording) -> list[Person]:
    """The result repeats the constraints, so it mentions whomever they name."""
    limits = request.constraints
    named = [*(limits.people or []), *limits.forbidden_people, *limits.costs.people]
    for edit in limits.forbidden_edits:
        named += [getattr(edit, end) for end in ("person", "other") if hasattr(edit, end)]
    wording.people(map(subject.network.person, named))
    return wording.mentioned()
