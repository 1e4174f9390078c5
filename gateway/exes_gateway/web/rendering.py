"""Render a page under the Content-Security-Policy, and show a route's errors as one."""

import re
from collections.abc import Callable, Coroutine
from importlib.resources import files
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import ChoiceLoader, PackageLoader

from exes_client.errors import ExesError
from exes_gateway.reports import document
from exes_gateway.web import menu
from exes_platform.http.routing import GuardedRoute

_STATIC = files("exes_gateway.web") / "static"
STYLE = document.STYLE + (_STATIC / "app.css").read_text(encoding="utf-8")
SCRIPT = (_STATIC / "app.js").read_text(encoding="utf-8")

_TEMPLATES = document.TEMPLATES.overlay(
    loader=ChoiceLoader([PackageLoader(f"exes_gateway.{part}") for part in ("web", "reports")])
)
# Users' text cannot match, since its quotes are escaped.
_OWN_LINK = re.compile(r'( (?:href|src|action)="| content="0; url=)/')
_HEADERS = {
    "Content-Security-Policy": (
        f"default-src 'none'; style-src 'self' {document.style_source(STYLE)}; script-src 'self'; "
        "connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; "
        "frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
}


def page(request: Request, name: str, context: dict[str, Any], status: int = 200) -> Response:
    principal = request.scope.get("user")
    shared = {
        "path": request.scope["path"],
        "role": principal and principal.role,
        "menu": menu.OWN_MENU if principal and principal.subject else menu.MENU,
        "style": STYLE,
    }
    html = _TEMPLATES.get_template(f"{name}.html").render(shared | context)
    return HTMLResponse(_OWN_LINK.sub(rf"\1{root_from(request)}", html), status, _HEADERS)


def root_from(request: Request) -> str:
    """Links are relative, so that a proxy may serve the app under any path."""
    return "../" * (request.scope["raw_path"].count(b"/") - 1) or "./"


def redirect(request: Request, path: str) -> Response:
    return RedirectResponse(root_from(request) + path.removeprefix("/"), 303)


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
