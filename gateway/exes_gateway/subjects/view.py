"""Filter a `confined` job for its subject, so that it names nobody else.

Every model is rebuilt from an allow-list of fields. So a new field, at any depth, stays hidden
until it is listed here, or by its kind or family.
"""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from exes_client.schemas.common import Person, QuerySkill, Range, Reranking, Tie, Versions
from exes_client.schemas.explanations import (
    Decision,
    Explanation,
    FailedFilter,
    Filtering,
    HeldLevel,
    Noise,
    Parameters,
)
from exes_client.schemas.jobs import Job, JobSummary, Problem
from exes_client.schemas.keys import UNNAMED
from exes_core.edits import FAMILIES
from exes_core.wording.descriptions import summarised
from exes_explainer.kinds.registry import KINDS
from exes_explainer.wording import explanation_sentences

_JOB = "id kind network subject state progress stage attempts webhook created started finished"
_PARAMETERS = "method seed budget answers max_edits measure"
_SAFE: dict[type[BaseModel], str] = {
    Job: _JOB,
    JobSummary: _JOB,
    Explanation: """network system ranker reranks versions unknown_skills dropped_skills
        suggestions read_as skills_from_text unmet_levels works notes person name query kind
        over k forms_teams decision method seed parameters partial reason relative_to levels unit
        usual_level""",
    HeldLevel: "person skill level",
    Versions: "network system ranker pruner",
    QuerySkill: "skill weight least_level",
    Tie: "people places",
    Reranking: "system depth",
    Noise: "runs picked_in toss_up",
    Decision: """selected rank eligible tie stage failed_filters without_filters matches_nothing
        noise""",
    Filtering: "failed selected rank",
    FailedFilter: "attribute wanted value",
    Range: "least most",
}
# Placeholders for hidden fields that a schema requires.
_NOBODY: dict[str, Any] = {
    "other": UNNAMED,
    "batch": None,
    "probes": 0,
    "examined": 0,
    **{name: [] for name in ("picked", "joins", "leaves", "features", "similar_people")},
}
# These errors are about the request. Others may quote what a system said about anyone.
_PLAIN_ERRORS = {"bad_input", "too_large", "conflict", "not_trained", "erased", "worker_lost"}


def subject_view[Shown: JobSummary](job: Shown) -> Shown:
    result = job.result if isinstance(job, Job) else None
    shown = result and shown_to_subject(Explanation.model_validate(result)).model_dump(mode="json")
    error = job.error and _problem(job.error)
    return _rebuilt(job, _SAFE, {"request_id": job.id, "error": error, "result": shown})


def _rebuilt[Model: BaseModel](
    model: Model, safe: Mapping[type[BaseModel], str], replaced: dict[str, Any]
) -> Model:
    def copied(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(copied, value))
        return _rebuilt(value, safe, {}) if isinstance(value, BaseModel) else value

    schema = type(model)
    required = (name for name, field in schema.model_fields.items() if field.is_required())
    fields = {name: _NOBODY[name] for name in required if name in _NOBODY}
    for name in set(safe[schema].split()) - replaced.keys():
        fields[name] = copied(getattr(model, name))
    return schema(**fields | replaced)


def _problem(problem: Problem) -> Problem:
    if problem.code in _PLAIN_ERRORS:
        return problem
    detail = "This explanation could not be made. Whoever runs ExES for you can see why."
    return Problem.about(problem.status, problem.code, detail)


def shown_to_subject(result: Explanation) -> Explanation:
    kind, me = KINDS.named(result.kind), Person(person=result.person or "", name=result.name or "")
    safe = _SAFE | {Parameters: " ".join([_PARAMETERS, *kind.subject_options])} | kind.safe_fields
    for family in FAMILIES.values():
        safe |= family.safe_fields
    own = [each for each in result.levels or [] if each.person == me.person]
    result = result.model_copy(update={"people": [me], "levels": own or None})
    result = result.model_copy(update=kind.for_subject(result))
    findings = _rebuilt(kind.findings.model_validate(dict(result)), safe, {"reason": result.reason})
    leader = me.person if result.leader == me.person else None
    shown = _rebuilt(result, safe, dict(findings) | {"people": result.people, "leader": leader})
    return summarised(shown, explanation_sentences(shown))
