"""Answer one request: settle the decision, run the method, and assemble the result."""

import numpy as np

from exes_client.errors import BadInput, Conflict
from exes_client.schemas.common import Person
from exes_client.schemas.explanations import (
    RELATIVE_TO,
    Decision,
    Explanation,
    ExplanationRequest,
    Parameters,
    Reason,
    Versus,
)
from exes_core.case import Case
from exes_core.focus import Subject
from exes_core.progress import Progress
from exes_core.protocols import Pruner
from exes_explainer.comparison import Ahead, comparison_fields
from exes_explainer.counterfactuals.results import counterfactual_fields
from exes_explainer.kinds.advice.kind import advice_fields
from exes_explainer.kinds.data_errors.kind import data_error_fields
from exes_explainer.kinds.rules.general import general_rule_fields
from exes_explainer.kinds.rules.personal import personal_rule_fields
from exes_explainer.kinds.saliency.kind import saliency_fields
from exes_explainer.kinds.stability.kind import stability_fields
from exes_explainer.kinds.tradeoffs.kind import tradeoff_fields
from exes_explainer.prober import Prober
from exes_explainer.shapley.games import Unfinished
from exes_explainer.study import Fields, Study
from exes_explainer.wording import Wording, rank_or_none

_QUESTIONS = {
    "advice": advice_fields,
    "tradeoffs": tradeoff_fields,
    "rules": personal_rule_fields,
    "data_errors": data_error_fields,
    "stability": stability_fields,
}
# Where each kind's answers go. The list is there, empty, even when nothing was found.
_LISTS = {
    "saliency": "attributions",
    "counterfactual": "counterfactuals",
    "advice": "counterfactuals",
    "tradeoffs": "counterfactuals",
    "rules": "rules",
    "data_errors": "data_errors",
}


def explain(
    case: Case, pruner: Pruner, request: ExplanationRequest, progress: Progress
) -> Explanation:
    study = Study(case, pruner, request, progress)
    subject, wording, decision = study.subject, study.wording, None
    if request.person is not None:
        decision = describe_decision(subject, study.main, wording)
        refuse_other_decision(case, decision, request.observed_rank)
    fields: Fields = {_LISTS[request.kind]: []} if request.kind in _LISTS else {}
    fields |= _answer(study, decision)
    if study.late:
        wording.notes.append("The deadline passed, so this is the best answer found until then.")
    used = {"budget": study.budget, "radius": fields.pop("radius", request.radius)}
    forms_teams = case.system.traits.forms_teams
    leader = case.inquiry.leader
    return Explanation(
        **dict(case.provenance) | {"notes": wording.notes},
        person=decision and wording.person(subject.person),
        name=decision and case.network.person_names[subject.person],
        query=request.query,
        kind=request.kind,
        over=request.overs,
        k=case.inquiry.team_size if forms_teams else case.k,
        forms_teams=forms_teams,
        leader=None if leader is None else wording.person(leader),
        decision=decision,
        picked=wording.people(study.picked),
        probes=study.used,
        method=request.method,
        seed=request.seed,
        parameters=Parameters(
            **{key: getattr(request, key) for key in Parameters.model_fields} | used
        ),
        partial=study.late,
        relative_to=None if request.is_plain else RELATIVE_TO,
        people=_mentioned(subject, request, wording),
        **fields,
    )


def _answer(study: Study, decision: Decision | None) -> Fields:
    request, subject, prober, wording = study.request, study.subject, study.main, study.wording
    if request.versus is None and decision and (reason := foregone(subject, decision, wording)):
        return {"reason": reason}
    try:
        if decision and request.versus is not None:
            fields = _compare(study, decision, study.network.person(request.versus))
        elif request.is_plain:
            answer = saliency_fields if request.kind == "saliency" else counterfactual_fields
            fields = answer(subject, prober, request, wording)
        elif request.kind == "rules" and request.person is None:
            fields = general_rule_fields(study)
        else:
            fields = _QUESTIONS[request.kind](study)
    except Unfinished:
        if study.late:
            return {"reason": "deadline"}
        return study.nothing("budget", "The budget is too small for this question. Raise it.")
    prober.confirm_unedited()
    if request.is_plain and prober.used > 1 and prober.saw_no_change:
        wording.notes.append("No edit that was probed moved this person's outcome at all.")
    return fields


def _compare(study: Study, decision: Decision, person: int) -> Fields:
    network, other = study.network, Subject(study.case, study.pruner, person)
    # The other person's notes go to a wording of their own, and so stay out of the answer.
    theirs = describe_decision(other, study.watch(study.selection(person), 1), Wording(study.case))
    ahead = Ahead(study.subject.person, person, study.main.decision, network.n_people)
    prober = study.watch(ahead, 1)
    versus = Versus(
        person=study.wording.person(person),
        name=network.person_names[person],
        decision=theirs,
        ahead=bool(prober.base["selected"]),
        tied=bool(prober.base["tied"]) and decision.eligible and theirs.eligible,
    )
    if decision.eligible and theirs.eligible:
        return {"versus": versus} | comparison_fields(study, other, prober)
    note = "`candidates` or `exclude` left out one of the two, so the system never compared them."
    return {"versus": versus} | study.nothing("not_eligible", note)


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
