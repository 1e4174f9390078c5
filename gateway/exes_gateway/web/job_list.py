"""The job list page. Each job is titled with its person and question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool

from exes_client.errors import ExesError
from exes_client.schemas.common import QueryRequest, validated
from exes_client.schemas.jobs import JobFilter, JobSummary
from exes_core.wording.filters import typed_filters
from exes_core.wording.phrases import query_phrase, shortened
from exes_gateway.callers import Asker, Caller
from exes_gateway.web.forms import Fields
from exes_gateway.web.menu import title_of
from exes_gateway.web.rendering import page, page_router
from exes_platform.directory import Directory

_JOBS_A_PAGE = 20
_DRY_RUNS = {"import": "Preview of an import", "review": "Estimate of a review"}

router = page_router()


@dataclass(frozen=True)
class Row:
    job: JobSummary
    title: str
    search: str = ""


@router.get("/jobs")
async def jobs_page(request: Request, caller: Asker, fields: Fields) -> Response:
    wanted = validated(JobFilter, {"limit": _JOBS_A_PAGE, "after": fields.get("after")})
    listed = await caller.jobs(wanted)
    rows = await run_in_threadpool(rows_of, caller, listed.jobs)
    return page(request, "jobs", {"rows": rows, "next": listed.next})


def rows_of(caller: Caller, jobs: Sequence[JobSummary]) -> list[Row]:
    """Title jobs from their requests, so that failed and queued jobs have titles too."""
    ids = [job.id for job in jobs if job.kind in ("explanation", "import", "review")]
    requests = caller.gateway.board.requests(caller.tenant, ids)
    return [_row(caller, job, requests.get(job.id) or {}) for job in jobs]


def _row(caller: Caller, job: JobSummary, asked: Mapping[str, Any]) -> Row:
    if "kind" not in asked:
        previews = asked.get("options", {}).get("dry_run")
        return Row(job, _DRY_RUNS[job.kind] if previews else job.kind.capitalize())
    search = QueryRequest(query=asked.get("query", []), filters=asked.get("filters", {}))
    question, skills = title_of(asked), query_phrase(search.query)
    if caller.is_subject:  # An analyst's text and filters may name other people.
        return Row(job, question, skills)
    people = [asked[role] for role in ("person", "versus") if asked.get(role)]
    who = " and ".join(_name(caller.directory, job.network, person) for person in people)
    parts = [skills, shortened(asked.get("text") or "", 80), *typed_filters(search.filters)]
    return Row(job, f"{who} · {question}" if who else question, " · ".join(filter(None, parts)))


def _name(directory: Directory, network: str, person: str) -> str:
    try:
        name = directory.person(network, person).name
        return f"{name} ({person})" if directory.namesakes(network, [person]) else name
    except ExesError:  # The person has left, or the network was deleted.
        return person
