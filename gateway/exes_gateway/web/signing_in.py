"""The sign-in page, and the files that every other page loads."""

import re
from urllib.parse import quote

from fastapi import Request, Response
from starlette.datastructures import Headers

from exes_client.errors import Unauthorized
from exes_gateway.async_database import from_database
from exes_gateway.keyring import LINK_PREFIX, Principal
from exes_gateway.web.forms import Fields
from exes_gateway.web.rendering import SCRIPT, STYLE, page, page_router, redirect
from exes_gateway.web.sessions import COOKIE, SIGN_IN, WELCOME, bearing

_OWN_PATH = re.compile(r"/[a-z][!-~]*")
_LINK = re.compile(rf"{LINK_PREFIX}[\w-]+$", re.ASCII)
_WRONG_KEY = "That key is not valid. It may have expired, or been revoked."
_USED_LINK = "That link has been used, or has expired. Ask whoever sent it for a new one."

router = page_router()


def destination(fields: dict[str, str], otherwise: str = "") -> str:
    """The `next` path, if it is on this site. This prevents open redirects."""
    wanted = fields.get("next", "")
    return wanted if _OWN_PATH.fullmatch(wanted) else otherwise


def _onwards(request: Request, fields: dict[str, str], principal: Principal) -> Response:
    return redirect(request, destination(fields, "/me" if principal.subject else "/search"))


@router.get(SIGN_IN)
async def sign_in_page(request: Request, fields: Fields) -> Response:
    try:
        principal = await request.app.state.gateway.keyring.authenticate(request.headers)
    except Unauthorized:
        # A cross-site link arrives without the SameSite cookie. Retrying from this page sends it.
        retry = request.headers.get("sec-fetch-site") == "cross-site"
        context = {"next": destination(fields), "retry": retry, "error": None}
        return page(request, "sign_in", context)
    return _onwards(request, fields, principal)


@router.get(WELCOME)
async def welcome_page(request: Request, fields: Fields) -> Response:
    """Opening a link does not redeem it, since mail scanners open links too."""
    return page(request, "welcome", {"next": destination(fields)}, script="welcome")


@router.post(SIGN_IN)
async def sign_in(request: Request, fields: Fields) -> Response:
    key, keyring = fields.get("key", "").strip(), request.app.state.gateway.keyring
    code = _LINK.search(key)
    try:
        key = await from_database(keyring.redeem, code[0]) if code else key
        principal = await keyring.authenticate(Headers(raw=[bearing(key.encode())]))
    except Unauthorized:
        error = Unauthorized(_USED_LINK if code else _WRONG_KEY)
        context = {"next": destination(fields), "retry": False, "error": error}
        return page(request, "sign_in", context, 401)
    response = _onwards(request, fields, principal)
    # The Origin header shows HTTPS even behind a proxy that terminates TLS.
    secure = request.headers.get("origin", "").startswith("https:")
    # With no path, the cookie is scoped to the app's own path, not the whole site.
    response.set_cookie(
        COOKIE, quote(key, safe=""), path=None, secure=secure, httponly=True, samesite="strict"
    )
    return response


@router.post("/sign-out")
async def sign_out(request: Request) -> Response:
    response = redirect(request, SIGN_IN)
    response.set_cookie(COOKIE, max_age=0, path=None, httponly=True, samesite="strict")
    return response


@router.get("/static/app.css")
async def style() -> Response:
    return Response(STYLE, media_type="text/css")


@router.get("/static/app.js")
async def script() -> Response:
    return Response(SCRIPT, media_type="text/javascript")
