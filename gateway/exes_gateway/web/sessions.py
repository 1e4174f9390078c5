"""A browser keeps its key in a cookie. From here inwards, that is the usual bearer header."""

from urllib.parse import unquote_to_bytes, urlencode

from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from exes_client.errors import Forbidden
from exes_client.schemas.jobs import Problem
from exes_gateway.web.rendering import redirect, wants_page
from exes_platform.http.problems import problem_response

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
        if wants_page(request):
            send = _to_sign_in(request, receive, send)
        return await self._app(scope, receive, send)


def _is_same_origin(request: Request) -> bool:
    """Browsers send `Sec-Fetch-Site` only over HTTPS or to loopback, but `Origin` everywhere."""
    if site := request.headers.get("sec-fetch-site"):
        return site == "same-origin"
    return request.headers.get("origin", "").partition("://")[2] == request.headers.get("host")


def _to_sign_in(request: Request, receive: Receive, send: Send) -> Send:
    """Someone who opens a page is sent to sign in, where a program would be told 401."""
    refused = False

    async def redirecting(message: Message) -> None:
        nonlocal refused
        if message.get("status") == 401 and request.scope["path"] != SIGN_IN:
            refused = True
            query = request.scope["query_string"]
            wanted = request.scope["raw_path"] + (query and b"?" + query)
            back = f"?{urlencode({'next': wanted})}" if request.method == "GET" else ""
            await redirect(request, SIGN_IN + back)(request.scope, receive, send)
        elif not refused:
            await send(message)

    return redirecting
