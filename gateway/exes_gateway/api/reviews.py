"""Submit a review, with its log."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import File, Form, UploadFile
from pydantic import Json
from starlette.datastructures import UploadFile as StarletteFile

from exes_client.errors import BadInput, Forbidden
from exes_client.schemas.jobs import Job, ReviewJob
from exes_gateway.api.submitting import Submitter
from exes_gateway.api.uploading import by_name, submit_files
from exes_gateway.callers import Analyst, Caller
from exes_platform.http.routing import feature_router
from exes_platform.jobs.board import NewJob
from exes_reviewer.admitting import pin

router = feature_router("reviews")


@router.post("/networks/{network}/reviews", status_code=202)
async def review(
    network: str,
    caller: Analyst,
    submit: Submitter,
    files: Annotated[list[UploadFile], File(default_factory=list)],
    options: Annotated[Json[ReviewJob] | None, Form()] = None,
) -> Job:
    """Start a review from an optional log file and JSON options. The job's `result` holds it."""
    return await submit_review(caller, submit, network, files, options or ReviewJob())


async def submit_review(
    caller: Caller,
    submit: Submitter,
    network: str,
    files: Sequence[StarletteFile],
    job: ReviewJob,
    held: bool = False,
) -> Job:
    if len(files) > 1:
        raise BadInput("A review reads one log. Join the files into one.")
    return await submit_files(
        caller,
        submit,
        by_name(files),
        job,
        lambda upload: review_job(caller, network, upload if files else None, job, held),
    )


def review_job(
    caller: Caller, network: str, upload: str | None, job: ReviewJob, held: bool
) -> NewJob:
    if job.by and caller.principal.role != "admin":
        raise Forbidden("Only admins see groups, so `by` needs an admin key.")
    options = pin(caller.data, network, job).model_dump(mode="json", exclude={"webhook"})
    kept = {"upload": upload, "held": held}
    request = {"options": options} | {name: value for name, value in kept.items() if value}
    return NewJob("review", network, request, job.webhook)
