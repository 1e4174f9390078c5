"""Render pages with a Content-Security-Policy, and show errors as pages."""

import re
import secrets
from collections.abc import Callable, Coroutine, Sequence
from importlib.resources import files
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import ChoiceLoader, PackageLoader

from exes_client.errors import ExesError
from exes_client.schemas.jobs import Job
from exes_gateway.callers import Caller
from exes_gateway.reports import document
from exes_gateway.web import menu
from exes_platform.http.routing import GuardedRoute

_PATIENCE_SECONDS = 1
"""Most jobs end within this, and so never show a progress bar."""
_STATIC = files("exes_gateway.web") / "static"
STYLE = document.STYLE + (_STATIC / "app.css").read_text(encoding="utf-8")
SCRIPT = (_STATIC / "app.js").read_text(encoding="utf-8")
_INLINE = {
    name: (_STATIC / f"{name}.js").read_text(encoding="utf-8") for name in ("card", "welcome")
}
"""Inline scripts for the pages that open without a key, since static files need one."""

_TEMPLATES = document.TEMPLATES.overlay(
    loader=ChoiceLoader([PackageLoader(f"exes_gateway.{part}") for part in ("web", "reports")])
)
# User text cannot match this, since its quotes are escaped.
_OWN_LINK = re.compile(r'( (?:href|src|action)="| content="0; url=)/')
_POLICY = (
    f"default-src 'none'; style-src 'self' {document.inline_source(STYLE)}; connect-src 'self'; "
    "img-src data:; form-action 'self'; base-uri 'none'"
)


def page(
    request: Request,
    name: str,
    context: dict[str, Any],
    status: int = 200,
    script: str | None = None,
    framed_by: Sequence[str] = (),
) -> Response:
    principal = request.scope.get("user")
    shared = {
        "path": request.scope["path"],
        "role": principal and principal.role,
        "menu": menu.OWN_MENU if principal and principal.subject else menu.MENU,
        "style": STYLE,
        "script": script and _INLINE[script],
        "page_id": secrets.token_hex(8),
    }
    html = _TEMPLATES.get_template(f"{name}.html").render(shared | context)
    scripts = document.inline_source(_INLINE[script]) if script else "'self'"
    framing = " ".join(framed_by) or "'none'"
    headers = {
        "Content-Security-Policy": f"{_POLICY}; script-src {scripts}; frame-ancestors {framing}",
        "Referrer-Policy": "same-origin",
    }
    return HTMLResponse(_OWN_LINK.sub(rf"\1{root_from(request)}", html), status, headers)


def root_from(request: Request) -> str:
    """Links are relative, so that a proxy may serve the app under any path."""
    return "../" * (request.scope["raw_path"].count(b"/") - 1) or "./"


def redirect(request: Request, path: str) -> Response:
    return RedirectResponse(root_from(request) + path.removeprefix("/"), 303)


async def onwards(request: Request, caller: Caller, job: Job) -> Response:
    """Wait briefly for a newly submitted job, then redirect to its page."""
    await caller.job(job.id, _PATIENCE_SECONDS)
    return redirect(request, f"/jobs/{job.id}")


class _PageRoute(GuardedRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def showing_errors(request: Request) -> Response:
            try:
                return await handle(request)
            except ExesError as error:
                return page(request, "error", {"error": error}, error.status)

        return showing_errors


def page_router() -> APIRouter:
    return APIRouter(route_class=_PageRoute, include_in_schema=False)
