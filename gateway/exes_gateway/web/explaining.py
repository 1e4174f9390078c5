"""The pages that ask for an explanation, follow its job, and list jobs."""

from functools import partial
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from exes_client.errors import BadInput, ExesError
from exes_client.schemas.common import validated
from exes_client.schemas.explanations import Explanation
from exes_client.schemas.jobs import ExplanationJob, Job, JobFilter, JobSummary
from exes_core.edits import TEXT
from exes_core.wording.phrases import question_phrase
from exes_explainer.wording import describe_explanation
from exes_gateway.api.explanations import explain
from exes_gateway.api.jobs import cancel_job
from exes_gateway.api.networks import list_systems
from exes_gateway.api.reports import document_of
from exes_gateway.api.submitting import Submitter
from exes_gateway.callers import Asker, Caller
from exes_gateway.web.forms import Fields, SearchForm, person_in
from exes_gateway.web.menu import MENU, chosen, families_for, repeating
from exes_gateway.web.rendering import page, page_router, redirect
from exes_platform.directory import Directory

_PATIENCE_SECONDS = 0.7
"""Most explanations end within this, and so never show a progress bar."""
_JOBS_A_PAGE = 20

router = page_router()


@router.get("/me")
def own_page(request: Request, caller: Asker) -> Response:
    """The home page of someone who may ask only about themselves."""
    if (subject := caller.principal.subject) is None:
        return redirect(request, "/search")
    systems = [each for each in list_systems(subject.network, caller).systems if each.ready]
    systems.sort(key=lambda each: (each.kind, not each.default))
    labels = {"ranker": "An expert search", "team_former": "A team"}
    choices = [(each.name, f"{labels[each.kind]} ({each.name})") for each in systems]
    families = Directory(caller.data_of(subject.network)).families(subject.network)
    return page(request, "me", {"subject": subject, "systems": choices, "families": families})


@router.post("/explanations")
async def ask(request: Request, caller: Asker, submit: Submitter, fields: Fields) -> Response:
    job = await explain(await run_in_threadpool(_request, caller, fields), caller, submit)
    await caller.job(job.id, _PATIENCE_SECONDS)
    return redirect(request, f"/jobs/{job.id}")


def _request(caller: Caller, fields: dict[str, str]) -> ExplanationJob:
    asked = validated(SearchForm, fields)
    request = asked.question() | chosen(fields) | {"network": asked.network}
    if caller.is_subject:
        return validated(ExplanationJob, request | {"person": fields.get("person")})
    request["person"] = person_in(fields, "person", caller.directory, asked.network)
    if any(each.key == fields["ask"] for each in MENU.comparing):
        request["versus"] = person_in(fields, "versus", caller.directory, asked.network)
        if request["versus"] is None:
            raise BadInput("Nobody was named to compare with. Go back, and name someone.")
    return validated(ExplanationJob, request)


@router.get("/jobs/{job_id}")
async def job_page(request: Request, job_id: str, caller: Asker) -> Response:
    job = await caller.job(job_id)
    if job.kind != "explanation" or job.result is None:
        return page(request, "job", {"job": job})
    return await run_in_threadpool(_explanation_page, request, caller, job)


def _explanation_page(request: Request, caller: Caller, job: Job) -> Response:
    document = document_of(caller, job)
    result = Explanation.model_validate(document.result)
    asked = SearchForm.behind(result)

    def export(format: str, part: str | None = None) -> str:
        wanted = {"format": format} | ({"part": part} if part else {})
        return f"/v1/jobs/{job.id}/report?{urlencode(wanted)}"

    links: dict[str, Any] = {
        "export": export,
        "what_if": partial(asked.what_if_link, follow=result.person),
    }
    if caller.is_subject:
        links["what_if"] = asked.leader = None
        asked.text = caller.gateway.board.own_text(caller.tenant, job.id)
    families = families_for(Directory(caller.data_of(job.network)).families(job.network), result)
    context = {"document": document, "result": result, "asked": asked, "links": links, "job": job}
    return page(
        request,
        "explanation",
        context
        | {
            "repeat": repeating(result).key,
            "families": families - (set() if asked.text else {TEXT.name}),
        },
    )


@router.post("/jobs/{job_id}/cancel")
async def cancel(request: Request, job_id: str, caller: Asker) -> Response:
    job = await cancel_job(await caller.job(job_id), caller)
    return redirect(request, f"/jobs/{job.id}")


@router.get("/jobs")
async def jobs_page(request: Request, caller: Asker, fields: Fields) -> Response:
    wanted = validated(JobFilter, {"limit": _JOBS_A_PAGE, "after": fields.get("after")})
    listed = await caller.jobs(wanted)
    rows = [await _row(caller, job) for job in listed.jobs]
    return page(request, "jobs", {"rows": rows, "next": listed.next})


async def _row(caller: Caller, job: JobSummary) -> dict[str, Any]:
    row = {"job": job, "title": job.kind.capitalize(), "topic": None, "query": None}
    if job.kind != "explanation" or job.state != "succeeded":
        return row
    try:
        result = Explanation.model_validate((await caller.job(job.id)).result)
    except ExesError:  # It was deleted just after it was listed.
        return row
    said = describe_explanation(result)
    return row | {
        "title": said.sentences[0].text,
        "topic": said.topic,
        "query": question_phrase(result),
    }
