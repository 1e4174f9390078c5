"""Confine a question to a person's own facts, so that its answer holds no colleague's."""

from collections.abc import Collection

from pydantic import BaseModel

from exes_client.errors import Forbidden, quoted
from exes_client.schemas.jobs import ExplanationJob
from exes_core.definitions import TEXT_RANKER
from exes_core.edits import WORKS
from exes_explainer.kinds.registry import KINDS, families_of
from exes_gateway.keyring import Subject
from exes_platform.systems import SYSTEMS

# Unlisted fields are refused whatever their value, so that no reply confirms that an id exists.
# `budget`, `threshold` and `versions` are excluded because comparing two answers would reveal one
# colleague's effect. `filters` and `context` can single out a colleague, and so can `text` unless
# the system is built in.
_OWN_FIELDS = {
    *("network", "person", "query", "kind", "over", "k", "system", "ranker"),
    *("method", "seed", "answers", "max_edits", "measure", "observed_rank"),
    *("constraints", "deadline", "webhook", "shared"),
}
_OWN_CONSTRAINTS = {
    *("operations", "forbidden_operations", "skills", "forbidden_skills"),
    *("least_plausibility", "max_cost", "people"),
}
MOST_PICKED = 20
"""Caps `k`. Otherwise a subject could find their rank by varying it."""


def check_own(job: ExplanationJob, subject: Subject) -> None:
    """Refuse what a subject may not ask, before anything is looked up."""
    if job.person != subject.person or job.constraints.people not in (None, [subject.person]):
        raise Forbidden("This token is for explanations about its own person only.")
    limits = _changed(job.constraints, _OWN_CONSTRAINTS)
    built_in = {job.system, job.ranker} <= {None, *SYSTEMS}
    if refused := [
        *_changed(job, {*_OWN_FIELDS, *KINDS[job.kind].subject_options, *["text"] * built_in}),
        *(f"constraints.{name}" for name in limits),
    ]:
        raise Forbidden(f"A subject's token cannot set {quoted(refused)}. Leave that out.")
    if (job.k or 0) > MOST_PICKED:
        raise Forbidden(
            f"A subject's token can ask about the top {MOST_PICKED} at most. For a longer list, "
            "whoever ran the search can share an explanation."
        )


def _changed(request: BaseModel, besides: Collection[str]) -> list[str]:
    fields = type(request).model_fields
    return [
        name
        for name, value in request
        if name not in besides and (name not in fields or value != fields[name].default)
    ]


def confined(job: ExplanationJob, has_works: bool) -> ExplanationJob:
    """The job as it runs for a subject: only their own facts are varied."""
    kind = KINDS[job.kind]
    if not kind.subject_families or job.versus is not None or job.person is None:
        kinds = quoted(name for name, each in KINDS.items() if each.subject_families)
        raise Forbidden(f"A subject sees only {kinds}, about themselves and without `versus`.")
    if job.measure == "score":
        raise Forbidden("A subject sees no scores. Use the measure `status` or `rank`.")
    by_works = job.system == TEXT_RANKER or (job.system is None and not job.query and has_works)
    usual = WORKS if by_works and WORKS in kind.subject_families else kind.subject_families[0]
    families = families_of(job) if job.over else [usual]
    if not set(families) <= set(kind.subject_families):
        allowed = quoted(family.name for family in kind.subject_families)
        raise Forbidden(f"A subject sees `{job.kind}` only over {allowed}.")
    over = None if kind.picks_families and not job.over else [each.name for each in families]
    job = job.model_copy(update={"over": over, "shared": True})
    return job.model_copy(update=kind.confine(job))
