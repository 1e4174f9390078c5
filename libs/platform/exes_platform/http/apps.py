"""Build a FastAPI app with health checks, problem documents and the edge in front."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.routing import APIRoute
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.datastructures import Headers
from starlette.types import Lifespan

from exes_client.errors import Unauthorized, Unavailable
from exes_client.schemas.jobs import Problem
from exes_core.definitions import lazy
from exes_platform.http.edge import Admission, Edge, bearer
from exes_platform.http.problems import HANDLERS, MEDIA_TYPE
from exes_platform.http.turns import Allowance, Turns
from exes_platform.settings import Settings, check_writable
from exes_platform.tenants import Tenant, Tenants, keep_ready, open_tenants

_PROBLEM = {
    "description": "An RFC 9457 problem document.",
    "content": {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}},
}
_NO_KEY: dict[str, Any] = {"security": []}


class _App(FastAPI):
    def openapi(self) -> dict[str, Any]:
        """Add the bearer scheme by hand, since FastAPI cannot see a check done in middleware."""
        document = super().openapi()
        schemes = {"key": {"type": "http", "scheme": "bearer"}}
        components = document.setdefault("components", {})
        components["securitySchemes"] = schemes
        components.setdefault("schemas", {}).setdefault("Problem", Problem.model_json_schema())
        return document | {"security": [{"key": []}]}


def build_app(
    title: str,
    routers: Iterable[APIRouter],
    admission: Admission,
    home: Path,
    check_ready: Callable[[], Awaitable[None]],
    lifespan: Lifespan[FastAPI] | None = None,
) -> FastAPI:
    app = _App(
        title=title,
        version=version("exes"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers=HANDLERS,
        responses={"4XX": _PROBLEM, "5XX": _PROBLEM},
    )
    app.state.admission, app.state.turns = admission, Turns()
    app.add_middleware(Edge, admission=admission)
    for router in routers:
        app.include_router(router)

    @app.get("/healthz", tags=["health"], openapi_extra=_NO_KEY)
    async def alive() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/readyz", tags=["health"], openapi_extra=_NO_KEY)
    async def ready() -> dict[str, str]:
        await check_ready()
        await asyncio.to_thread(check_writable, home)
        return {"status": "ready"}

    return app


def build_service(
    name: str, router: Callable[[Tenants], APIRouter], *warm_ups: Callable[[Tenant, str], None]
) -> FastAPI:
    """One of the cluster's inner services, which answer only to the service token."""
    settings = Settings.from_environment()
    routing = (
        lazy("exes_platform.transport.routing:Routing")(settings) if settings.redis_url else None
    )
    tenants, token = (
        open_tenants(settings, routing=routing),
        settings.required("service_token").encode(),
    )

    async def authenticate(headers: Headers) -> None:
        if not secrets.compare_digest(bearer(headers).encode(), token):
            raise Unauthorized("This is not the service token, EXES_SERVICE_TOKEN.")

    async def check_ready() -> None:
        if not settings.home.is_dir():
            raise Unavailable("EXES_HOME is not mounted.")

    def allowance(route: APIRoute, request: Request) -> Allowance:
        return Allowance(settings.max_upload_bytes, request.path_params.get("tenant"))

    admission = Admission(authenticate, allowance)
    app = build_app(f"ExES {name}", [router(tenants)], admission, settings.home, check_ready)
    keep_ready(settings, tenants, *warm_ups)

    @app.get("/metrics", tags=["health"], response_class=Response)
    def metrics() -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_LATEST)

    return app
