"""What a subject is shown of their job, which must have been `confined`. It names nobody else.

Every part is rebuilt from a list of its safe fields. So a field that is added later, at any depth,
stays hidden until it is listed here.
"""

from collections.abc import Iterable
from typing import Any, TypeVar

from pydantic import BaseModel

from exes_client.schemas import common, explanations, questions
from exes_client.schemas.common import CollaborationEdit, Person
from exes_client.schemas.explanations import Attribution, Change, CollaborationFeature, Explanation
from exes_client.schemas.jobs import Job, JobSummary, Problem
from exes_client.schemas.keys import UNNAMED
from exes_core.wording.phrases import counted

LEAST_POOLED = 3
"""The joint effect of fewer colleagues would say too much about each."""

_JOB = "id kind network subject state progress stage attempts webhook created started finished"
_CHANGE = "edits plausibilities plausibility cost rank queries"
_SAFE: dict[type[BaseModel], str] = {
    Job: _JOB,
    JobSummary: _JOB,
    Explanation: """network system ranker versions unknown_skills notes person name query kind over
        k forms_teams decision probes method seed parameters partial reason relative_to queries
        space measure base_value outcome attributions exact unexamined weighing rules nearest_rule
        data_errors""",
    common.Versions: "network system ranker pruner",
    common.QuerySkill: "skill weight least_level",
    common.Tie: "people places",
    common.SkillEdit: "op person skill level",
    common.KeywordEdit: "op skill",
    CollaborationEdit: "op person",
    explanations.Parameters: "method seed budget answers max_edits measure queries precision",
    explanations.Decision: "selected rank score eligible tie",
    Change: _CHANGE,
    explanations.Counterfactual: f"{_CHANGE} minimality tie merits",
    explanations.Space: "description operations edits left_out examined swept_size",
    Attribution: "feature over value stderr",
    explanations.SkillFeature: "skill",
    explanations.Unexamined: "count",
    questions.QueryOutcome: "query selected rank",
    questions.Merits: "robustness disruption generality",
    questions.Weighing: "compared trials",
    questions.Condition: "has skill least_level",
    questions.Rule: """role conditions selected precision precision_low precision_high trials exact
        coverage""",
    questions.DataError: "person edit likelihood effect selected rank_before rank",
}
# What stands in for the hidden fields that a schema requires.
_NOBODY: dict[str, Any] = {
    "other": UNNAMED,
    "batch": None,
    **{name: [] for name in ("picked", "joins", "leaves", "features", "similar_people")},
}
# Errors that are about the request. Any other may repeat what a system said about anyone.
_PLAIN_ERRORS = {"bad_input", "too_large", "conflict", "not_trained", "erased", "worker_lost"}
_ANY_COLLEAGUE = "Start working with a colleague"

Model = TypeVar("Model", bound=BaseModel)
Shown = TypeVar("Shown", bound=JobSummary)


def subject_view(job: Shown) -> Shown:
    result = job.result if isinstance(job, Job) else None
    shown = result and _explanation(Explanation.model_validate(result)).model_dump(mode="json")
    error = job.error and _problem(job.error)
    return _rebuilt(job, {"request_id": job.id, "error": error, "result": shown})


def _rebuilt(model: Model, replaced: dict[str, Any]) -> Model:
    kind = type(model)
    fields = {
        name: blank
        for name, blank in _NOBODY.items()
        if name in kind.model_fields and kind.model_fields[name].is_required()
    }
    for name in set(_SAFE[kind].split()) - replaced.keys():
        fields[name] = _copied(getattr(model, name))
    return kind(**fields | replaced)


def _copied(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_copied, value))
    return _rebuilt(value, {}) if isinstance(value, BaseModel) else value


def _problem(problem: Problem) -> Problem:
    if problem.code in _PLAIN_ERRORS:
        return problem
    detail = "This explanation could not be made. Whoever runs ExES for you can see why."
    return Problem.about(problem.status, problem.code, detail)


def _explanation(result: Explanation) -> Explanation:
    me = Person(person=result.person or "", name=result.name or "")
    fields = {
        "people": [me],
        "leader": me.person if result.leader == me.person else None,
        "counterfactuals": result.counterfactuals and _changes(result.counterfactuals),
        "nearest_miss": result.nearest_miss and _change(result.nearest_miss),
    }
    if result.attributions and result.over == ["collaborations"]:
        fields |= _pooled(result.attributions, me)
    return _rebuilt(result, fields)


def _pooled(attributions: list[Attribution], me: Person) -> dict[str, Any]:
    if len(attributions) < LEAST_POOLED:
        withheld = dict.fromkeys(["measure", "base_value", "outcome", "exact", "unexamined"])
        return withheld | {"attributions": [], "notes": [], "reason": "too_few_colleagues"}
    together = Attribution(
        feature=CollaborationFeature(person=me.person, other=UNNAMED),
        over="collaborations",
        value=round(sum(each.value for each in attributions), 9),
        stderr=0,  # Sampled or not, Shapley values add up to the outcome less the base.
    )
    everyone = Person(person=UNNAMED, name=counted(len(attributions), "colleague"))
    return {"attributions": [together], "people": [me, everyone]}


def _changes(changes: Iterable[Change]) -> list[Change]:
    """Those that differ only in the colleague are now alike, so the first stands for them."""
    distinct: dict[tuple[str, ...], Change] = {}
    for change in map(_change, changes):
        distinct.setdefault(tuple(sorted(edit.model_dump_json() for edit in change.edits)), change)
    return list(distinct.values())


def _change(change: Change) -> Change:
    steps = change.steps and [
        _ANY_COLLEAGUE if isinstance(edit, CollaborationEdit) else step
        for edit, step in zip(change.edits, change.steps, strict=True)
    ]
    return _rebuilt(change, {"steps": steps})
