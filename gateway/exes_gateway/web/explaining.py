"""The page of one job: its progress, what went wrong, or its answer."""

from functools import partial
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from exes_client.errors import Erased
from exes_client.schemas.explanations import Explanation
from exes_client.schemas.jobs import Job
from exes_core.edits import TEXT
from exes_gateway.api.jobs import cancel_job
from exes_gateway.api.reports import document_of
from exes_gateway.callers import Asker, Caller
from exes_gateway.web.asking import options_in
from exes_gateway.web.changes import changed_since
from exes_gateway.web.importing import import_page
from exes_gateway.web.lineup import lineup
from exes_gateway.web.menu import families_for
from exes_gateway.web.rendering import page, page_router, redirect
from exes_gateway.web.reviewing import review_page
from exes_gateway.web.search_form import SearchForm
from exes_platform.directory import Directory

router = page_router()


@router.get("/jobs/{job_id}")
async def job_page(request: Request, job_id: str, caller: Asker) -> Response:
    job = await caller.job(job_id)
    erased = job.error and job.error.code == Erased.code
    if job.kind == "import" and not (job.is_active or erased):
        return await run_in_threadpool(import_page, request, caller, job)
    if job.kind == "review" and job.result:
        return await run_in_threadpool(review_page, request, caller, job)
    if job.kind != "explanation" or job.result is None:
        return page(
            request, "job", {"job": job, "repeats": job.kind == "explanation" and not erased}
        )
    return await run_in_threadpool(_explanation_page, request, caller, job)


def _explanation_page(request: Request, caller: Caller, job: Job) -> Response:
    document, asked = document_of(caller, job), SearchForm.of_job(caller, job.id)
    result, tenant = Explanation.model_validate(document.result), caller.data_of(job.network)

    def export(format: str, part: str | None = None) -> str:
        wanted = {"format": format} | ({"part": part} if part else {})
        return f"/v1/jobs/{job.id}/report?{urlencode(wanted)}"

    about = [person for person in (result.person, result.versus and result.versus.person) if person]
    what_if = None if caller.is_subject else partial(asked.what_if_link, follow=about)
    families = families_for(Directory(tenant).families(job.network), result)
    context: dict[str, Any] = {
        "document": document,
        "result": result,
        "asked": asked,
        "job": job,
        "links": {"export": export, "what_if": what_if},
        "families": families - (set() if result.text else {TEXT.name}),
        "changed": changed_since(tenant, result),
    }
    if not caller.is_subject:
        context["options"] = options_in(asked.stored)
        context["lineup"] = lineup(tenant, result) if document.is_brief else []
        context["namesakes"] = caller.directory.namesakes(job.network, {*about, *result.picked})
    return page(request, "explanation", context)


@router.post("/jobs/{job_id}/cancel")
async def cancel(request: Request, job_id: str, caller: Asker) -> Response:
    job = await cancel_job(await caller.job(job_id), caller)
    return redirect(request, f"/jobs/{job.id}")
