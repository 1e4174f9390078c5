"""The HTTP logic of one call (retries, polling), without any I/O.

Each generator yields a request to send, or seconds to sleep, and receives the outcome. This lets
the blocking and async clients share all their logic.
"""

from collections.abc import Generator
from contextlib import ExitStack
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import httpx

from exes_client.call import Call
from exes_client.errors import BadInput, Cancelled, TooManyQuestions, Unavailable, error_for
from exes_client.schemas.jobs import MAX_WAIT, Job, Wait
from exes_client.uploads import files_to_upload

type Exchange[T] = Generator[httpx.Request | float, httpx.Response | httpx.TransportError | None, T]

_POLL_SECONDS = 30.0  # Under the idle limit of most proxies.


def exchange[T](http: httpx.Client | httpx.AsyncClient, call: Call[T], retries: int) -> Exchange[T]:
    if call.local_only:
        raise BadInput(call.local_only)
    reply = yield from _ask(http, call, retries)
    if not call.is_job:
        return call.parse(reply)
    job = Job.model_validate(reply)
    while job.is_active:
        poll = Call("GET jobs/{}", [job.id], Job.model_validate, Wait(wait=_POLL_SECONDS))
        job = poll.parse((yield from _ask(http, poll, retries)))
    if job.error is not None:
        raise error_for(job.error.code, job.error.detail)
    if job.result is None:
        raise Cancelled(f"The job {job.id} was cancelled.")
    return call.parse(job.result)


def _ask(http: httpx.Client | httpx.AsyncClient, call: Call[Any], retries: int) -> Exchange[Any]:
    # The key makes it safe to send a submission again when its reply was lost.
    headers = {"Idempotency-Key": uuid4().hex}
    attempt = 0
    while True:
        with ExitStack() as files:
            reply = yield _request(http, call, headers, files)
        busy = isinstance(reply, httpx.Response) and _may_pass(reply)
        if isinstance(reply, httpx.Response) and not (busy and attempt < retries):
            return _json_or_error(reply)
        if attempt == retries:
            raise Unavailable(f"No answer from {http.base_url}: {reply!r}")
        asked = retry_after(reply) if isinstance(reply, httpx.Response) else 0
        yield min(max(asked, 0.25 * 2**attempt), MAX_WAIT)
        attempt += 1


def _may_pass(reply: httpx.Response) -> bool:
    """Whether to retry. A proxy's 502 or 504 is transient; ExES's own 502 is a `SystemFault`."""
    if _is_problem(reply):
        return reply.status_code in (429, 503) and reply.json()["code"] != TooManyQuestions.code
    return reply.status_code in (429, 502, 503, 504)


def _is_problem(reply: httpx.Response) -> bool:
    return bool(reply.headers.get("Content-Type", "").startswith("application/problem+json"))


def _request(
    http: httpx.Client | httpx.AsyncClient,
    call: Call[Any],
    headers: dict[str, str],
    files: ExitStack,
) -> httpx.Request:
    method, template = call.route.split()
    # Escape slashes and dots, so that each part stays one path segment.
    path = "/v1/" + template.format(*(quote(p, safe="").replace(".", "%2E") for p in call.parts))
    if call.request is None:
        return http.build_request(method, path, headers=headers)
    if method == "GET":
        return http.build_request("GET", path, params=call.request.model_dump(exclude_none=True))
    body = call.request.model_dump_json(exclude_unset=True)
    if template.endswith(("/imports", "/reviews")):
        parts = [("files", part) for part in files_to_upload(call.attached, files)]
        return http.build_request(
            "POST", path, headers=headers, data={"options": body}, files=parts
        )
    headers = headers | {"Content-Type": "application/json"}
    return http.build_request(method, path, headers=headers, content=body)


def _json_or_error(reply: httpx.Response) -> Any:
    if reply.is_success:
        return reply.json() if reply.content else None
    if _is_problem(reply):
        problem = reply.json()
        raise error_for(problem["code"], problem["detail"])
    raise Unavailable(f"{reply.url} answered HTTP {reply.status_code}, and not as ExES would.")


def retry_after(response: httpx.Response) -> float:
    """The seconds to wait, from a Retry-After number or date. 0 if it is missing or invalid."""
    value = response.headers.get("Retry-After", "0")
    try:
        if value.replace(".", "", 1).isdigit():
            return float(value)
        return (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds()
    except ValueError, TypeError:
        return 0
