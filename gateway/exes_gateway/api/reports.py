"""Download the result of an explanation or a review."""

import re
from urllib.parse import quote

from fastapi import Response
from fastapi.concurrency import run_in_threadpool

from exes_client.errors import Conflict, Erased
from exes_client.schemas.explanations import Explanation
from exes_client.schemas.jobs import Job, JobResult
from exes_client.schemas.reviews import Review
from exes_gateway.callers import Asker, Caller
from exes_gateway.reports.document import Document, Exports, Format
from exes_gateway.reports.review import ReviewDocument
from exes_platform.http.routing import feature_router

_MEDIA_TYPES = {"html": "text/html", "svg": "image/svg+xml", "csv": "text/csv"}

router = feature_router("reports")


@router.get(
    "/jobs/{job_id}/report",
    response_class=Response,
    responses={
        200: {"content": {each: {"schema": {"type": "string"}} for each in _MEDIA_TYPES.values()}}
    },
)
async def report(
    job_id: str, caller: Asker, format: Format = "html", part: str | None = None
) -> Response:
    """Download a job's report. `part` names an SVG figure or a CSV table, by default the first."""
    job = await caller.job(job_id)
    return await run_in_threadpool(lambda: download(_exports_of(caller, job), format, part))


def _exports_of(caller: Caller, job: Job) -> Exports:
    if job.kind == "review":
        return ReviewDocument(Review.model_validate(_result_of(job)))
    if job.kind != "explanation":
        raise Conflict(
            f"Only an explanation or a review has a report. Read this {job.kind}'s `result`."
        )
    return document_of(caller, job)


def _result_of(job: Job) -> JobResult:
    if job.error and job.error.code == Erased.code:
        raise Erased(job.error.detail)
    if job.result is None:
        raise Conflict(f"This job's state is {job.state!r}. It has a report once it has succeeded.")
    return job.result


def document_of(caller: Caller, job: Job) -> Document:
    result = Explanation.model_validate(_result_of(job))
    return Document(result, {} if caller.is_subject else caller.ranks.drawn_in(result))


def download(document: Exports, format: Format, part: str | None) -> Response:
    content = document.export(format, part)
    name = f"{'-'.join(filter(None, [document.file_stem, part]))}.{format}"
    plain = re.sub(r"[^a-z0-9.]+", "-", name)
    spelt = "" if plain == name else f"; filename*=UTF-8''{quote(name, safe='')}"
    headers = {"Content-Disposition": f'attachment; filename="{plain}"{spelt}'}
    return Response(content, headers=headers, media_type=_MEDIA_TYPES[format])
