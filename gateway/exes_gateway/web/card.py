"""An embeddable card: one person's answer, in an iframe on the customer's page."""

import json
from datetime import UTC, datetime, timedelta

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from exes_client.errors import Forbidden
from exes_client.schemas.jobs import Job, JobFilter
from exes_gateway.api.explanations import new_job
from exes_gateway.api.reports import document_of
from exes_gateway.api.submitting import Submitter
from exes_gateway.callers import Asker, Caller
from exes_gateway.web.asking import requested
from exes_gateway.web.changes import changed_since
from exes_gateway.web.forms import Fields
from exes_gateway.web.menu import MENU
from exes_gateway.web.rendering import page, page_router
from exes_gateway.web.sessions import CARD
from exes_platform.jobs.board import Lane, NewJob

_WAIT_SECONDS = 10
_FRESH = timedelta(hours=1)
_JOBS_SEARCHED = 40
_ASKED = ("skills", "text", "k", "system", "ranker")

router = page_router()


@router.get(CARD)
async def card_frame(request: Request) -> Response:
    """An empty frame. Its script reads the token from the URL fragment and fetches the answer."""
    origins = request.app.state.gateway.settings.card_origins
    context = {"origins": json.dumps(origins), "role": None}
    return page(request, "card", context, script="card", framed_by=origins)


@router.post(f"{CARD}/answer")
async def card_answer(
    request: Request, caller: Asker, submit: Submitter, fields: Fields
) -> Response:
    """Return an HTML fragment, or 202 with the id of a running job, to send back as `job`."""
    if (subject := caller.principal.subject) is None:
        raise Forbidden("A card takes a person's token. A key must never reach a browser.")
    if (job_id := fields.get("job")) is None:
        own = {"network": subject.network, "person": subject.person, "ask": MENU.first.key}
        own |= {name: fields[name] for name in _ASKED if name in fields}
        asked, _ = await run_in_threadpool(requested, caller, own)
        wanted = await run_in_threadpool(new_job, caller, asked)
        if (job_id := await _asked_lately(caller, wanted)) is None:
            job_id = (await submit.one(asked, lambda: new_job(caller, asked), Lane.INTERACTIVE)).id
    job = await caller.job(job_id, _WAIT_SECONDS)
    return await run_in_threadpool(_answer, request, caller, job)


async def _asked_lately(caller: Caller, wanted: NewJob) -> str | None:
    """Find a recent identical job, so that reloading the page does not use the person's quota."""
    listed = await caller.jobs(JobFilter.model_validate({"limit": _JOBS_SEARCHED}))
    since = datetime.now(UTC) - _FRESH
    ids = [
        j.id for j in listed.jobs if j.created > since and (j.is_active or j.state == "succeeded")
    ]
    requests = await run_in_threadpool(caller.gateway.board.requests, caller.tenant, ids)
    return next((job for job in ids if requests.get(job) == wanted.request), None)


def _answer(request: Request, caller: Caller, job: Job) -> Response:
    if job.is_active:
        return Response(job.id, 202, media_type="text/plain")
    document = document_of(caller, job) if job.result else None
    changed = document and changed_since(caller.data_of(job.network), document.result)
    return page(request, "card_answer", {"job": job, "document": document, "changed": changed})
