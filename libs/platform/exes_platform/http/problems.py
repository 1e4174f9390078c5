"""Return every error as an RFC 9457 problem document."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from exes_client.errors import BadInput, ExesError, TooManyQuestions
from exes_client.schemas.faults import describe_faults
from exes_client.schemas.jobs import Problem

MEDIA_TYPE = "application/problem+json"
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "2"},
    503: {"Retry-After": "1"},
}


def problem_response(problem: Problem, headers: Mapping[str, str] | None = None) -> Response:
    if problem.code != TooManyQuestions.code:
        headers = headers or _HEADERS.get(problem.status)
    return Response(problem.model_dump_json(), problem.status, headers, MEDIA_TYPE)


async def _on_error(request: Request, error: ExesError) -> Response:
    return problem_response(Problem.of(error))


async def _on_invalid(request: Request, error: RequestValidationError) -> Response:
    return problem_response(Problem.of(BadInput(_describe(error))))


def _describe(error: RequestValidationError) -> str:
    faults = error.errors()
    if isinstance(error.body, bytes):
        return "Send the body as JSON, with the header `Content-Type: application/json`."
    if (first := faults[0])["type"] == "json_invalid":
        return f"The body is not JSON: {first['ctx']['error']}, at character {first['loc'][1]}."
    # Drop the first item of each location, which names the request part, such as "body".
    return describe_faults([fault | {"loc": fault["loc"][1:] or fault["loc"]} for fault in faults])


async def _on_http(request: Request, error: HTTPException) -> Response:
    if isinstance(error.__cause__, ExesError):  # FastAPI wraps whatever reading a body raises.
        return problem_response(Problem.of(error.__cause__))
    code = HTTPStatus(error.status_code).name.lower()
    detail = f"{error.detail.rstrip('.')}. /openapi.json describes the API."
    return problem_response(Problem.about(error.status_code, code, detail), error.headers)


HANDLERS: dict[Any, Any] = {
    ExesError: _on_error,
    RequestValidationError: _on_invalid,
    HTTPException: _on_http,
}
