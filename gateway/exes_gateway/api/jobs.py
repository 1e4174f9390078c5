"""Read, follow, cancel and replay jobs."""

from collections.abc import AsyncIterator
from dataclasses import replace
from math import inf
from typing import Annotated

from fastapi import Depends, Query
from fastapi.sse import EventSourceResponse, ServerSentEvent

from exes_client.errors import Conflict, Erased, ExesError, Forbidden, NotFound
from exes_client.schemas.common import JobOptions
from exes_client.schemas.jobs import MAX_WAIT, Batch, Job, JobFilter, JobPage, Problem, Word
from exes_gateway.api.submitting import Submitter
from exes_gateway.async_database import from_database
from exes_gateway.callers import Analyst, Asker
from exes_platform.http.routing import feature_router
from exes_platform.jobs.board import Lane, NewJob

router = feature_router("jobs")


@router.get("/jobs/{job_id}")
async def read_job(job_id: str, caller: Asker, wait: Annotated[float, Query(ge=0)] = 0) -> Job:
    """With `wait`, answer as soon as the job ends, or after that many seconds (300 at most)."""
    return await caller.job(job_id, min(wait, MAX_WAIT))


@router.get("/jobs")
async def list_jobs(wanted: Annotated[JobFilter, Query()], caller: Asker) -> JobPage:
    """List jobs, newest first and without their results."""
    return await caller.jobs(wanted)


async def _existing(job_id: str, caller: Asker) -> Job:
    return await caller.job(job_id)


Existing = Annotated[Job, Depends(_existing)]


_EVENT = {"anyOf": [{"$ref": f"#/components/schemas/{name}"} for name in ("Job", "Problem")]}
_EVENTS = {"itemSchema": {"properties": {"data": {"contentSchema": _EVENT}}}}


@router.get(
    "/jobs/{job_id}/events",
    response_class=EventSourceResponse,
    responses={200: {"content": {"text/event-stream": _EVENTS}}},
)
async def follow_job(job: Existing, caller: Asker) -> AsyncIterator[ServerSentEvent]:
    """Stream an event for each change. Its name is the job's state, and its data is the job."""
    sent = None
    try:
        async for latest in caller.follow(job.id, inf):
            if latest != sent:
                yield ServerSentEvent(event=latest.state, data=(sent := latest))
    except ExesError as error:
        yield ServerSentEvent(event="problem", data=Problem.of(error))


@router.post("/jobs/{job_id}/cancel")
async def cancel_job(job: Existing, caller: Asker) -> Job:
    if job.kind == "erasure":
        raise Conflict("An erasure cannot be cancelled, since that would leave it half done.")
    if job.kind != "explanation" and caller.principal.role != "admin":
        asked = await from_database(caller.gateway.board.requests, caller.tenant, [job.id])
        # An analyst may cancel what an analyst may submit.
        if job.kind != "review" or asked.get(job.id, {}).get("options", {}).get("by"):
            raise Forbidden(f"Cancelling this {job.kind} needs an admin key.")
    return caller.shown(await from_database(caller.gateway.board.cancel, caller.tenant, job.id))


@router.post("/jobs/{job_id}/replay", status_code=202)
async def replay_job(
    job: Existing, caller: Asker, submit: Submitter, options: JobOptions | None = None
) -> Job:
    """Run an explanation again as a new job, on the same network and model versions."""
    if job.error and job.error.code == Erased.code:
        raise Erased(job.error.detail)
    if job.kind != "explanation":
        cause = "kept no log" if job.kind == "review" else "changes what is stored"
        raise Conflict(f"This {job.kind} {cause}, so has no replay. Submit another.")

    def prepare() -> NewJob:
        new_job = caller.gateway.board.as_submitted(caller.tenant, job.id)
        catalogue = caller.data_of(job.network).store.recorded(job.network)
        if not catalogue.find(new_job.request["versions"]["network"]):
            raise Erased("The version that this job used has been deleted. Ask afresh.")
        return replace(new_job, webhook=options.webhook if options else None)

    return await submit.one(options, prepare, Lane.INTERACTIVE)


@router.post("/batches/{batch}/cancel")
async def cancel_batch(batch: Word, caller: Analyst) -> Batch:
    board = caller.gateway.board
    await from_database(board.cancel_batch, caller.tenant, batch)
    page = await from_database(board.page, caller.tenant, JobFilter(batch=batch, limit=1000))
    if not page.jobs:
        raise NotFound(f"No batch has the id {batch!r}.")
    return Batch(batch=batch, jobs=page.jobs[::-1])
