"""Upload a log, see what its review would cost, run it, and open its examples."""

from fastapi import Request, Response
from starlette.datastructures import UploadFile

from exes_client.errors import Conflict, NotFound
from exes_client.schemas.common import validated
from exes_client.schemas.jobs import ExplanationJob, Job, ReviewJob
from exes_client.schemas.reviews import Review
from exes_gateway.api.explanations import new_job
from exes_gateway.api.reviews import review_job, submit_review
from exes_gateway.api.submitting import Submitter
from exes_gateway.callers import Analyst, Caller
from exes_gateway.reports.review import ReviewDocument
from exes_gateway.web.forms import Fields, filled_in
from exes_gateway.web.rendering import onwards, page, page_router
from exes_gateway.web.searching import no_networks_page
from exes_platform.jobs.board import Lane, NewJob
from exes_reviewer.analysis.groupings import MOST_VALUES
from exes_reviewer.wording import all_findings

_TYPED = ("system", "versus", "budget", "teams")

router = page_router()


@router.get("/review")
def review_form(request: Request, caller: Analyst, fields: Fields) -> Response:
    if not (networks := [each.name for each in caller.networks()]):
        return no_networks_page(request, caller)
    network = fields.get("network", networks[0])
    kept = caller.data.network(network).attributes if caller.principal.role == "admin" else None
    context = {
        "networks": networks,
        "network": network,
        "attributes": [each for each in kept or () if len(each.texts) <= MOST_VALUES],
        "systems": dict.fromkeys(s.name for s in caller.directory.systems(network) if s.ready),
    }
    return page(request, "new_review", context)


@router.post("/review")
async def estimate_review(request: Request, caller: Analyst, submit: Submitter) -> Response:
    async with request.form() as form:
        fields, sent = filled_in(form), form.getlist("files")
        files = [each for each in sent if isinstance(each, UploadFile) and each.filename]
        typed = {name: fields[name] for name in _TYPED if name in fields}
        options = validated(ReviewJob, typed | {"by": form.getlist("by"), "dry_run": True})
        network, once = fields.get("network", ""), submit.once_on(fields.get("page"))
        job = await submit_review(caller, once, network, files, options, held=True)
    return await onwards(request, caller, job)


@router.post("/jobs/{job_id}/review")
async def run_estimated(
    request: Request, job_id: str, caller: Analyst, submit: Submitter, fields: Fields
) -> Response:
    def prepare() -> NewJob:
        estimate = caller.submitted(job_id)
        if estimate.kind != "review" or "held" not in estimate.request:
            raise Conflict("This job is no estimate of a review. Start a review to get one.")
        upload = estimate.request.get("upload")
        if upload and not caller.gateway.uploads.names(caller.tenant, upload):
            raise Conflict("This log is no longer kept. Upload it again.")
        options = ReviewJob(**estimate.request["options"] | {"dry_run": False})
        return review_job(caller, estimate.network, upload, options, held=False)

    job = await submit.once_on(fields.get("page")).one(None, prepare, Lane.BULK)
    return await onwards(request, caller, job)


@router.post("/jobs/{job_id}/examples")
async def explain_example(
    request: Request, job_id: str, caller: Analyst, submit: Submitter, fields: Fields
) -> Response:
    job = await caller.job(job_id)
    findings = all_findings(Review(**job.result)) if job.kind == "review" and job.result else []
    questions = {
        f"{finding}-{number}": example.question
        for finding, each in enumerate(findings)
        for number, example in enumerate(each.examples)
    }
    if (question := questions.get(fields.get("example", ""))) is None:
        raise NotFound("This job has no such example.")
    asked = validated(ExplanationJob, question)
    started = await submit.once_on(fields.get("page")).one(
        asked, lambda: new_job(caller, asked), Lane.INTERACTIVE
    )
    return await onwards(request, caller, started)


def review_page(request: Request, caller: Caller, job: Job) -> Response:
    """The page of a successful review."""
    document = ReviewDocument(Review.model_validate(job.result), for_a_page=True)
    may_run = "held" in caller.submitted(job.id).request
    return page(request, "review", {"job": job, "document": document, "may_run": may_run})
