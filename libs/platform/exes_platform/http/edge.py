"""Middleware for every request: assign an id, check the key, and log it."""

import asyncio
import logging
import re
import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from fastapi import Request
from fastapi.routing import APIRoute
from prometheus_client import Histogram
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from exes_client.errors import ExesError, Unauthorized, Unavailable
from exes_client.schemas.jobs import Problem
from exes_platform.http.problems import problem_response
from exes_platform.http.turns import Allowance
from exes_platform.logs import about_request, request_id

HEALTH_PATHS = frozenset({"/healthz", "/readyz"})
_REQUEST_ID = re.compile(r"[A-Za-z0-9._-]{1,64}")
_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}
_SECONDS = Histogram(
    "exes_http_request_seconds", "Time to answer a request.", ["method", "route", "status"]
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Admission:
    authenticate: Callable[[Headers], Awaitable[object]]
    """Who is asking, for `scope["user"]`. Raises `Unauthorized`."""
    allowance: Callable[[APIRoute, Request], Allowance]
    """Raises `Forbidden` if the route is not for this caller."""
    public_paths: frozenset[str] = HEALTH_PATHS


def bearer(headers: Headers) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthorized("Send a key in the header `Authorization: Bearer KEY`.")
    return token.strip()


STOPPING = "This server is stopping. Try again."


class Edge:
    """Middleware, not a dependency, so no route can omit it and no unauthenticated body is read."""

    def __init__(self, app: ASGIApp, admission: Admission) -> None:
        self._app, self._admission = app, admission

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, started, status = Headers(scope=scope), time.perf_counter(), 0
        offered = headers.get("x-request-id", "")
        identifier = offered if _REQUEST_ID.fullmatch(offered) else secrets.token_hex(8)

        async def stamped(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [
                    *message["headers"],
                    (b"x-request-id", identifier.encode()),
                    (b"x-content-type-options", b"nosniff"),
                    (b"cache-control", b"no-store"),
                ]
            await send(message)

        with about_request(identifier):
            problem = await self._answer(scope, headers, receive, stamped)
            if problem and not status:
                await problem_response(problem)(scope, receive, stamped)
            _observe(scope, status, time.perf_counter() - started)
        return None

    async def _answer(
        self, scope: Scope, headers: Headers, receive: Receive, send: Send
    ) -> Problem | None:
        try:
            if scope["path"] not in self._admission.public_paths:
                scope["user"] = await self._admission.authenticate(headers)
            await self._app(scope, receive, send)
        except asyncio.CancelledError:
            return Problem.of(Unavailable(STOPPING))
        except ExesError as error:
            return Problem.of(error)
        except ClientDisconnect:
            return Problem.about(400, "bad_request", "The request ended early.")
        except Exception:
            log.exception("request hit an unexpected error")
            detail = f"ExES failed unexpectedly. Its logs say why: {request_id.get()}."
            return Problem.of(ExesError(detail))
        return None


def _observe(scope: Scope, status: int, seconds: float) -> None:
    # Log the route's template, since the path itself may name a person.
    route = getattr(scope.get("route"), "path", "unmatched")
    method = scope["method"] if scope["method"] in _METHODS else "other"
    _SECONDS.labels(method, route, status).observe(seconds)
    if route not in HEALTH_PATHS:
        facts = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
        log.info("request", extra={"facts": facts})
