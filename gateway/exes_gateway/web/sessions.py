"""Middleware that turns a browser's key cookie into the usual bearer header."""

from urllib.parse import unquote_to_bytes, urlencode

from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from exes_client.errors import Forbidden
from exes_client.schemas.jobs import Problem
from exes_gateway.web.rendering import page, redirect
from exes_platform.http.problems import MEDIA_TYPE, problem_response

COOKIE = "exes_key"
SIGN_IN, WELCOME, CARD = "/", "/welcome", "/card"


def bearing(key: bytes) -> tuple[bytes, bytes]:
    return b"authorization", b"Bearer " + key


class Sessions:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request = Request(scope)
        if "authorization" in request.headers:
            return await self._app(scope, receive, send)
        key, reads = request.cookies.get(COOKIE), request.method in ("GET", "HEAD")
        if not reads and (key or scope["path"] == SIGN_IN) and not _is_same_origin(request):
            refusal = Forbidden("This came from another site. Send it from ExES's own pages.")
            return await problem_response(Problem.of(refusal))(scope, receive, send)
        if key:
            scope = {**scope, "headers": [*scope["headers"], bearing(unquote_to_bytes(key))]}
        if "text/html" in request.headers.get("accept", ""):
            send = _without_problems(Request(scope), send)
        return await self._app(scope, receive, send)


def _is_same_origin(request: Request) -> bool:
    """Browsers send `Sec-Fetch-Site` only over HTTPS or to loopback, but `Origin` everywhere."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    return request.headers.get("origin", "").partition("://")[2] == request.headers.get("host")


def _without_problems(request: Request, send: Send) -> Send:
    """Wrap `send` to replace JSON problem documents with HTML error pages."""
    kept: list[tuple[bytes, bytes]] | None = None

    async def replacing(message: Message) -> None:
        nonlocal kept
        headers = Headers(raw=message.get("headers", []))
        if headers.get("content-type") == MEDIA_TYPE:
            kept = [pair for pair in headers.raw if not pair[0].startswith(b"content-")]
        elif kept is None:
            await send(message)
        else:
            response = _in_place_of(request, Problem.model_validate_json(message["body"]))
            response.raw_headers += kept
            await response(request.scope, request.receive, send)

    return replacing


def _in_place_of(request: Request, problem: Problem) -> Response:
    if problem.status == 401:
        query = request.scope["query_string"]
        wanted = request.scope["raw_path"] + (query and b"?" + query)
        back = f"?{urlencode({'next': wanted})}" if request.method == "GET" else ""
        return redirect(request, SIGN_IN + back)
    unknown = problem.status == 405 or (problem.status == 404 and "route" not in request.scope)
    return page(request, "error", {"error": None if unknown else problem}, problem.status)
