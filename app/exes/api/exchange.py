"""The HTTP requests behind one call, apart from how they are sent.

Each generator yields a request to send, or seconds to sleep, and is sent the outcome. So the
blocking client and the async one share all their logic.
"""

from collections.abc import Generator
from contextlib import ExitStack
from typing import Any, TypeVar
from uuid import uuid4

import httpx

from exes.api import job_calls
from exes.api.call import Call, HttpCall
from exes.api.uploads import files_to_upload
from exes_client.errors import BadInput, Cancelled, Unavailable, error_for
from exes_client.schemas.jobs import MAX_WAIT, Job
from exes_connectors.endpoint.transport import retry_after

T = TypeVar("T")
Exchange = Generator[httpx.Request | float, httpx.Response | httpx.TransportError | None, T]

_POLL_SECONDS = 30.0  # Under the idle limit of most proxies.


def exchange(
    http: httpx.Client | httpx.AsyncClient, call: Call[T] | HttpCall[T], retries: int
) -> Exchange[T]:
    wanted = call.over_http if isinstance(call, Call) else call
    if isinstance(wanted, str):
        raise BadInput(wanted)
    reply = yield from _ask(http, wanted, retries)
    if not wanted.is_job:
        return wanted.parse(reply)
    job = Job.model_validate(reply)
    while job.is_active:
        poll = job_calls.job(job.id, _POLL_SECONDS)
        job = poll.parse((yield from _ask(http, poll, retries)))
    if job.error is not None:
        raise error_for(job.error.code, job.error.detail)
    if job.result is None:
        raise Cancelled(f"The job {job.id} was cancelled.")
    return wanted.parse(job.result)


def _ask(
    http: httpx.Client | httpx.AsyncClient, call: HttpCall[Any], retries: int
) -> Exchange[Any]:
    # The key makes it safe to send a submission again when its reply was lost.
    headers = {"Idempotency-Key": uuid4().hex}
    attempt = 0
    while True:
        with ExitStack() as files:
            reply = yield _request(http, call, headers, files)
        busy = isinstance(reply, httpx.Response) and reply.status_code in (429, 503)
        if isinstance(reply, httpx.Response) and not (busy and attempt < retries):
            return _json_or_error(reply)
        if attempt == retries:
            raise Unavailable(f"No answer from {http.base_url}: {reply!r}")
        asked = retry_after(reply) if isinstance(reply, httpx.Response) else 0
        yield min(max(asked, 0.25 * 2**attempt), MAX_WAIT)
        attempt += 1


def _request(
    http: httpx.Client | httpx.AsyncClient,
    call: HttpCall[Any],
    headers: dict[str, str],
    files: ExitStack,
) -> httpx.Request:
    if call.request is None:
        return http.build_request(call.method, call.path, headers=headers)
    if call.method == "GET":
        return http.build_request(
            "GET", call.path, params=call.request.model_dump(exclude_none=True)
        )
    body = call.request.model_dump_json(exclude_unset=True)
    if call.uploads:
        parts = [("files", part) for part in files_to_upload(call.uploads, files)]
        return http.build_request(
            "POST", call.path, headers=headers, data={"options": body}, files=parts
        )
    headers = headers | {"Content-Type": "application/json"}
    return http.build_request(call.method, call.path, headers=headers, content=body)


def _json_or_error(reply: httpx.Response) -> Any:
    if reply.is_success:
        return reply.json() if reply.content else None
    if reply.headers.get("Content-Type", "").startswith("application/problem+json"):
        problem = reply.json()
        raise error_for(problem["code"], problem["detail"])
    raise Unavailable(f"{reply.url} answered HTTP {reply.status_code}, and not as ExES would.")
