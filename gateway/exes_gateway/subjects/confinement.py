"""Confine a question to a person's own facts, so that its answer holds no colleague's."""

from collections.abc import Collection

from pydantic import BaseModel

from exes_client.errors import BadInput, Forbidden, quoted
from exes_client.schemas.explanations import Kind, Over
from exes_client.schemas.jobs import ExplanationJob
from exes_gateway.keys.keyring import Subject

OPEN_OVERS: dict[Kind, tuple[Over, ...]] = {
    "saliency": ("skills", "query", "collaborations"),
    "counterfactual": ("skills", "query", "collaborations"),
    "tradeoffs": ("skills", "query", "collaborations"),
    "advice": ("skills", "collaborations"),
    "rules": ("skills",),
    "data_errors": ("skills",),
}

# What is not listed is refused, whatever its value, so that no answer confirms that an id exists.
# `budget`, `threshold` and `versions` are left out because the difference between two answers
# would be one colleague's effect, and `text` and `context` because a system may filter by them.
_OWN_FIELDS = {
    *("network", "person", "query", "queries", "kind", "over", "k", "system", "ranker"),
    *("method", "seed", "answers", "max_edits", "measure", "precision", "observed_rank"),
    *("constraints", "deadline", "webhook", "shared"),
}
_OWN_CONSTRAINTS = {
    *("operations", "forbidden_operations", "skills", "forbidden_skills"),
    *("least_plausibility", "max_cost", "people"),
}


def check_own(job: ExplanationJob, subject: Subject) -> None:
    """Refuse what a subject may not ask, before anything is looked up."""
    if job.person != subject.person or job.constraints.people not in (None, [subject.person]):
        raise Forbidden("This token is for explanations about its own person only.")
    limits = _changed(job.constraints, _OWN_CONSTRAINTS)
    if refused := [*_changed(job, _OWN_FIELDS), *(f"constraints.{name}" for name in limits)]:
        raise Forbidden(f"A subject's token cannot set {quoted(refused)}. Leave that out.")


def _changed(request: BaseModel, besides: Collection[str]) -> list[str]:
    fields = type(request).model_fields
    return [
        name for name, value in request if name not in besides and value != fields[name].default
    ]


def confined(job: ExplanationJob) -> ExplanationJob:
    """The job as it runs for a subject: only their own skills and collaborations are varied."""
    if job.kind not in OPEN_OVERS or job.versus is not None or job.person is None:
        raise Forbidden(
            f"A subject sees only {quoted(OPEN_OVERS)}, about themselves and without `versus`."
        )
    overs: list[Over] = job.overs if job.over else ["skills"]
    if not set(overs) <= set(OPEN_OVERS[job.kind]):
        raise Forbidden(f"A subject sees `{job.kind}` only over {quoted(OPEN_OVERS[job.kind])}.")
    changes: dict[str, object] = {"over": overs, "radius": 0}
    if job.kind == "saliency" and "collaborations" in overs:
        if len(overs) > 1:
            raise BadInput("A subject's collaborations are pooled. Ask about them on their own.")
        changes |= {"radius": 1, "threshold": 0}
    elif job.kind not in ("saliency", "rules"):
        barred = sorted({*job.constraints.forbidden_operations, "remove_collaboration"})
        own = {"people": [job.person], "forbidden_operations": barred}
        changes["constraints"] = job.constraints.model_copy(update=own)
    return job.model_copy(update=changes)
