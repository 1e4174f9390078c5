"""Submit one explanation, or many."""

from exes_client.errors import BadInput, ExesError, NotFound
from exes_client.schemas.jobs import Batch, BatchRequest, ExplanationJob, Job
from exes_explainer.kinds.registry import kind_of
from exes_gateway.api.submitting import Submitter
from exes_gateway.callers import Analyst, Asker, Caller
from exes_gateway.subjects.confinement import check_own, confined
from exes_platform.http.routing import feature_router
from exes_platform.jobs.board import Lane, NewJob, new_id

_LONGEST_FOR_A_SUBJECT = 30

router = feature_router("explanations")


@router.post("/explanations", status_code=202)
async def explain(request: ExplanationJob, caller: Asker, submit: Submitter) -> Job:
    """Start an explanation. The job's `result` will hold it."""
    return await submit.one(request, lambda: new_job(caller, request), Lane.INTERACTIVE)


@router.post("/batches", status_code=202)
async def explain_many(request: BatchRequest, caller: Analyst, submit: Submitter) -> Batch:
    """Start a job for each request, in order. If one request is invalid, none is started.

    Batch jobs have lower priority than single explanations.
    """

    def prepare() -> list[NewJob]:
        new_jobs: list[NewJob] = []
        try:
            new_jobs.extend(new_job(caller, explanation) for explanation in request.explanations)
        except ExesError as error:
            raise type(error)(f"explanations.{len(new_jobs)}: {error}") from error
        return new_jobs

    jobs = await submit.many(request, prepare, Lane.BULK, batch=new_id())
    return Batch.model_validate({"batch": jobs[0].batch, "jobs": jobs})


def new_job(caller: Caller, job: ExplanationJob, chosen: ExplanationJob | None = None) -> NewJob:
    """Check a request and pin its versions.

    If `job` builds on an earlier job, `chosen` is the part that the caller supplied.
    """
    tenant, subject = caller.data_of(job.network), caller.principal.subject
    kind_of(job)
    if subject:
        check_own(chosen or job, subject)
    reader = None
    if subject or job.shared:
        has_works = bool(tenant.store.catalogue(job.network).entry().works)
        job, reader = confined(job, has_works), job.person
    try:
        pinned = caller.gateway.services.pin(tenant, job.network, job.question())
    except NotFound:
        if not subject:
            raise
        # If this person has left the network, the original error may suggest other people.
        raise NotFound("The network does not have this person, system or skill.") from None
    except BadInput:
        # The error could quote the analyst's leader or filters, which may not fit newer data.
        if not subject or chosen in (None, job) or job.versions.network:
            raise
        raise BadInput("That search no longer fits the data. Ask whoever shared it.") from None
    request = pinned.model_dump(mode="json", exclude_unset=True)
    request["deadline"] = job.deadline or caller.gateway.settings.deadline_seconds
    if subject:
        request["deadline"] = min(request["deadline"], _LONGEST_FOR_A_SUBJECT)
    return NewJob("explanation", job.network, request, job.webhook, reader)
